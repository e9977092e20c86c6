#pragma once

#include <array>

#include <pairrank/core/types.hpp>

namespace pairrank::detail {

struct ValueSums {
  double sum = 0;
  double squares = 0;
};

// Sums are kept in lanes, which fixes their order and so lets the loops vectorise without -ffast-math. A loop over the
// lanes of one vector is marked `unroll 1`, since GCC would otherwise unroll it first and then fail to vectorise it.
inline constexpr int kVectorLanes = 8;

/// Sums `value_at(position)` - centre and its square. With `Keep`, also adds each to its entry of `totals`.
template <bool Keep>
ValueSums sum_terms(const auto value_at, Index count, double centre, double* __restrict totals) {
  constexpr int kLanes = 4 * kVectorLanes;
  ValueSums total;
  Index at = 0;
  if (count >= kLanes) {
    std::array<double, kLanes> sums{};
    std::array<double, kLanes> squares{};
    for (; at + kLanes <= count; at += kLanes) {
#pragma GCC unroll 4
      for (int part = 0; part < kLanes; part += kVectorLanes) {
#pragma GCC unroll 1
        for (int lane = 0; lane < kVectorLanes; ++lane) {
          const double value = value_at(at + part + lane) - centre;
          sums[part + lane] += value;
          squares[part + lane] += value * value;
          if constexpr (Keep) totals[at + part + lane] += value;
        }
      }
    }
    const auto fold = [](const std::array<double, kLanes>& lanes, int lane) {
      return (lanes[lane] + lanes[lane + kVectorLanes]) +
             (lanes[lane + 2 * kVectorLanes] + lanes[lane + 3 * kVectorLanes]);
    };
    for (int lane = 0; lane < kVectorLanes; ++lane) {
      total.sum += fold(sums, lane);
      total.squares += fold(squares, lane);
    }
  }
  for (; at < count; ++at) {
    const double value = value_at(at) - centre;
    total.sum += value;
    total.squares += value * value;
    if constexpr (Keep) totals[at] += value;
  }
  return total;
}

inline ValueSums sum_centred(const double* values, Index count, double centre) {
  return sum_terms<false>([values](Index at) { return values[at]; }, count, centre, nullptr);
}

/// Also adds each value - centre to its entry of `totals`, which must not overlap `values`.
inline ValueSums sum_centred_into(const double* values, Index count, double centre, double* totals) {
  return sum_terms<true>([values](Index at) { return values[at]; }, count, centre, totals);
}

}  // namespace pairrank::detail
