#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <pairrank/core/detail/best.hpp>
#include <pairrank/core/detail/cluster.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/find_pairs.hpp>
#include <pairrank/pairs/detail/pair_set.hpp>
#include <pairrank/roc/detail/pass/reducer.hpp>
#include <pairrank/roc/detail/pass/saved_counts.hpp>
#include <pairrank/roc/detail/pass/source.hpp>
#include <pairrank/roc/evaluation.hpp>

namespace pairrank::detail {

/// The higher score first, and of equal scores the lower rows.
inline bool is_higher_pair(const ScoredPair& a, const ScoredPair& b) {
  return std::tie(b.score, a.first, a.second) < std::tie(a.score, b.first, b.second);
}

using BestPairs = Best<ScoredPair, is_higher_pair>;

/// How the pairs that are kept are named.
enum class PairNames {
  lower_row_first,
  probe_first,
  none,  ///< Only the scores are wanted, so one of several tied pairs is as good as another.
};

inline ScoredPair name_pair(const PairSet& set, Index row, Index column, double score, PairNames names) {
  if (names == PairNames::none) return {0, 0, score};
  ScoredPair pair{set.row_ids[row], set.column_ids[column], score};
  if (names == PairNames::lower_row_first && pair.first > pair.second) std::swap(pair.first, pair.second);
  return pair;
}

template <Real Score>
class HighestPairs final : public SparseReducer<Score> {
 public:
  /// At least `count` pairs of `source`, or else all, reach `floor`.
  HighestPairs(const Source<Score>& source, Index count, Score floor, PairNames names, int threads)
      : SparseReducer<Score>(threads, best_floor(source, count, floor)),
        set_(*source.set),
        count_(count),
        names_(names),
        lanes_(threads, {BestPairs(count)}),
        settled_(count) {}

  void add_hits(std::span<const Hit<Score>> hits, int thread) override {
    BestPairs& best = lanes_[thread].best;
    for (const Hit<Score>& hit : hits)
      if (hit.score >= this->floor(0)) offer(best, name_pair(set_, hit.row, hit.column, hit.score, names_));
  }

  void end_stretch(Cluster& cluster) override {
    BestPairs fresh(count_);
    for (Lane& lane : lanes_)
      for (const ScoredPair& pair : std::exchange(lane.best, BestPairs(count_)).sorted()) fresh.offer(pair);
    for (const ScoredPair& pair : cluster.gather<ScoredPair>(fresh.sorted())) offer(settled_, pair);
  }

  void save(Words& words) const override {
    const std::vector<ScoredPair> pairs = highest_first();
    words.push_back(std::ssize(pairs));
    for (const ScoredPair& pair : pairs) words.insert(words.end(), {pair.first, pair.second, word_of(pair.score)});
  }

  void restore(SavedCounts& saved) override {
    const Index last_id = std::max(std::ranges::max(set_.row_ids), std::ranges::max(set_.column_ids));
    for (Index left = saved.take_length(); left > 0; --left)
      offer(settled_, {saved.take_below(last_id + 1), saved.take_below(last_id + 1), saved.take_score()});
  }

  [[nodiscard]] Index counters() const override { return count_; }

  [[nodiscard]] std::vector<ScoredPair> highest_first() const { return settled_.sorted(); }

 private:
  struct alignas(64) Lane {
    BestPairs best;
  };

  static Score best_floor(const Source<Score>& source, Index count, Score floor) {
    const bool enough_are_kept = source.kept && std::ssize(source.kept->pairs) >= count;
    return enough_are_kept ? std::max(floor, source.kept->floor) : floor;
  }

  void offer(BestPairs& best, const ScoredPair& pair) {
    if (!best.offer(pair)) return;
    const auto bar = Score(best.bar().score);
    this->raise_floor(0, names_ == PairNames::none ? std::nextafter(bar, kInfiniteScore<Score>) : bar);
  }

  const PairSet& set_;
  Index count_;
  PairNames names_;
  std::vector<Lane> lanes_;
  BestPairs settled_;
};

}  // namespace pairrank::detail
