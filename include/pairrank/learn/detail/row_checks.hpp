#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>
#include <span>
#include <string_view>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/sum.hpp>

namespace pairrank::detail {

template <Real Scalar>
void check_training_rows(std::string_view function, std::string_view name, const RowsRef<Scalar>& rows, Index least) {
  if (rows.rows() < least) reject(function, option(name), " has ", rows.rows(), " rows", cure("pass at least ", least));
  if (rows.cols() == 0) reject(function, option(name), " has no columns", cure("pass at least one feature"));
  check_finite<Scalar>(function, name, rows);
}

/// For a plain matrix or vector. Eigen's `allFinite` takes far longer to compile.
bool all_finite(const RealMatrix auto& values) {
  return std::all_of(values.data(), values.data() + values.size(), [](double value) { return std::isfinite(value); });
}

inline void check_model_width(std::string_view function, Index columns, Index expected) {
  if (columns != expected)
    reject(function, "the rows have ", columns, " columns but the model takes ", expected,
           cure("pass rows of the kind that it was fitted on"));
}

inline void check_above_zero(std::string_view function, std::string_view name, double value) {
  if (!std::isfinite(value) || value <= 0)
    reject(function, option(name), " is ", value, cure("pass a finite value above 0"));
}

inline void check_zero_or_more(std::string_view function, std::string_view name, double value) {
  if (!std::isfinite(value) || value < 0)
    reject(function, option(name), " is ", value, cure("pass a finite value of 0 or more"));
}

/// Checked sample weights, one for each of `count` rows. None given means all ones.
inline std::vector<double> weights_or_ones(std::string_view function, std::span<const double> weights, Index count) {
  std::vector<double> all(count, 1.0);
  if (weights.empty()) return all;
  check_length(function, "weights", std::ssize(weights), "rows", count);
  check_weights(function, "weights", weights);
  if (std::ranges::max(weights) == 0)
    reject(function, option("weights"), " are all 0", cure("give some row a weight above 0"));
  std::ranges::copy(weights, all.begin());
  return all;
}

}  // namespace pairrank::detail
