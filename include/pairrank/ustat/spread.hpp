#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/ranges.hpp>
#include <pairrank/core/sort.hpp>
#include <pairrank/core/sum.hpp>
#include <pairrank/ustat/detail/inference.hpp>
#include <pairrank/ustat/detail/ranks.hpp>
#include <pairrank/ustat/estimate.hpp>

namespace pairrank {
namespace detail {

/// The squared distances of the values from their mean. The second pass takes off what rounding left in the first.
inline std::vector<double> squared_deviations(std::vector<double> values) {
  for (int pass = 0; pass < 2; ++pass) {
    const double mean = total_of(values) / double(values.size());
    for (double& value : values) value -= mean;
  }
  for (double& value : values) value *= value;
  return values;
}

/// For a kernel that is never negative, from the sum of h over each row's pairs and the sum of h^2 over all pairs.
inline UStatistic infer_spread(std::string_view function, std::vector<double> row_sums, double squares) {
  const auto n = double(row_sums.size());
  const double value = total_of(row_sums) / (n * (n - 1));
  check_no_overflow(function, value);
  for (double& sum : row_sums) sum -= (n - 1) * value;
  UStatistic estimate = infer_from_pairs(value, std::move(row_sums), squares - n * (n - 1) / 2 * value * value);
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
  std::vector<double> terms = detail::squared_deviations(checked);
  const auto n = double(terms.size());
  const double second = detail::total_of(terms);
  const double fourth = detail::total_of_squares(terms);
  for (double& term : terms) term = (n * term + second) / 2;
  return detail::infer_spread("sample_variance", std::move(terms), (n * fourth + 3 * second * second) / 4);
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
  std::vector<double> row_sums(n);
  detail::CompensatedSum to_lower;
  detail::CompensatedSum to_higher;
  for (Index passed = 1; passed < n; ++passed) {
    row_sums[passed] += (to_lower += double(passed) * (sorted[passed] - sorted[passed - 1])).value();
    row_sums[n - 1 - passed] += (to_higher += double(passed) * (sorted[n - passed] - sorted[n - 1 - passed])).value();
  }
  return detail::infer_spread("gini_mean_difference", std::move(row_sums),
                              double(n) * detail::total_of(detail::squared_deviations(sorted)));
}

}  // namespace pairrank
