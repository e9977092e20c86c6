#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/interval.hpp>
#include <pairrank/core/normal.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/ustat/components.hpp>
#include <pairrank/ustat/detail/variance_weights.hpp>

namespace pairrank {

/// An estimate of a kernel's mean, and how sure it is when rows are independent draws.
struct UStatistic {
  double value = 0;
  /// Covers the draw of the rows and of any tuples or partitions. None if a sample has under twice its degree in rows,
  /// or too few tuples were seen.
  std::optional<double> standard_error{};
  std::optional<HoeffdingComponents> components{};  ///< Estimates; present when `standard_error` is.
  double tuples = 0;                                ///< How many were averaged; rounded above 2^53.
  std::vector<Index> rows{};                        ///< The size of each sample.
  /// What the mean is known to lie in; `interval` keeps within it.
  Interval range{-std::numeric_limits<double>::infinity(), std::numeric_limits<double>::infinity()};

  /// value +- z sqrt(standard_error^2 + 2 z^2 W), where W is the part of Var(U_n) that is due to `interaction`.
  /// W is of order 1 / n^2, so this is the normal interval unless the kernel is degenerate or nearly so. There the law
  /// is not normal and the standard error moves with the estimate; the added term keeps the coverage.
  /// Strictly inside a finite `range`, the interval is taken on the logit scale, so it leans away from the nearer end.
  /// @throws std::invalid_argument if there is no standard error.
  [[nodiscard]] Interval interval(double confidence = 0.95) const {
    detail::check_level("UStatistic::interval", "confidence", confidence);
    if (!standard_error || !components)
      reject("UStatistic::interval", "there is no standard error", cure("use more rows or more tuples"));
    const auto weights = detail::complete_weights(detail::checked_shapes("UStatistic::interval", *components, rows));
    const double degenerate = weights[weights.size() - 1] * components->interaction;
    const double z = -normal_quantile((1 - confidence) / 2);
    const double reach = z * std::sqrt(*standard_error * *standard_error + 2 * z * z * degenerate);
    const double below = value - range.low;
    const double above = range.high - value;
    if (std::isfinite(below + above) && below > 0 && above > 0) {
      const double factor = std::exp(reach / below + reach / above);  // on the odds, below / above
      return {value - below * above * (1 - 1 / factor) / (above + below / factor),
              value + below * above * (1 - 1 / factor) / (below + above / factor)};
    }
    return {std::clamp(value - reach, range.low, range.high), std::clamp(value + reach, range.low, range.high)};
  }
};

}  // namespace pairrank
