#pragma once
// The scores of held-out pairs, pooled over folds that each have their own model: all the genuine ones, and the highest
// of the impostors. They keep their rows, so that noise can be measured by leaving identities out.

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <mutex>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <pairrank/core/threads.hpp>
#include <pairrank/learn/detail/holdout/held_out_pairs.hpp>
#include <pairrank/learn/splits.hpp>
#include <pairrank/pairs/detail/labelled_pairs.hpp>
#include <pairrank/pairs/detail/scorer.hpp>
#include <pairrank/pairs/detail/with_scorer.hpp>

namespace pairrank::detail {

struct HeldOutScore {
  double score;
  int first;  ///< A row of the data.
  int second;

  /// The higher score first. The rows settle ties, so no result depends on the order in which threads finish.
  friend bool operator<(const HeldOutScore& a, const HeldOutScore& b) {
    return std::tie(b.score, a.first, a.second) < std::tie(a.score, b.first, b.second);
  }
};

struct HeldOutScores {
  std::vector<HeldOutScore> genuine;
  std::vector<HeldOutScore> impostors;  ///< The highest first.
};

class ScorePool {
 public:
  /// It keeps the impostor pairs up to an FPR of `reach`, and `spare` more. With weights it keeps them all.
  ScorePool(const HeldOutPairs& pairs, double reach, Index spare)
      : pairs_(pairs),
        capacity_(pairs.weighted() ? kAll : Index(std::min(reach, 1.0) * pairs.impostor()) + 1 + spare) {}

  /// Adds the pairs of one fold, whose judged rows are `rows`. Several threads may each add a fold at once.
  template <RealMatrix X, Similarity<X> S>
  void add(const Fold& fold, const X& rows, const S& similarity, int threads) {
    with_scorer("pair_roc", rows, similarity, [&](const auto& scorer) { add_scores(fold, scorer, threads); });
  }

  [[nodiscard]] HeldOutScores take() {
    cut_to_capacity();
    std::sort(scores_.impostors.begin(), scores_.impostors.end());
    // Sums of weights depend on their order, where counts do not.
    if (pairs_.weighted()) std::sort(scores_.genuine.begin(), scores_.genuine.end());
    return std::move(scores_);
  }

 private:
  static constexpr Index kAll = std::numeric_limits<Index>::max() / 2;

  template <Real Score>
  void add_scores(const Fold& fold, const Scorer<Score>& scorer, int threads) {
    const LabelledPairs labelled = pairs_within(Cohort(take_entries(pairs_.codes(), fold.judged)));
    ThreadTeam team("pair_roc", threads);
    const ProgressCallback silent;
    for (const bool genuine : {true, false}) {
      const PairSet& set = genuine ? labelled.genuine : labelled.impostor;
      score_tiles(scorer, set, {team, silent}, [&](const Tile<Score>& tile, int) {
        keep(genuine, scores_of(tile, fold, genuine ? -HUGE_VAL : floor()));
      });
    }
  }

  template <Real Score>
  static std::vector<HeldOutScore> scores_of(const Tile<Score>& tile, const Fold& fold, double floor) {
    std::vector<HeldOutScore> found;
    tile.for_each_run([&](Index row, Index column, std::span<const Score> run) {
      const Index first = tile.set->row_ids[row];
      for (Index k = 0; k < std::ssize(run); ++k) {
        if (run[k] < floor) continue;
        const Index second = tile.set->column_ids[column + k];
        if (fold.counts(first, second)) found.push_back({run[k], int(fold.judged[first]), int(fold.judged[second])});
      }
    });
    return found;
  }

  [[nodiscard]] double floor() {
    const std::scoped_lock lock(mutex_);
    return floor_;
  }

  void keep(bool genuine, const std::vector<HeldOutScore>& found) {
    const std::scoped_lock lock(mutex_);
    std::vector<HeldOutScore>& kept = genuine ? scores_.genuine : scores_.impostors;
    kept.insert(kept.end(), found.begin(), found.end());
    if (std::ssize(scores_.impostors) > 2 * capacity_) cut_to_capacity();
  }

  void cut_to_capacity() {
    std::vector<HeldOutScore>& impostors = scores_.impostors;
    if (std::ssize(impostors) <= capacity_) return;
    std::nth_element(impostors.begin(), impostors.begin() + (capacity_ - 1), impostors.end());
    impostors.resize(capacity_);
    floor_ = impostors.back().score;
  }

  const HeldOutPairs& pairs_;
  Index capacity_;
  std::mutex mutex_;
  HeldOutScores scores_;
  double floor_ = -HUGE_VAL;  ///< No impostor score under this can be among those kept.
};

}  // namespace pairrank::detail
