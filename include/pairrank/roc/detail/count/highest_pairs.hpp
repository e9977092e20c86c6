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

/// Cuts `pairs` to the highest `count`, of which the lowest is then the last. Returns false if there are fewer.
inline bool cut_to_highest(std::vector<ScoredPair>& pairs, Index count) {
  if (std::ssize(pairs) < count) return false;
  const auto is_higher = [](const ScoredPair& a, const ScoredPair& b) { return is_higher_pair(a, b); };
  std::nth_element(pairs.begin(), pairs.begin() + (count - 1), pairs.end(), is_higher);
  pairs.resize(count);
  return true;
}

inline void sort_highest_first(std::vector<ScoredPair>& pairs) {
  std::sort(pairs.begin(), pairs.end(), [](const ScoredPair& a, const ScoredPair& b) { return is_higher_pair(a, b); });
}

/// A list is cut each time that it doubles. A heap would cost several times as much where many pairs are kept.
template <Real Score>
class HighestPairs final : public SparseReducer<Score> {
 public:
  /// At least `count` pairs of `source`, or else all, reach `floor`.
  HighestPairs(const Source<Score>& source, Index count, Score floor, PairNames names, int threads)
      : SparseReducer<Score>(threads, best_floor(source, count, floor)),
        set_(*source.set),
        count_(count),
        names_(names),
        lanes_(threads) {}

  void add_hits(std::span<const Hit<Score>> hits, int thread) override {
    std::vector<ScoredPair>& own = lanes_[thread].pairs;
    for (const Hit<Score>& hit : hits) {
      if (hit.score >= this->floor(0)) own.push_back(name_pair(set_, hit.row, hit.column, hit.score, names_));
      if (std::ssize(own) >= 2 * count_) cut(own);
    }
  }

  void end_stretch(Cluster& cluster) override {
    std::vector<ScoredPair> fresh;
    for (Lane& lane : lanes_) append(fresh, std::exchange(lane.pairs, {}));
    append(settled_, cluster.gather<ScoredPair>(fresh));
  }

  void save(Words& words) const override {
    words.push_back(std::ssize(settled_));
    for (const ScoredPair& pair : highest_first())
      words.insert(words.end(), {pair.first, pair.second, word_of(pair.score)});
  }

  void restore(SavedCounts& saved) override {
    const Index last_id = std::max(std::ranges::max(set_.row_ids), std::ranges::max(set_.column_ids));
    for (Index left = saved.take_length(); left > 0; --left)
      settled_.push_back({saved.take_below(last_id + 1), saved.take_below(last_id + 1), saved.take_score()});
    cut(settled_);
  }

  [[nodiscard]] Index counters() const override { return count_; }
  [[nodiscard]] const std::vector<ScoredPair>& in_any_order() const { return settled_; }

  [[nodiscard]] std::vector<ScoredPair> highest_first() const {
    std::vector<ScoredPair> pairs = settled_;
    sort_highest_first(pairs);
    return pairs;
  }

 private:
  struct alignas(64) Lane {
    std::vector<ScoredPair> pairs;
  };

  static Score best_floor(const Source<Score>& source, Index count, Score floor) {
    const bool enough_are_kept = source.kept && std::ssize(source.kept->pairs) >= count;
    return enough_are_kept ? std::max(floor, source.kept->floor) : floor;
  }

  void append(std::vector<ScoredPair>& pairs, const std::vector<ScoredPair>& more) {
    pairs.insert(pairs.end(), more.begin(), more.end());
    cut(pairs);
  }

  void cut(std::vector<ScoredPair>& pairs) {
    if (!cut_to_highest(pairs, count_)) return;
    const auto bar = Score(pairs.back().score);
    this->raise_floor(0, names_ == PairNames::none ? std::nextafter(bar, kInfiniteScore<Score>) : bar);
  }

  const PairSet& set_;
  Index count_;
  PairNames names_;
  std::vector<Lane> lanes_;
  std::vector<ScoredPair> settled_;
};

}  // namespace pairrank::detail
