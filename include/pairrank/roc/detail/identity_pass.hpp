#pragma once
// The second pass over the impostor pairs: once the curve has fixed the thresholds, it finds who makes the errors.

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <iterator>
#include <limits>
#include <optional>
#include <ranges>
#include <span>
#include <vector>

#include <pairrank/core/progress.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/find_pairs.hpp>
#include <pairrank/pairs/detail/scorer.hpp>
#include <pairrank/pairs/simd/dispatch.hpp>
#include <pairrank/roc/detail/auc_losses.hpp>
#include <pairrank/roc/detail/error_counts.hpp>
#include <pairrank/roc/detail/genuine_bins.hpp>
#include <pairrank/roc/detail/group_histograms.hpp>
#include <pairrank/roc/detail/highest_pairs.hpp>
#include <pairrank/roc/detail/population.hpp>

namespace pairrank::detail {

/// Whole identities, at most `width` columns of them or else a single one. The longest strips come first.
inline std::vector<Span> identity_strips(const Population& people, Index width) {
  std::vector<Span> strips;
  for (const Span identity : std::views::reverse(people.identities)) {
    if (strips.empty() || strips.back().end - identity.begin > width) strips.push_back(identity);
    strips.back().begin = identity.begin;
  }
  return strips;
}

/// What the pass gathers besides, from each impostor's rank among the genuine scores, when the curve is whole.
template <Real Score>
struct RankSums {
  GenuineBins<Score> bins;
  AucLosses losses;
  std::optional<GroupHistograms> groups;  ///< If there are groups, and these fit in `spare_bytes`.

  RankSums(const Population& people, const RocCurve& curve, int threads, Index spare_bytes)
      : bins(data_of(curve).genuine), losses(people, curve, threads) {
    if (people.groups > 0 && GroupHistograms::bytes(people, bins.size(), threads) <= spare_bytes)
      groups.emplace(people, bins.size(), threads);
  }

  void add(Index row, Index column, std::span<const Score> scores, int thread) {
    bins.for_each_stretch(scores, [&](Index offset, std::span<const std::uint32_t> found) {
      losses.add(row, column + offset, found, thread);
      if (groups) groups->add(row, column + offset, found, thread);
    });
  }
};

template <Real Score>
class IdentityPass {
 public:
  /// `thresholds` are ascending. `ranks` and `highest` may be null.
  IdentityPass(const Population& people, std::span<const Score> thresholds, int threads, RankSums<Score>* ranks,
               HighestPairs* highest)
      : people_(people),
        lowest_threshold_(thresholds.empty() ? std::numeric_limits<Score>::infinity() : thresholds.front()),
        counter_(people, thresholds, threads),
        ranks_(ranks),
        highest_(highest) {}

  /// Each strip is one thread's walk of its own, so that its rows come in order.
  void run(const Scorer<Score>& scorer, const PairSet& impostors, const Walk& walk) {
    const auto floor_of = [this](Index) { return ranks_ ? std::min(ranks_->bins.edge(0), floor()) : floor(); };
    const PairFinder<Score> finder(scorer, impostors, floor_of, walk.team);
    const Index width = scorer.shape().block.columns;
    const std::vector<Span> strips = identity_strips(people_, width);
    const std::int64_t total = impostors.pairs();
    std::atomic<std::int64_t> done = 0;
    walk.team.for_each(std::ssize(strips), [&](Index strip, int thread) {
      if (thread == 0) report_or_cancel(walk.progress, {walk.stage, done, total});
      counter_.start_strip(strips[strip], thread);
      ThreadTeam alone("evaluate", 1);
      std::vector<std::int32_t> places(width + simd::kCompressSlack);
      const auto take_tile = [&](const Tile<Score>& tile, int) {
        tile.for_each_run(
            [&](Index row, Index column, std::span<const Score> run) { take(row, column, run, places, thread); });
      };
      const auto take_hits = [&](std::span<const Hit<Score>> hits, int) {
        std::vector by_row(hits.begin(), hits.end());
        std::ranges::sort(by_row, {}, &Hit<Score>::row);
        for (const Hit<Score>& hit : by_row) take(hit.row, hit.column, {&hit.score, 1}, places, thread);
      };
      finder.walk({.team = alone, .progress = {}, .columns = strips[strip]}, take_tile, take_hits);
      done += impostors.pairs(strips[strip]);
    });
    report_or_cancel(walk.progress, {walk.stage, total, total});
  }

  [[nodiscard]] AcceptCounts accepts(Index level) const { return counter_.total(level); }

 private:
  [[nodiscard]] Score floor() const {
    return highest_ ? std::min(lowest_threshold_, Score(highest_->floor())) : lowest_threshold_;
  }

  /// `places` is scratch.
  void take(Index row, Index column, std::span<const Score> run, std::span<std::int32_t> places, int thread) {
    if (ranks_) ranks_->add(row, column, run, thread);
    places = places.first(kernels_.find_at_least(run.data(), std::ssize(run), floor(), places.data()));
    if (highest_)
      for (const Index place : places)
        highest_->offer(people_.cohort.rows[row], people_.cohort.rows[column + place], run[place]);
    counter_.add(row, column, run.data(), places, thread);
  }

  const Population& people_;
  const simd::Kernels<Score>& kernels_ = simd::kernels<Score>();
  Score lowest_threshold_;
  AcceptCounter<Score> counter_;
  RankSums<Score>* ranks_;
  HighestPairs* highest_;
};

}  // namespace pairrank::detail
