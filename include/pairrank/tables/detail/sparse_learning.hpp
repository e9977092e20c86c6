#pragma once
// The stock learners on rows that are mostly zeros. They solve the same problems as on a matrix, in memory that grows
// only with the entries other than 0. The learners find `centred` and `train_on_batches` here by their arguments.

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <limits>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <Eigen/SparseCore>

#include <pairrank/learn/logistic.hpp>
#include <pairrank/learn/mlp.hpp>
#include <pairrank/learn/svm.hpp>

namespace pairrank::detail {

/// A type of this namespace, so that the learners find the functions below.
struct SparseRows : Eigen::SparseMatrix<float, Eigen::RowMajor, Index> {
  /// The `chosen` rows of a `CodedTable`.
  SparseRows(const auto& coded, std::span<const Index> chosen) {
    resize(std::ssize(chosen), coded.encoder().width());
    for (Index k = 0; k < rows(); ++k) {
      startVec(k);
      coded.spread_row(chosen[k], [&](Index feature, double value) { insertBack(k, feature) = float(value); });
    }
    finalize();
  }
};

/// As `BinarySample`.
struct SparseSample {
  const SparseRows& rows;
  std::span<const int> positive;
  std::span<const double> weights;
  std::uint64_t seed = 0;
  ProgressCallback progress{};
};

/// As `CentredRows`. Taking the mean from each row would fill in its zeros, so it is taken from each product instead.
struct CentredSparseRows {
  using Scalar = float;
  const SparseRows& rows;
  Eigen::VectorXd centre;

  CentredSparseRows(const SparseRows& data, std::span<const double> weights)
      : rows(data), centre(rows.cast<double>().transpose() * column_of(WeightShares(weights).each)) {}

  static Eigen::Map<const Eigen::VectorXd> column_of(std::span<const double> values) {
    return {values.data(), std::ssize(values)};
  }

  [[nodiscard]] LinearMap zero_map(Index outputs) const { return LinearMap::Zero(rows.cols() + 1, outputs); }

  [[nodiscard]] double intercept(const LinearMap& map, Index output) const {
    return map(rows.cols(), output) - centre.dot(map.col(output).head(rows.cols()));
  }

  [[nodiscard]] RowMatrix<float> scores(const LinearMap& map) const {
    RowMatrix<double> sums = rows.cast<double>() * map.topRows(rows.cols());
    for (Index output = 0; output < map.cols(); ++output) sums.col(output).array() += intercept(map, output);
    return sums.cast<float>();
  }

  [[nodiscard]] RowMatrix<double> weighted_sums(const RowMatrix<float>& slopes) const {
    const RowMatrix<double> wide = slopes.cast<double>();
    const RowMatrix<double> sums = rows.cast<double>().transpose() * wide;
    return sums.transpose() - wide.colwise().sum().eval().transpose() * centre.transpose();
  }

  [[nodiscard]] Eigen::VectorXd mean_squares(std::span<const double> shares) const {
    const Eigen::VectorXd means = rows.cast<double>().transpose() * column_of(shares);
    const Eigen::VectorXd squares = rows.cast<double>().cwiseAbs2().transpose() * column_of(shares);
    return (squares + centre.cwiseProduct(centre - 2 * means)).cwiseMax(0);
  }

  [[nodiscard]] double total_variance(std::span<const double> shares) const { return mean_squares(shares).sum(); }

  /// The rows named, centred and then multiplied by `scale`.
  void gather(std::span<const Index> chosen, float scale, RowMatrix<float>& out) const {
    out.resize(std::ssize(chosen), rows.cols());
    for (Index k = 0; k < out.rows(); ++k) {
      out.row(k) = -scale * centre.cast<float>();
      out.row(k) += scale * rows.row(chosen[k]);
    }
  }
};

inline CentredSparseRows centred(std::string_view /*function*/, const SparseRows& rows,
                                 std::span<const double> weights) {
  return {rows, weights};
}

/// Only one batch is a matrix at any time.
template <Real Scalar>
Fit<Network<Scalar>> train_on_batches(std::string_view function, const CentredSparseRows& data, Scalar scale,
                                      const BatchSampler& sampler, Network<Scalar> start, LossRef<Scalar> loss,
                                      const TrainOptions& options) {
  check_train_options(function, options);
  std::vector<Index> drawn;
  RowMatrix<Scalar> inputs;
  typename Network<Scalar>::Tape tape;
  BatchGradient<Scalar> slope;
  const auto objective = [&](const Network<Scalar>& model, Index step, Eigen::VectorX<Scalar>& gradient) {
    RandomStream random(options.seed, step, kTrainingDraw);
    drawn.clear();
    sampler(random, drawn);
    data.gather(drawn, scale, inputs);
    const RowMatrix<Scalar> outputs = model.forward(inputs, tape);
    if (!outputs.allFinite()) return std::numeric_limits<double>::quiet_NaN();
    const std::vector<double> weights(drawn.size(), 1.0);
    slope.scores.setZero(outputs.rows(), outputs.cols());
    const double value = loss.add({.step = step, .rows = drawn, .weights = weights, .scores = outputs}, slope);
    model.backward(inputs, tape, slope.scores, gradient);
    return value;
  };
  return fit_objective(std::move(start), objective, options);
}

}  // namespace pairrank::detail
