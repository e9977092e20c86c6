#pragma once

#include <span>
#include <string_view>
#include <vector>

#include <pairrank/core/ranges.hpp>
#include <pairrank/core/sort.hpp>
#include <pairrank/core/sum.hpp>
#include <pairrank/ustat/detail/inference.hpp>
#include <pairrank/ustat/detail/ranks.hpp>
#include <pairrank/ustat/estimate.hpp>

namespace pairrank {
namespace detail {

/// The values less their mean. The second pass takes off what rounding left in the first.
inline Eigen::ArrayXd deviations(std::span<const double> values) {
  Eigen::ArrayXd rest = Eigen::Map<const Eigen::ArrayXd>(values.data(), std::ssize(values));
  for (int pass = 0; pass < 2; ++pass) rest -= compensated_total(rest) / double(rest.size());
  return rest;
}

/// For a kernel that is never negative, from the sum of h over each row's pairs and the sum of h^2 over all pairs.
inline UStatistic infer_spread(std::string_view function, const Eigen::ArrayXd& row_sums, double squares) {
  const auto n = double(row_sums.size());
  const double value = compensated_total(row_sums) / (n * (n - 1));
  check_no_overflow(function, value);
  UStatistic estimate = infer_from_pairs(value, row_sums - (n - 1) * value, squares - n * (n - 1) / 2 * value * value);
  estimate.range.low = 0;
  return estimate;
}

}  // namespace detail

/// The unbiased variance, which is the U-statistic of (x - x')^2 / 2, in O(n) time.
/// @throws std::invalid_argument for under two values, or one that is not finite.
template <NumberRange R>
[[nodiscard]] UStatistic sample_variance(const R& values) {
  const std::vector<double> checked = detail::summed_values("sample_variance", "values", values);
  detail::check_shapes("sample_variance", {{std::ssize(checked), 2}});
  const Eigen::ArrayXd squared = detail::deviations(checked).square();
  const auto n = double(squared.size());
  const double second = detail::compensated_total(squared);
  const double fourth = detail::compensated_total(squared.square());
  return detail::infer_spread("sample_variance", (n * squared + second) / 2, (n * fourth + 3 * second * second) / 4);
}

/// The mean of |x - x'| over all pairs, by one sort.
/// @throws std::invalid_argument for under two values, or one that is not finite.
template <NumberRange R>
[[nodiscard]] UStatistic gini_mean_difference(const R& values) {
  std::vector<double> sorted = detail::summed_values("gini_mean_difference", "values", values);
  const Index n = std::ssize(sorted);
  detail::check_shapes("gini_mean_difference", {{n, 2}});
  detail::sort_ascending(sorted);
  // Distances are built from the gaps between neighbours, so nothing cancels.
  Eigen::ArrayXd row_sums = Eigen::ArrayXd::Zero(n);
  detail::CompensatedSum to_lower;
  detail::CompensatedSum to_higher;
  for (Index passed = 1; passed < n; ++passed) {
    row_sums[passed] += (to_lower += double(passed) * (sorted[passed] - sorted[passed - 1])).value();
    row_sums[n - 1 - passed] += (to_higher += double(passed) * (sorted[n - passed] - sorted[n - 1 - passed])).value();
  }
  return detail::infer_spread("gini_mean_difference", row_sums,
                              double(n) * detail::compensated_total(detail::deviations(sorted).square()));
}

}  // namespace pairrank
