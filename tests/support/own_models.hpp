#pragma once
// Models as a user would write them, which no `Network` can stand for.

#include <pairrank/core/types.hpp>

namespace pairrank::testing {

/// Scores a row by a weighted sum of its squares. Models `DifferentiableModel`.
struct SquaresScore {
  using Scalar = double;
  struct Tape {};
  Eigen::VectorXd weights;

  Eigen::VectorXd& parameters() { return weights; }
  RowMatrix<double> forward(const RowsRef<double>& rows, Tape& /*tape*/) const {
    RowMatrix<double> scores = RowMatrix<double>::Zero(rows.rows(), 1);
    for (Index row = 0; row < rows.rows(); ++row)
      for (Index k = 0; k < weights.size(); ++k) scores(row, 0) += weights[k] * rows(row, k) * rows(row, k);
    return scores;
  }
  static void backward(const RowsRef<double>& rows, const Tape& /*tape*/, RowMatrix<double>& slopes,
                       Eigen::VectorXd& gradient) {
    for (Index row = 0; row < rows.rows(); ++row)
      for (Index k = 0; k < gradient.size(); ++k) gradient[k] += slopes(row, 0) * rows(row, k) * rows(row, k);
  }
};

/// Minus a weighted sum of the absolute differences of two rows. Models `DifferentiableSimilarity`.
struct WeightedGaps {
  using Scalar = double;
  Eigen::VectorXd weights;

  Eigen::VectorXd& parameters() { return weights; }
  double operator()(const Row<double>& a, const Row<double>& b) const { return -weights.dot((a - b).cwiseAbs()); }
  static void add_gradient(const Row<double>& a, const Row<double>& b, double slope, Eigen::VectorXd& gradient) {
    gradient -= slope * (a - b).cwiseAbs();
  }
};

}  // namespace pairrank::testing
