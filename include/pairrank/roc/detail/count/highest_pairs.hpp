#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/detail/best.hpp>
#include <pairrank/core/detail/cluster.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/labelled_pairs.hpp>
#include <pairrank/pairs/detail/pair_set.hpp>
#include <pairrank/roc/detail/pass/passes.hpp>
#include <pairrank/roc/detail/pass/reducer.hpp>
#include <pairrank/roc/detail/pass/source.hpp>

namespace pairrank::detail {

/// The higher score first, and of equal scores the lower rows.
struct IsHigherPair {
  bool operator()(const ScoredPair& a, const ScoredPair& b) const {
    return a.score != b.score ? a.score > b.score : is_earlier_pair(a, b);
  }
};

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

inline void sort_highest_first(std::vector<ScoredPair>& pairs) {
  std::sort(pairs.begin(), pairs.end(), IsHigherPair{});
}

/// The `count` lowest of some genuine pairs, the lowest first.
template <Real Score>
std::vector<ScoredPair> lowest_pairs(const GenuinePairs<Score>& genuine, Index count, PairNames names) {
  Best<ScoredPair, IsHigherPair{}> negated(count);
  genuine.for_each_run([&](const Run<Score>& run) {
    for (Index k = 0; k < std::ssize(run.scores); ++k)
      negated.offer(name_pair(genuine.set, run.row, run.column + k, -run.scores[k], names));
  });
  std::vector<ScoredPair> pairs = negated.sorted();
  for (ScoredPair& pair : pairs) pair.score = -pair.score;
  return pairs;
}

/// Cuts `pairs` to the highest `count`, of which the lowest is then the last. Returns false if there are fewer.
inline bool cut_to_highest(std::vector<ScoredPair>& pairs, Index count) {
  if (std::ssize(pairs) < count) return false;
  std::nth_element(pairs.begin(), pairs.begin() + (count - 1), pairs.end(), IsHigherPair{});
  pairs.resize(count);
  return true;
}

/// Each list is cut whenever it has doubled. A heap would cost several times as much where many pairs are kept.
class HighestPairs final : public Reducer {
 public:
  /// At least `count` pairs of `source`, or else all, reach `floor`.
  HighestPairs(const Source& source, Index count, double floor, PairNames names, int threads)
      : Reducer(threads, best_floor(source, count, floor)),
        set_(*source.set),
        count_(count),
        names_(names),
        lanes_(threads) {}

  void add_hits(std::span<const ScoredPair> hits, int thread) override {
    std::vector<ScoredPair>& own = lanes_[thread].pairs;
    for (const ScoredPair& hit : hits) {
      if (hit.score >= floor(0)) own.push_back(name_pair(set_, hit.first, hit.second, hit.score, names_));
      if (std::ssize(own) >= 2 * count_) cut(own);
    }
  }

  void end_stretch(Cluster& cluster) override {
    std::vector<ScoredPair> fresh;
    for (Lane& lane : lanes_) append(fresh, std::exchange(lane.pairs, {}));
    append(settled_, cluster.gather<ScoredPair>(fresh));
  }

  void save(Words& words) const override {
    const std::vector<ScoredPair> pairs = highest_first();
    words.push_back(std::ssize(pairs));
    for (const ScoredPair& pair : pairs) words.insert(words.end(), {pair.first, pair.second, word_of(pair.score)});
  }

  void restore(SavedCounts& saved) override {
    const Index last_id = std::max(greatest(set_.row_ids), greatest(set_.column_ids));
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

  static double best_floor(const Source& source, Index count, double floor) {
    const bool enough_are_kept = source.kept && std::ssize(source.kept->pairs) >= count;
    return enough_are_kept ? std::max(floor, source.kept->floor) : floor;
  }

  void append(std::vector<ScoredPair>& pairs, const std::vector<ScoredPair>& more) {
    pairs.insert(pairs.end(), more.begin(), more.end());
    cut(pairs);
  }

  void cut(std::vector<ScoredPair>& pairs) {
    if (!cut_to_highest(pairs, count_)) return;
    const double bar = pairs.back().score;
    raise_floor(0, names_ == PairNames::none ? std::nextafter(bar, HUGE_VAL) : bar);
  }

  const PairSet& set_;
  Index count_;
  PairNames names_;
  std::vector<Lane> lanes_;
  std::vector<ScoredPair> settled_;
};

/// The `count` highest scores of a source, or all if it has fewer, highest first.
inline std::vector<ScoredPair> highest_scores(Passes& passes, const Source& source, Index count,
                                              std::string_view stage = {}) {
  HighestPairs highest(source, count, -HUGE_VAL, PairNames::none, passes.threads());
  if (stage.empty()) {
    passes.run_here(stage, source, {&highest});
  } else {
    passes.run(stage, source, {&highest});
  }
  return highest.highest_first();
}

struct PilotFloor {
  double score = -HUGE_VAL;
  double rate = 1;  ///< The share of the pilot's pairs that reach it.
};

/// A score that somewhat more than the share `rate` of the pairs reach. It scores a 400th of them, or less.
inline PilotFloor pilot_floor(Passes& passes, const Source& source, double rate) {
  constexpr Index kLeastStride = 20;
  constexpr Index kMostRows = 4096;  // of a square with the pilot's pairs
  constexpr Index kSteadyRank = 16;  // a higher score would say little about its own rate
  // A few rows make most of the high scores, so the pilot's error falls with its rows and not with its pairs.
  constexpr double kErrorOfOneRow = 32;
  constexpr double kWidestMargin = 3;
  if (kWidestMargin * rate >= 0.5) return {};
  const Index stride = std::max(kLeastStride, Index(std::sqrt(double(source.pairs)) / kMostRows));
  const Source pilot = source.part(one_in_each_stride(*source.set, stride, stride));
  const auto rows = double(std::min(pilot.set->row_ids.size(), pilot.set->column_ids.size()));
  const bool is_rough = source.weights != nullptr || source.set->has_holes();
  const double margin = is_rough ? kWidestMargin : std::min(1 + kErrorOfOneRow / std::sqrt(rows), kWidestMargin);
  const Index rank = Index(margin * rate * double(pilot.pairs)) + kSteadyRank;
  if (2 * rank > pilot.pairs) return {};
  const std::vector<ScoredPair> highest = highest_scores(passes, pilot, rank);
  if (std::ssize(highest) < rank) refuse_overwritten();
  return {highest.back().score, double(rank) / double(pilot.pairs)};
}

}  // namespace pairrank::detail
