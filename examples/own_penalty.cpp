// Trains a model of your own under a fairness penalty of your own.

#include <cmath>
#include <exception>
#include <iostream>

#include <pairrank/fairness/grouped_scores.hpp>
#include <pairrank/fairness/losses.hpp>
#include <pairrank/learn/fit_model.hpp>
#include <pairrank/synthetic/two_groups.hpp>

using pairrank::RowMatrix;
using pairrank::RowsRef;

// The score of a row x is tanh(weights . x).
struct SquashedScore {
  using Scalar = double;
  using Tape = Eigen::VectorXd;  // the scores of the last forward pass

  Eigen::VectorXd weights;
  Eigen::VectorXd& parameters() { return weights; }

  RowMatrix<double> forward(const RowsRef<double>& rows, Tape& tape) const {
    tape = (rows * weights).array().tanh();
    return tape;
  }

  void backward(const RowsRef<double>& rows, const Tape& tape, const RowMatrix<double>& output_gradient,
                Eigen::VectorXd& gradient) const {
    for (Eigen::Index i = 0; i < rows.rows(); ++i)
      gradient += output_gradient(i, 0) * (1 - tape[i] * tape[i]) * rows.row(i).transpose();
  }
};

int main() try {
  using namespace pairrank;
  const auto [rows, classes, groups] = synthetic::GroupedSquare::sample(10'000, 0);
  const GroupedLabels labels(classes, 1, groups);
  const SquashedScore start{Eigen::Vector2d(0, 0.5)};

  const auto squared_gap = [&](const Batch<double>& batch, BatchGradient<double>& gradient) {
    const auto smoothed = smoothed_auc_gap(batch.scores.col(0), labels.subset(batch.rows), AucParity::intra);
    gradient.scores += 20 * smoothed.value * smoothed.gradient;
    return 10 * smoothed.value * smoothed.value;
  };
  const TrainOptions options{.steps = 300, .learning_rate = 0.02};
  const auto fit = fit_model(rows, TrainingPlan{}, start, AucLoss(labels), squared_gap, options);

  const double before = grouped_scores(item_scores(rows, start), labels).auc_gap(AucParity::intra).value();
  const double after = grouped_scores(item_scores(rows, fit.model), labels).auc_gap(AucParity::intra).value();
  std::cout << "the gap goes from " << before << " to " << after << '\n';
  return std::abs(after) < std::abs(before) / 2 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
