#pragma once
// Decides, on a small sample of the pairs, whether screening would be faster than scoring them all.

#include <algorithm>
#include <atomic>
#include <limits>
#include <optional>
#include <vector>

#include <pairrank/core/threads.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/quantised_rows.hpp>
#include <pairrank/pairs/detail/scorer.hpp>
#include <pairrank/pairs/detail/screen.hpp>
#include <pairrank/pairs/detail/thinned.hpp>
#include <pairrank/pairs/simd/dispatch.hpp>

namespace pairrank::detail {

enum class Screening { where_it_pays, never, always };

/// Tests and benchmarks set this, between calls, to compare the two paths.
inline std::atomic<Screening>& chosen_screening() {
  static std::atomic<Screening> chosen = Screening::where_it_pays;
  return chosen;
}

/// Rough cycles for one pair.
struct PairCosts {
  double scoring = 0;
  double screening = 0;
  double rescoring = 0;

  [[nodiscard]] bool pays_at(double surviving_share) const {
    return screening + surviving_share * rescoring < 0.8 * scoring;
  }
};

template <Real T>
PairCosts pair_costs(const KernelOperands<T>& operands, const simd::ScreenKernel& kernel) {
  const auto depth = double(operands.left.depth());
  const double operations = operands.form.comparison == Comparison::euclidean ? 1.25 : 1;
  return {.scoring = operations * depth / double(2 * simd::kernels<T>().lanes) + 0.3,
          .screening = depth * kernel.screening_cycles + 0.25,
          .rescoring = depth * kernel.rescoring_cycles * double(sizeof(T)) / 4 + 60};
}

/// The share of a sample's pairs that survive. A row with no floor yet is taken to be about to get a high one.
template <Real T>
double surviving_share(const QuantisedSet<T>& quantised, const Thinned& sample, const RowFloor<T>& floor_of) {
  constexpr T kInfinity = std::numeric_limits<T>::infinity();
  const RowFloor<T> sample_floor = [&](Index row) {
    const T floor = floor_of(sample.row_places[row]);
    return floor == -kInfinity ? kInfinity : floor;
  };
  Screen<T> screen(quantised);
  std::vector<RowPair> survivors;
  const BlockPlan plan(sample.set.regions, {.rows = Screen<T>::kBandRows, .columns = 256});
  for (Index block = 0; block < plan.size(); ++block)
    if (!screen.find_survivors(plan[block], sample_floor, {}, plan.pairs() / 4, survivors)) return 1;
  return double(survivors.size()) / double(std::max<std::int64_t>(plan.pairs(), 1));
}

/// The quantiser for `set`, unless screening cannot be used or would not pay.
template <Real T>
std::optional<Quantiser<T>> pilot_screening(const KernelOperands<T>& operands, const PairSet& set,
                                            const RowFloor<T>& floor_of, ThreadTeam& team) {
  const Screening choice = chosen_screening();
  const simd::ScreenKernel& kernel = simd::screen_kernel();
  const PairCosts costs = pair_costs(operands, kernel);
  const Index rows = std::ssize(set.row_ids);
  const Index columns = std::ssize(set.column_ids);
  if (choice == Screening::never || !Quantiser<T>::suits(operands) || rows == 0 || columns == 0) return std::nullopt;
  // Quantising a row costs as much as scoring some 200 pairs, and this pilot as much as 100,000.
  const bool large = set.pairs() >= std::max<std::int64_t>(8'000'000, 1000 * (rows + columns));
  if (choice == Screening::where_it_pays && !(large && costs.pays_at(0))) return std::nullopt;

  constexpr Index kSampleRows = 128;
  const Thinned sample = thinned(set, divide_up(rows, kSampleRows), divide_up(columns, kSampleRows));
  std::vector<simd::ScaledRow<T>> sampled;
  sampled.reserve(sample.set.row_ids.size() + sample.set.column_ids.size());
  for (const Index row : sample.set.row_ids) sampled.push_back(operands.left[row]);
  for (const Index column : sample.set.column_ids) sampled.push_back(operands.right[column]);
  RandomStream(0).shuffle(sampled);
  Quantiser<T> quantiser(operands, sampled, kernel);
  if (choice == Screening::where_it_pays &&
      !costs.pays_at(surviving_share(QuantisedSet<T>(quantiser, operands, sample.set, team), sample, floor_of)))
    return std::nullopt;
  return quantiser;
}

}  // namespace pairrank::detail
