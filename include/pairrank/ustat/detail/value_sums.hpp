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

/// Sums value - centre and its square, and calls `also(position, value - centre)`.
ValueSums sum_centred(const double* __restrict values, Index count, double centre, auto also) {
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
          const double value = values[at + part + lane] - centre;
          sums[part + lane] += value;
          squares[part + lane] += value * value;
          also(at + part + lane, value);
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
    const double value = values[at] - centre;
    total.sum += value;
    total.squares += value * value;
    also(at, value);
  }
  return total;
}

inline ValueSums sum_centred(const double* values, Index count, double centre) {
  return sum_centred(values, count, centre, [](Index, double) {});
}

/// Also adds each value - centre to its entry of `totals`.
inline ValueSums sum_centred_into(const double* __restrict values, Index count, double centre,
                                  double* __restrict totals) {
  return sum_centred(values, count, centre, [totals](Index at, double value) { totals[at] += value; });
}

}  // namespace pairrank::detail
