#pragma once
// Rough cycles for each way to a pair. They only choose between ways to the same result.

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/leading_axes.hpp>
#include <pairrank/pairs/detail/packed_rows.hpp>
#include <pairrank/pairs/simd/dispatch.hpp>

namespace pairrank::detail {

struct PairCosts {
  double scoring = 0;    ///< A pair in a float tile.
  double screening = 0;  ///< A pair in bytes.
  double rescoring = 0;  ///< A survivor, whose rows are fetched and scored in a list.
  double preparing = 0;  ///< A row, on its way to bytes.
};

/// Cycles for one multiply-add in a matrix product, of which a core does two vectors in a cycle.
template <Real T>
double cycles_per_product() {
  return 1 / double(2 * simd::kernels<T>().lanes);
}

/// For rows that are screened as `length` bytes, which are shortened if that is under their depth.
template <Real T>
PairCosts pair_costs(const KernelOperands<T>& operands, const simd::ScreenKernel& kernel, Index length) {
  // What each step takes whatever the depth.
  constexpr double kPerScore = 0.3;
  constexpr double kPerTest = 0.25;
  constexpr double kPerSurvivor = 60;
  constexpr double kPerFetchedByte = 0.3;
  // For one coordinate, in doubles.
  constexpr double kCentring = 2;
  constexpr double kRounding = 4;

  const auto depth = double(operands.left.depth());
  const auto bytes = double(length);
  const double operations = operands.form.comparison == Comparison::euclidean ? 1.25 : 1;
  const double projecting = bytes < depth ? depth * bytes * cycles_per_product<float>() : 0;
  // Screening whole rows takes so long that it hides the wait for a survivor's floats.
  const double fetching = bytes < depth ? depth * double(sizeof(T)) * kPerFetchedByte : 0;
  return {.scoring = operations * depth * cycles_per_product<T>() + kPerScore,
          .screening = bytes * kernel.screening_cycles + kPerTest,
          .rescoring = depth * kernel.rescoring_cycles * double(sizeof(T)) / 4 + fetching + kPerSurvivor,
          .preparing = depth * kCentring + projecting + bytes * kRounding};
}

/// Cycles for `LeadingAxes::fitted_to`: two matrix products a round, and Gram and Schmidt's method in short vectors.
inline double cost_of_fitting_axes(Index rows, Index depth, Index axes) {
  const double products = 2 * double(rows * depth * axes) * cycles_per_product<float>();
  const double orthonormalising = double(axes * axes * depth) / 4;
  return LeadingAxes::kRounds * (products + orthonormalising) + 2 * orthonormalising;
}

}  // namespace pairrank::detail
