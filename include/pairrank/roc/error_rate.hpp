#pragma once

#include <cstdint>
#include <optional>

#include <pairrank/core/interval.hpp>

namespace pairrank {

/// A figure with its confidence interval. Either is absent where the data do not define it.
struct IntervalEstimate {
  std::optional<double> value{};
  std::optional<Interval> interval{};
};

/// An FPR or an FNR, pooled over pairs. Its interval is for new identities, and takes identities as the units.
struct ErrorRate {
  std::int64_t errors = 0;
  std::int64_t pairs = 0;
  std::optional<double> value{};       ///< None without a pair.
  std::optional<Interval> interval{};  ///< None also when one identity has a part in every pair.
  /// How many identities (for an FPR, pairs of identities) of equal size these pairs are worth, after Kish.
  double kish_size = 0;
  /// Roughly how many identities carry the variance; none when the errors show no variance.
  std::optional<double> degrees_of_freedom{};
};

}  // namespace pairrank
