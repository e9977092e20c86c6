#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/find_pairs.hpp>
#include <pairrank/pairs/detail/pair_set.hpp>
#include <pairrank/pairs/detail/scorer.hpp>
#include <pairrank/pairs/detail/weighted_pairs.hpp>
#include <pairrank/roc/detail/pass/reducer.hpp>

namespace pairrank::detail {

/// A hit, in less room.
using KeptPair = PairWithScore<std::int32_t>;

/// Every pair of a set that reaches `floor`.
struct KeptPairs {
  double floor;
  std::vector<KeptPair> pairs{};
};

class Feeder;
struct Source;

/// The one way from the passes to the code that knows the scores' precision.
template <Real Score>
std::unique_ptr<Feeder> make_feeder(const Source& source, const Reducers& reducers, ThreadTeam& team);

/// Where a pass gets the scores of some pairs: from the kept pairs if they go low enough, and else from tiles.
struct Source {
  std::unique_ptr<Feeder> (*feeder)(const Source&, const Reducers&, ThreadTeam&);
  const AnyScorer* scorer;  ///< Null for a list of trials, which are all kept.
  const PairSet* set;
  std::int64_t pairs;  ///< Less the holes.
  double total_weight = double(pairs);
  const PairWeights* weights = nullptr;  ///< Null if each pair weighs 1.
  std::optional<KeptPairs> kept{};
  std::unique_ptr<const PairSet> own_set{};

  /// All must outlive the source.
  template <Real Score>
  static Source of_tiles(const Scorer<Score>& scorer, const PairSet& set, const PairWeights* weights = nullptr) {
    return of_scorer(scorer).over(set, weights);
  }

  /// With no pairs yet, for a caller that takes it `over` several sets.
  template <Real Score>
  static Source of_scorer(const Scorer<Score>& scorer) {
    return {make_feeder<Score>, &scorer, nullptr, 0};
  }

  /// Other pairs of the same rows, which must outlive the source.
  [[nodiscard]] Source over(const PairSet& other, const PairWeights* by = nullptr) const {
    const std::int64_t count = other.pairs_that_count();
    return {feeder, scorer, &other, count, by != nullptr ? by->of_impostors(other) : double(count), by};
  }

  /// How many times the weights raise the variance of a sample's mean.
  [[nodiscard]] double design_effect() const { return weights != nullptr ? weights->design_effect(*set) : 1; }

  [[nodiscard]] bool keeps_down_to(double floor) const { return kept && kept->floor <= floor; }

  /// The pairs whose row and column are both chosen.
  [[nodiscard]] Source part(const Selection& chosen) const {
    auto part_set = std::make_unique<const PairSet>(subset(*set, chosen));
    Source result = over(*part_set, weights);
    result.own_set = std::move(part_set);
    if (!kept) return result;
    const std::vector<int> rows = new_places(chosen.rows, std::ssize(set->row_ids));
    const std::vector<int> columns = new_places(chosen.columns, std::ssize(set->column_ids));
    result.kept = {kept->floor};
    for (const auto& [row, column, score] : kept->pairs)
      if (rows[row] >= 0 && columns[column] >= 0) result.kept->pairs.push_back({rows[row], columns[column], score});
    if (scorer != nullptr) return result;
    result.pairs = std::ssize(result.kept->pairs);
    result.total_weight = double(result.pairs);
    return result;
  }

 private:
  /// -1 for a place that is not chosen.
  static std::vector<int> new_places(std::span<const Index> chosen, Index count) {
    std::vector<int> places(count, -1);
    for (Index place = 0; place < std::ssize(chosen); ++place) places[chosen[place]] = int(place);
    return places;
  }
};

/// Row by row.
inline bool is_earlier_pair(const ScoredPair& a, const ScoredPair& b) {
  return a.first != b.first ? a.first < b.first : a.second < b.second;
}

/// Brings the scores of a source to some reducers, without the holes, and in order if one of them needs that.
class Feeder {
 public:
  /// All must outlive this.
  Feeder(const Source& source, const Reducers& reducers, ThreadTeam& team)
      : source_(source), set_(*source.set), reducers_(reducers), team_(team), ordered_(team.size()) {
    for (const Reducer* reducer : reducers)
      if (!reducer->strip_identities().empty()) identities_ = reducer->strip_identities();
  }

  Feeder(const Feeder&) = delete;
  Feeder& operator=(const Feeder&) = delete;
  virtual ~Feeder() = default;

  [[nodiscard]] bool needs_tiles() const { return !source_.keeps_down_to(floor(0)); }

  /// The first column from `column` on before which a stretch may end.
  [[nodiscard]] Index next_break(Index column) const {
    if (identities_.empty() || column == 0) return column;
    return first_reaching(identities_, identities_[column - 1] + 1);
  }

  /// Feeds the walk's share of its columns.
  void feed_tiles(const Walk& walk) {
    prepare_tiles();
    if (!identities_.empty()) return feed_strips(walk);
    walk_tiles(walk, 0);
  }

