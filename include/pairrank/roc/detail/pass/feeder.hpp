#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include <pairrank/core/progress.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/find_pairs.hpp>
#include <pairrank/pairs/detail/pair_set.hpp>
#include <pairrank/pairs/detail/scorer.hpp>
#include <pairrank/pairs/tile_driver.hpp>
#include <pairrank/roc/detail/pass/reducer.hpp>
#include <pairrank/roc/detail/pass/source.hpp>

namespace pairrank::detail {

/// Brings the scores of a source to some reducers, without the holes, and in order if one of them needs that.
template <Real Score>
class Feeder {
 public:
  /// All must outlive this.
  Feeder(const Source<Score>& source, const Reducers<Score>& reducers, ThreadTeam& team)
      : source_(source), set_(*source.set), reducers_(reducers), team_(team), lanes_(team.size()) {
    for (const Reducer<Score>* reducer : reducers)
      if (!reducer->strip_identities().empty()) identities_ = reducer->strip_identities();
  }

  [[nodiscard]] bool needs_tiles() const { return !source_.keeps_down_to(floor(0)); }

  /// The first column from `column` on before which a stretch may end.
  [[nodiscard]] Index next_break(Index column) const {
    if (identities_.empty() || column == 0) return column;
    return std::ranges::upper_bound(identities_, identities_[column - 1]) - identities_.begin();
  }

  /// Feeds the walk's share of its columns.
  void feed_tiles(const Walk& walk) {
    if (!finder_) finder_.emplace(*source_.scorer, set_, [this](Index row) { return floor(row); }, team_);
    if (!identities_.empty()) return feed_strips(walk);
    finder_->walk(
        walk, [this](const Tile<Score>& tile, int thread) { take_tile(tile, thread); },
        [this](std::span<const Hit<Score>> hits, int thread) { take_hits(hits, thread); });
  }

  /// Feeds all the kept pairs, as one strip.
  void feed_kept(const Walk& walk) {
    constexpr Index kBatch = 4096;  // a batch of hits stays in the cache from one reducer to the next
    const std::span<const KeptPair<Score>> kept = source_.kept->pairs;
    const Score lowest = floor(0);
    for (Reducer<Score>* reducer : reducers_) reducer->start_strip({0, std::ssize(set_.column_ids)}, 0);
    std::vector<Hit<Score>> hits;
    for (Index first = 0; first < std::ssize(kept); first += kBatch) {
      hits.clear();
      for (const auto& [row, column, score] : kept.subspan(first, std::min(kBatch, std::ssize(kept) - first)))
        if (score >= lowest) hits.push_back({row, column, score});
      for (Reducer<Score>* reducer : reducers_) reducer->add_hits(hits, 0);
      report_or_cancel(walk.progress, {walk.stage, std::min(first + kBatch, std::ssize(kept)), std::ssize(kept)});
    }
  }

 private:
  struct alignas(64) Lane {
    std::vector<Run<Score>> runs;
    std::vector<Hit<Score>> hits;
  };

  [[nodiscard]] Score floor(Index row) const {
    Score lowest = kInfiniteScore<Score>;
    for (const Reducer<Score>* reducer : reducers_) lowest = std::min(lowest, reducer->floor(row));
    return lowest;
  }

  void take_tile(const Tile<Score>& tile, int thread) {
    std::vector<Run<Score>>& runs = lanes_[thread].runs;
    runs.clear();
    for (Index row = tile.rows.begin; row < tile.rows.end; ++row)
      set_.for_each_piece(row, tile.columns_of(row), [&](Span piece) {
        runs.push_back({row, piece.begin, {tile.at(row, piece.begin), std::size_t(piece.size())}});
      });
    for (Reducer<Score>* reducer : reducers_) reducer->add_runs(runs, thread);
  }

  void take_hits(std::span<const Hit<Score>> hits, int thread) {
    if (set_.has_holes() || !identities_.empty()) {
      std::vector<Hit<Score>>& own = lanes_[thread].hits;
      own.clear();
      for (const Hit<Score>& hit : hits)
        if (!set_.is_hole(hit.row, hit.column)) own.push_back(hit);
      if (!identities_.empty()) std::sort(own.begin(), own.end(), comes_first);
      hits = own;
    }
    for (Reducer<Score>* reducer : reducers_) reducer->add_hits(hits, thread);
  }

  static bool comes_first(const Hit<Score>& a, const Hit<Score>& b) {
    return std::tie(a.row, a.column) < std::tie(b.row, b.column);
  }

  /// Whole identities, one block wide or else a single one. They are listed from the right, where strips are longest.
  [[nodiscard]] std::vector<Span> strips_of(Span window) const {
    const Index width = source_.scorer->shape().block.columns;
    std::vector<Span> strips;
    for (Index end = std::min(window.end, std::ssize(identities_)); end > window.begin;) {
      const Index start = std::ranges::lower_bound(identities_, identities_[end - 1]) - identities_.begin();
      const Index begin = std::max(start, window.begin);
      if (strips.empty() || strips.back().end - begin > width) strips.push_back({begin, end});
      strips.back().begin = begin;
      end = begin;
    }
    return strips;
  }

  /// Each strip is one thread's walk of its own, so that its rows come in order.
  void feed_strips(const Walk& walk) {
    const std::vector<Span> strips = strips_of(walk.columns);
    const std::int64_t total = set_.pairs();
    const std::int64_t last = set_.pairs({0, walk.columns.end});
    std::atomic<std::int64_t> done = set_.pairs({0, walk.columns.begin});
    const Index share = walk.share.index;
    const Index shares = walk.share.count;
    walk.team.for_each(divide_up(std::ssize(strips) - share, shares), [&](Index task, int thread) {
      if (thread == 0 && done < last) report_or_cancel(walk.progress, {walk.stage, done, total});
      const Span strip = strips[task * shares + share];
      for (Reducer<Score>* reducer : reducers_) reducer->start_strip(strip, thread);
      ThreadTeam alone(walk.stage, 1);
      finder_->walk(
          {.team = alone, .progress = {}, .columns = strip},
          [&](const Tile<Score>& tile, int) { take_tile(tile, thread); },
          [&](std::span<const Hit<Score>> hits, int) { take_hits(hits, thread); });
      done += set_.pairs(strip) * shares;  // the other shares advance at about this one's pace
    });
    report_or_cancel(walk.progress, {walk.stage, last, total});
  }

  const Source<Score>& source_;
  const PairSet& set_;
  const Reducers<Score>& reducers_;
  ThreadTeam& team_;
  std::span<const int> identities_;  ///< Of the columns, if a reducer needs strips.
  std::vector<Lane> lanes_;
  std::optional<PairFinder<Score>> finder_;
};

}  // namespace pairrank::detail
