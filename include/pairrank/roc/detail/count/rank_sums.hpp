#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/pair_set.hpp>
#include <pairrank/roc/curve.hpp>
#include <pairrank/roc/detail/count/edge_index.hpp>
#include <pairrank/roc/detail/grouped_rows.hpp>
#include <pairrank/roc/detail/pass/reducer.hpp>

namespace pairrank::detail {

/// Calls `visit(score, count)` for each distinct score, from the lowest up.
void for_each_tie(const Tally& scores, auto&& visit) {
  for (Index end = scores.size(), begin = end; end > 0; end = begin) {
    while (begin > 0 && scores.score(begin - 1) == scores.score(end - 1)) --begin;
    visit(scores.score(begin), Index(scores.weight_of_first(end) - scores.weight_of_first(begin)));
  }
}

/// The edges that place a score among the genuine ones: bin 2e is just under the e-th lowest, and bin 2e + 1 is on it.
template <Real Score>
std::vector<Score> distinct_scores(const Tally& scores) {
  std::vector<Score> edges;
  for_each_tie(scores, [&](double score, Index) { edges.push_back(Score(score)); });
  return edges;
}

/// Gathers two things from each impostor's rank among the genuine scores, when the whole curve is wanted.
///
/// One is each row's part in 1 - AUC: the genuine pairs under its impostors. The other is each group's own histogram,
/// which needs no bins of its own, since a group's genuine scores are among those of all the rows.
template <Real Score>
class RankSums final : public DenseReducer<Score> {
 public:
  static Index bytes_for_groups(const GroupedRows& people, const EdgeIndex<Score>& bins, int threads) {
    return 8 * bins.bins() * people.groups * threads;
  }

  /// There are under 2^31 `genuine` scores. Impostors under all of them cost nothing, and are not asked for.
  RankSums(const GroupedRows& people, const PairSet& set, const Tally& genuine, const EdgeIndex<Score>& bins,
           bool with_groups, int threads)
      : DenseReducer<Score>(
            threads, bins.edge(0),
            std::ssize(set.row_ids) + std::ssize(set.column_ids) + (with_groups ? people.groups * bins.bins() : 0)),
        people_(people),
        set_(set),
        bins_(bins),
        groups_(with_groups ? people.groups : 0),
        halves_below_(1) {
    std::uint32_t below = 0;
    for_each_tie(genuine, [&](double, Index count) {
      halves_below_.push_back(2 * below + std::uint32_t(count));
      below += std::uint32_t(count);
      halves_below_.push_back(2 * below);
    });
    const PartsOfSet parts = people.parts_of(set);
    for (const int part : parts.rows) row_slots_.push_back(people.parts[part].slot);
    for (const int part : parts.columns) column_slots_.push_back(people.parts[part].slot);
  }

  void add_runs(std::span<const Run<Score>> runs, int thread) override {
    std::int64_t* words = this->counters_of(thread);
    for (const Run<Score>& run : runs) {
      bins_.for_each_stretch(run.scores, [&](Index offset, std::span<const std::uint32_t> found) {
        add_losses(words, run.row, run.column + offset, found);
        if (row_slots_[run.row] < groups_) add_to_group(words, run.row, run.column + offset, found);
      });
    }
  }

  void add_hits(std::span<const ScoredPair> hits, int thread) override {
    std::int64_t* words = this->counters_of(thread);
    bins_.for_each_hit(hits, [&](const ScoredPair& hit, std::uint32_t bin) {
      add_losses(words, hit.first, hit.second, {&bin, 1});
      if (row_slots_[hit.first] < groups_) add_to_group(words, hit.first, hit.second, {&bin, 1});
    });
  }

  /// For each position: twice the genuine pairs under its impostors, plus those that tie with them.
  [[nodiscard]] Words halves_lost() const {
    const std::span<const std::int64_t> totals = this->totals();
    Words halves(people_.listed.size());
    for (Index row = 0; row < std::ssize(row_slots_); ++row) halves[people_.position_of_row(set_, row)] += totals[row];
    for (Index column = 0; column < std::ssize(column_slots_); ++column)
      halves[people_.position_of_column(set_, column)] += totals[columns_start() + column];
    return halves;
  }

  [[nodiscard]] bool has_groups() const { return groups_ > 0; }

  /// The group's impostors as `pair_roc` would count them for its rows alone. `genuine` are its own, ascending.
  [[nodiscard]] Tally impostors_of(int group, std::span<const Score> genuine, std::int64_t pairs) const {
    const std::int64_t* counts = &this->totals()[group_start(group)];
    Tally impostors;
    std::int64_t above = 0;
    for (Index edge = bins_.bins() / 2 - 1; !genuine.empty(); --edge) {
      const Score score = bins_.edge(edge);
      above += counts[2 * edge + 2];
      if (score != genuine.back()) {
        above += counts[2 * edge + 1];
        continue;
      }
      impostors.append(std::nextafter(double(score), HUGE_VAL), double(std::exchange(above, 0)));
      impostors.append(score, double(counts[2 * edge + 1]));
      while (!genuine.empty() && genuine.back() == score) genuine = genuine.first(genuine.size() - 1);
    }
    impostors.append(-HUGE_VAL, double(pairs) - impostors.total());
    return impostors;
  }

 private:
  // The counters are the rows' sums, the columns' sums, and then each group's bins.
  [[nodiscard]] Index columns_start() const { return std::ssize(row_slots_); }
  [[nodiscard]] Index group_start(int group) const {
    return columns_start() + std::ssize(column_slots_) + group * bins_.bins();
  }

  void add_losses(std::int64_t* words, Index row, Index first_column, std::span<const std::uint32_t> bins) const {
    const std::uint32_t* halves = halves_below_.data();
    std::int64_t* columns = words + columns_start() + first_column;
    std::int64_t row_sum = 0;
    const Index count = std::ssize(bins);
#pragma GCC unroll 4
    for (Index place = 0; place < count; ++place) {
      const std::int64_t loss = halves[bins[place]];
      row_sum += loss;
      columns[place] += loss;
    }
    words[row] += row_sum;
  }

  void add_to_group(std::int64_t* words, Index row, Index first_column, std::span<const std::uint32_t> bins) const {
    const int group = row_slots_[row];
    std::int64_t* counts = words + group_start(group);
    const int* slots = &column_slots_[first_column];
    const Index count = std::ssize(bins);
#pragma GCC unroll 4
    for (Index place = 0; place < count; ++place) counts[bins[place]] += int(slots[place] == group);
  }

  const GroupedRows& people_;
  const PairSet& set_;
  const EdgeIndex<Score>& bins_;
  int groups_;                               ///< Those that have a histogram: all or none.
  std::vector<std::uint32_t> halves_below_;  ///< For each bin, twice the genuine scores under it, plus those in it.
  std::vector<int> row_slots_;
  std::vector<int> column_slots_;
};

}  // namespace pairrank::detail