  /// Feeds all the kept pairs, in no order.
  void feed_kept(const Walk& walk) {
    constexpr Index kBatch = 4096;  // a batch of hits stays in the cache from one reducer to the next
    const std::span<const KeptPair> kept = source_.kept->pairs;
    const double lowest = floor(0);
    std::vector<ScoredPair> hits;
    for (Index first = 0; first < std::ssize(kept); first += kBatch) {
      hits.clear();
      for (const auto& [row, column, score] : kept.subspan(first, std::min(kBatch, std::ssize(kept) - first)))
        if (score >= lowest) hits.push_back({row, column, score});
      for (Reducer* reducer : reducers_) reducer->add_hits(hits, 0);
      report_or_cancel(walk.progress, {walk.stage, std::min(first + kBatch, std::ssize(kept)), std::ssize(kept)});
    }
  }

 protected:
  virtual void prepare_tiles() = 0;
  /// The reducers know the walk's threads by the numbers from `first_thread` on.
  virtual void walk_tiles(const Walk& walk, int first_thread) = 0;

  [[nodiscard]] double floor(Index row) const {
    double lowest = HUGE_VAL;
    for (const Reducer* reducer : reducers_) lowest = std::min(lowest, reducer->floor(row));
    return lowest;
  }

  void take_hits(std::span<const ScoredPair> hits, int thread) {
    if (set_.has_holes() || !identities_.empty()) {
      std::vector<ScoredPair>& own = ordered_[thread].pairs;
      own.clear();
      for (const ScoredPair& hit : hits)
        if (!set_.is_hole(hit.first, hit.second)) own.push_back(hit);
      if (!identities_.empty()) std::sort(own.begin(), own.end(), is_earlier_pair);
      hits = own;
    }
    for (Reducer* reducer : reducers_) reducer->add_hits(hits, thread);
  }

  const Source& source_;
  const PairSet& set_;
  const Reducers& reducers_;
  ThreadTeam& team_;

 private:
  /// Whole identities, one block wide or else a single one. They are listed from the right, where strips are longest.
  [[nodiscard]] std::vector<Span> strips_of(Span window) const {
    const Index width = source_.scorer->shape().block.columns;
    std::vector<Span> strips;
    for (Index end = std::min(window.end, std::ssize(identities_)); end > window.begin;) {
      const Index start = first_reaching(identities_, identities_[end - 1]);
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
      ThreadTeam alone(walk.stage, 1);
      walk_tiles({.team = alone, .progress = {}, .columns = strip}, thread);
      done += set_.pairs(strip) * shares;  // the other shares advance at about this one's pace
    });
    report_or_cancel(walk.progress, {walk.stage, last, total});
  }

  std::span<const int> identities_;  ///< Of the columns, if a reducer needs strips.
  struct alignas(64) Hits {
    std::vector<ScoredPair> pairs;
  };
  std::vector<Hits> ordered_;  ///< For each thread.
};

template <Real Score>
class TileFeeder final : public Feeder {
 public:
  using Feeder::Feeder;

 private:
  struct alignas(64) Lane {
    std::vector<Run<Score>> runs;
    Places<Score> places;
    std::vector<ScoredPair> hits;
  };

  void prepare_tiles() override {
    if (finder_) return;
    const auto floor_of = [this](Index row) { return least_score_reaching<Score>(floor(row)); };
    finder_.emplace(static_cast<const Scorer<Score>&>(*source_.scorer), set_, floor_of, team_);
  }

  void walk_tiles(const Walk& walk, int first_thread) override {
    finder_->walk(
        walk, [&](const Tile<Score>& tile, int thread) { take_tile(tile, first_thread + thread); },
        [&](std::span<const ScoredPair> hits, int thread) { take_hits(hits, first_thread + thread); });
  }

  void take_tile(const Tile<Score>& tile, int thread) {
    Lane& lane = lanes_[thread];
    lane.runs.clear();
    for (Index row = tile.rows.begin; row < tile.rows.end; ++row)
      set_.for_each_piece(row, tile.columns_of(row), [&](Span piece) {
        lane.runs.push_back({row, piece.begin, {tile.at(row, piece.begin), std::size_t(piece.size())}});
      });
    for (Reducer* reducer : reducers_) {
      if (reducer->is_dense()) {
        static_cast<DenseReducer<Score>*>(reducer)->add_runs(lane.runs, thread);
        continue;
      }
      lane.hits.clear();
      for (const auto& [row, column, scores] : lane.runs)
        for (const Index place : lane.places.reaching(scores, least_score_reaching<Score>(reducer->floor(row))))
          lane.hits.push_back({row, column + place, scores[place]});
      if (!lane.hits.empty()) reducer->add_hits(lane.hits, thread);
    }
  }

  std::vector<Lane> lanes_ = std::vector<Lane>(team_.size());
  std::optional<PairFinder<Score>> finder_;
};

template <Real Score>
std::unique_ptr<Feeder> make_feeder(const Source& source, const Reducers& reducers, ThreadTeam& team) {
  return std::make_unique<TileFeeder<Score>>(source, reducers, team);
}
PAIRRANK_COMPILED_ONCE(make_feeder);

}  // namespace pairrank::detail
