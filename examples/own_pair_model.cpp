// Learns a similarity that compares no embeddings: each feature casts a vote that one wild value cannot swamp.

#include <exception>
#include <iostream>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/learn/check_gradient.hpp>
#include <pairrank/proc/fit_proc_similarity.hpp>

using Row = pairrank::Row<double>;

struct Agreements {
  using Scalar = double;
  Eigen::VectorXd weights;

  static auto votes(const Row& a, const Row& b) { return (1 + (a - b).array().square()).inverse().matrix(); }

  Eigen::VectorXd& parameters() { return weights; }
  double operator()(const Row& a, const Row& b) const { return weights.dot(votes(a, b)); }
  static void add_gradient(const Row& a, const Row& b, double slope, Eigen::VectorXd& gradient) {
    gradient += slope * votes(a, b);
  }
};

int main() try {
  // The first three features tell who it is, and the last three are noise.
  pairrank::RowMatrix<double> rows(900, 6);
  std::vector<int> identities(rows.rows());
  for (int row = 0; row < rows.rows(); ++row) {
    identities[row] = row / 3;
    pairrank::RandomStream person(1, row / 3);
    pairrank::RandomStream noise(2, row);
    for (int k = 0; k < 6; ++k) rows(row, k) = k < 3 ? person.normal() + noise.normal() / 5 : noise.normal();
  }

  const Agreements start{Eigen::VectorXd::Ones(6)};
  if (!pairrank::check_gradient(rows.topRows(5), start).passed) return 1;
  const auto fit = pairrank::fit_proc_similarity(rows, identities, start, {.fpr = 1e-2, .batch_size = 128});

  std::cout << "TPR at FPR 0.01: " << fit.start_validation.tpr << " before, " << fit.validation.tpr << " after\n"
            << "weights: " << fit.model.weights.transpose() << '\n';
  return fit.status == pairrank::FitStatus::step_limit ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
