#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/sort.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/roc/curve.hpp>
#include <pairrank/roc/detail/genuine_bins.hpp>
#include <pairrank/roc/detail/population.hpp>

namespace pairrank::detail {

/// The groups' whole curves, without a pass of their own. A group's genuine scores are among those of all the rows, so
/// the bins that the AUC's interval needs anyway rank its impostors too.
class GroupHistograms {
 public:
  static Index bytes(const Population& people, Index bins, int threads) { return 8 * bins * people.groups * threads; }

  GroupHistograms(const Population& people, Index bins, int threads) : people_(people), bins_(bins), counts_(threads) {
    for (const int part : people.part_at) slots_.push_back(people.parts[part].slot);
  }

  void add(Index row, Index first_column, std::span<const std::uint32_t> bins, int thread) {
    const int group = slots_[row];
    if (group == people_.groups) return;
    counts_[thread].resize(people_.groups * bins_);
    std::int64_t* counts = &counts_[thread][group * bins_];
    const int* slots = &slots_[first_column];
#pragma GCC unroll 4
    for (std::size_t place = 0; place < bins.size(); ++place) counts[bins[place]] += int(slots[place] == group);
  }

  /// The same curve as `pair_roc` gives for the group's rows. `genuine` is from `all_scores`.
  template <Real Score>
  [[nodiscard]] RocCurve curve(int group, const GenuineBins<Score>& bins, const std::vector<Score>& genuine,
                               std::int64_t impostor_pairs) const {
    std::vector<Score> own;
    people_.for_each_genuine_run(genuine, [&](Index position, std::span<const Score> run) {
      const Population::Part& part = people_.parts[people_.part_at[position]];
      if (part.slot == group) own.insert(own.end(), run.begin(), run.begin() + (part.positions.end - position - 1));
    });
    sort_ascending(own);
    CurveData data{.genuine = Tally::of_ascending(own),
                   .genuine_pairs = std::ssize(own),
                   .impostor_pairs = impostor_pairs,
                   .binned = true};
    double above = 0;
    for (Index edge = bins_ / 2 - 1; !own.empty(); --edge) {
      const Score score = bins.edge(edge);
      above += count(group, 2 * edge + 2);
      if (score != own.back()) {
        above += count(group, 2 * edge + 1);
        continue;
      }
      data.impostor.append(std::nextafter(double(score), HUGE_VAL), std::exchange(above, 0));
      data.impostor.append(score, count(group, 2 * edge + 1));
      while (!own.empty() && own.back() == score) own.pop_back();
    }
    data.impostor.append(-HUGE_VAL, double(impostor_pairs) - data.impostor.total());
    return RocCurve(std::move(data));
  }

 private:
  [[nodiscard]] double count(int group, Index bin) const {
    std::int64_t sum = 0;
    for (const std::vector<std::int64_t>& counts : counts_) sum += counts.empty() ? 0 : counts[group * bins_ + bin];
    return double(sum);
  }

  const Population& people_;
  Index bins_;
  std::vector<int> slots_;                         ///< For each position.
  std::vector<std::vector<std::int64_t>> counts_;  ///< For each thread, by group and bin.
};

}  // namespace pairrank::detail
