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

#include <pairrank/learn/logistic.hpp>
#include <pairrank/learn/mlp.hpp>
#include <pairrank/learn/svm.hpp>

namespace pairrank::detail {

/// Rows of which only the entries other than 0 are held.
class SparseRows {
 public:
  using Scalar = float;
  struct Entry {
    int column;
    float value;
  };

  explicit SparseRows(Index columns) : columns_(columns) {}

  void append(Entry entry) { entries_.push_back(entry); }
  void end_row() { starts_.push_back(std::ssize(entries_)); }

  [[nodiscard]] Index rows() const { return std::ssize(starts_) - 1; }
  [[nodiscard]] Index cols() const { return columns_; }
  [[nodiscard]] std::span<const Entry> row(Index row) const {
    return {entries_.data() + starts_[row], entries_.data() + starts_[row + 1]};
  }

  /// A copy of the rows named, in that order.
  [[nodiscard]] SparseRows subset(std::span<const Index> chosen) const {
    SparseRows taken(columns_);
    for (const Index number : chosen) {
      for (const Entry entry : row(number)) taken.append(entry);
      taken.end_row();
    }
    return taken;
  }

 private:
  Index columns_;
  std::vector<Entry> entries_;
  std::vector<Index> starts_{0};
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
  std::vector<double> centre;

  CentredSparseRows(const SparseRows& data, std::span<const double> weights) : rows(data), centre(data.cols()) {
    const WeightShares shares(weights);
    for (Index row = 0; row < rows.rows(); ++row)
      for (const auto [column, value] : rows.row(row)) centre[column] += shares.each[row] * value;
  }

  [[nodiscard]] LinearMap zero_map(Index outputs) const { return LinearMap::Zero(rows.cols() + 1, outputs); }

  [[nodiscard]] double intercept(const LinearMap& map, Index output) const {
    double value = map(rows.cols(), output);
    for (Index j = 0; j < rows.cols(); ++j) value -= centre[j] * map(j, output);
    return value;
  }

  [[nodiscard]] RowMatrix<float> scores(const LinearMap& map) const {
    std::vector<double> intercepts(map.cols());
    for (Index output = 0; output < map.cols(); ++output) intercepts[output] = intercept(map, output);
    RowMatrix<float> result(rows.rows(), map.cols());
    for (Index row = 0; row < rows.rows(); ++row)
      for (Index output = 0; output < map.cols(); ++output) {
        double sum = intercepts[output];
        for (const auto [column, value] : rows.row(row)) sum += value * map(column, output);
        result(row, output) = float(sum);
      }
    return result;
  }

  [[nodiscard]] RowMatrix<double> weighted_sums(const RowMatrix<float>& slopes) const {
    RowMatrix<double> sums = RowMatrix<double>::Zero(slopes.cols(), rows.cols());
    std::vector<double> totals(slopes.cols());
    for (Index row = 0; row < rows.rows(); ++row)
      for (Index output = 0; output < slopes.cols(); ++output) {
        const double slope = slopes(row, output);
        totals[output] += slope;
        for (const auto [column, value] : rows.row(row)) sums(output, column) += slope * value;
      }
    for (Index output = 0; output < slopes.cols(); ++output)
      for (Index j = 0; j < rows.cols(); ++j) sums(output, j) -= totals[output] * centre[j];
    return sums;
  }

  [[nodiscard]] Eigen::VectorXd mean_squares(std::span<const double> shares) const {
    Eigen::VectorXd squares = Eigen::VectorXd::Zero(rows.cols());
    std::vector<double> share_of_zeros(rows.cols(), 1.0);
    for (Index row = 0; row < rows.rows(); ++row)
      for (const auto [column, value] : rows.row(row)) {
        squares[column] += shares[row] * (value - centre[column]) * (value - centre[column]);
        share_of_zeros[column] -= shares[row];
      }
    for (Index j = 0; j < rows.cols(); ++j) squares[j] += std::max(share_of_zeros[j], 0.0) * centre[j] * centre[j];
    return squares;
  }

  [[nodiscard]] double total_variance(std::span<const double> shares) const { return mean_squares(shares).sum(); }

  /// The rows named, centred and then multiplied by `scale`.
  void gather(std::span<const Index> chosen, float scale, RowMatrix<float>& out) const {
    out.resize(std::ssize(chosen), rows.cols());
    for (Index k = 0; k < out.rows(); ++k) {
      for (Index j = 0; j < rows.cols(); ++j) out(k, j) = -scale * float(centre[j]);
      for (const auto [column, value] : rows.row(chosen[k])) out(k, column) += scale * value;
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
