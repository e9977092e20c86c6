#pragma once
// Importance weights make a mean over the training rows estimate a mean over the target population (thesis 9.2).

#include <algorithm>
#include <cmath>
#include <concepts>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/sum.hpp>
#include <pairrank/learn/binary_learner.hpp>
#include <pairrank/pairs/detail/callables.hpp>
#include <pairrank/ustat/detail/value_sums.hpp>

namespace pairrank {

/// The target population's density over the training population's, at a row, up to a constant factor.
/// Law: the value is finite and at least 0.
template <class F, class Scalar>
concept ImportanceFunction = requires(const F& importance, const Row<Scalar>& row) {
  { importance(row) } -> std::convertible_to<double>;
};

namespace detail {

/// Checked weights, divided by the largest so that no sum of them or of their squares overflows.
inline std::vector<double> relative_weights(std::string_view function, std::vector<double> weights) {
  if (weights.empty()) reject(function, option("weights"), " is empty", cure("pass at least one"));
  weights = weights_or_ones(function, weights, std::ssize(weights));
  const double largest = std::ranges::max(weights);
  for (double& weight : weights) weight /= largest;
  return weights;
}

inline std::vector<double> with_mean_one(std::string_view function, std::vector<double> weights) {
  weights = relative_weights(function, std::move(weights));
  const double mean = total_of(weights) / double(weights.size());
  for (double& weight : weights) weight /= mean;
  return weights;
}

}  // namespace detail

/// Each row's importance, scaled to mean 1.
/// @throws std::invalid_argument for a value that is negative or not finite, or if all are 0.
template <RealMatrix Matrix, ImportanceFunction<typename Matrix::Scalar> F>
[[nodiscard]] std::vector<double> importance_weights(const Matrix& rows, const F& importance) {
  using Scalar = typename Matrix::Scalar;
  detail::check_row_parameters<F, Row<Scalar>>();
  const RowsRef<Scalar> data(rows.matrix());
  detail::check_training_rows<Scalar>("importance_weights", "rows", data, 1);
  std::vector<double> weights(data.rows());
  for (Index row = 0; row < data.rows(); ++row) weights[row] = importance(detail::row_at(data, row));
  detail::check_weights("importance_weights", "importance", weights);
  return detail::with_mean_one("importance_weights", std::move(weights));
}

/// (sum of weights)^2 / sum of their squares: the number of equally weighted rows that would give as precise a mean.
/// @throws std::invalid_argument for a negative weight, or if none is above 0.
template <NumberRange W>
[[nodiscard]] double effective_sample_size(const W& weights) {
  const std::vector<double> values = detail::relative_weights("effective_sample_size", detail::as_doubles(weights));
  const double total = detail::total_of(values);
  return total * total / detail::total_of_squares(values);
}

/// Trades bias for variance: caps the weights at `ceiling` times the mean of those above 0, and scales up the others
/// alike so that the sum is kept. A ceiling of 1 makes them equal.
/// @throws std::invalid_argument for a ceiling under 1, a negative weight, or if none is above 0.
template <NumberRange W>
[[nodiscard]] std::vector<double> clip_weights(const W& weights, double ceiling) {
  if (std::isnan(ceiling) || ceiling < 1)
    reject("clip_weights", option("ceiling"), " is ", ceiling, cure("pass 1 or more"));
  std::vector<double> clipped = detail::given_weights("clip_weights", weights, std::ssize(weights));
  std::vector<double> sorted = clipped;
  std::erase(sorted, 0.0);
  std::ranges::sort(sorted);
  const double total = detail::total_of(sorted);
  const double cap = ceiling * total / double(sorted.size());
  // The factor is the largest that any choice of the first capped weight asks for.
  double factor = 1;
  detail::CompensatedSum below;
  for (Index capped = std::ssize(sorted); const double weight : sorted) {
    below += weight;
    if (--capped > 0) factor = std::max(factor, (total - double(capped) * cap) / below.value());
  }
  for (double& weight : clipped) weight = weight > 0 ? std::min(weight * factor, cap) : 0;
  return clipped;
}

}  // namespace pairrank
