#pragma once
// The folds' pooled scores give a precise threshold, but for the folds' models, and the final model's scores have
// another scale. So a few people, the witnesses, are kept from every model. Their impostor pairs are too few to set a
// threshold. But all the models score the same pairs, so they show well how one scale maps onto the other.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <span>
#include <vector>

#include <pairrank/core/labels.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/core/sort.hpp>
#include <pairrank/learn/holdout.hpp>
#include <pairrank/matcher/detail/conclusion.hpp>
#include <pairrank/matcher/drift.hpp>

namespace pairrank::detail {

class Witnesses {
 public:
  /// `units` has, for each row, what is held out whole. Among few there are no witnesses, since none can be spared.
  Witnesses(std::span<const int> codes, std::span<const int> units, double fpr, std::uint64_t seed) {
    constexpr Index kFewestUnits = 40;
    const RowsByClass by_unit = RowsByClass::of(units);
    const std::vector<Index> chosen = by_unit.classes() < kFewestUnits ? std::vector<Index>() : choose(by_unit, seed);
    others_ = split_at_rows("fit_matcher", chosen, std::ssize(codes)).training;
    if (chosen.empty()) return;
    const RowsByClass scored = RowsByClass::of(units, thinned_rows(RowsByClass::of(units, chosen), kEnoughRows, seed));
    rows_ = scored.rows;
    blocks_ = std::min(scored.classes(), kMostBlocks);
    for (Index unit = 0; unit < scored.classes(); ++unit)
      block_of_.insert(block_of_.end(), scored.rows_of(unit).size(), unit % blocks_);
    pairs_ = every_pair(std::ssize(rows_));
    std::erase_if(pairs_, [&](RowPair pair) { return codes[rows_[pair.first]] == codes[rows_[pair.second]]; });
    constexpr double kFewestInTail = 60;
    constexpr double kWidestTail = 0.15;
    tail_share_ = std::min(std::max(10 * fpr, kFewestInTail / double(pairs_.size())), kWidestTail);
  }

  [[nodiscard]] bool empty() const { return pairs_.empty(); }
  [[nodiscard]] const std::vector<Index>& rows() const { return rows_; }
  /// The rows of everyone else, ascending.
  [[nodiscard]] const std::vector<Index>& others() const { return others_; }

  /// Two marks on a model's scale: the mean of the upper half of the scores, and that of their tail. The last entry is
  /// of all the witnesses, and each of the others lacks one block of them.
  template <Real Scalar, class S>
  [[nodiscard]] std::vector<Interval> marks(const RowsRef<Scalar>& rows, const S& model, int threads) const {
    const Eigen::VectorXd scores = pair_scores(take_rows(rows, rows_), pairs_, model, {.threads = threads});
    std::vector<ScoredPair> ranked;
    ranked.reserve(pairs_.size());
    for (Index k = 0; k < scores.size(); ++k)
      ranked.push_back({block_of_[pairs_[k].first], block_of_[pairs_[k].second], scores[k]});
    sort_highest_first(ranked);
    std::vector<Interval> found;
    for (Index block = 0; block <= blocks_; ++block) {
      std::vector<double> sums{0};
      for (const ScoredPair& pair : ranked)
        if (pair.first != block && pair.second != block) sums.push_back(sums.back() + pair.score);
      const auto mean_of_top = [&](double share) {
        const double count = std::ceil(share * double(sums.size() - 1));
        return sums[Index(count)] / count;
      };
      found.push_back({mean_of_top(0.5), mean_of_top(tail_share_)});
    }
    return found;
  }

  /// The line through the marks, with its error at `score` by the jackknife over the blocks.
  [[nodiscard]] static ScaleChange change(std::span<const Interval> from, std::span<const Interval> to, double score) {
    const auto line = [&](Index k) {
      const double slope = (to[k].high - to[k].low) / (from[k].high - from[k].low);
      return ScaleChange{to[k].high - slope * from[k].high, slope};
    };
    const Index blocks = std::ssize(from) - 1;
    const ScaleChange whole = line(blocks);
    double variance = 0;
    for (Index k = 0; k < blocks; ++k)
      variance += squared(line(k)(score) - whole(score)) * double(blocks - 1) / double(blocks);
    if (!std::isfinite(variance) || whole.slope <= 0) return {.error = HUGE_VAL};
    // A change that is within its own noise is mostly that noise.
    const double moved = squared(whole(score) - score);
    const double trust = moved > 0 ? moved / (moved + variance) : 1;
    return {trust * whole.offset, 1 + trust * (whole.slope - 1), std::sqrt(variance) / whole.slope};
  }

 private:
  static constexpr Index kEnoughRows = 500;
  static constexpr Index kMostBlocks = 16;

  /// The people with the fewest rows teach a model least. The change of scale hardly depends on who shows it.
  static std::vector<Index> choose(const RowsByClass& units, std::uint64_t seed) {
    constexpr Index kFewest = 8;
    constexpr Index kEnough = 50;
    constexpr double kMostOfRows = 0.1;
    constexpr double kMostOfUnits = 0.2;
    std::vector<Index> order = all_rows(units.classes());
    RandomStream(seed, 1).shuffle(order);
    sort_by_key(order, [&](Index unit) { return units.positions(unit).size(); });
    std::vector<Index> rows;
    for (Index taken = 0; taken < Index(kMostOfUnits * double(units.classes())); ++taken) {
      const bool are_enough = taken >= kEnough && std::ssize(rows) >= kEnoughRows;
      if (are_enough || (taken >= kFewest && double(rows.size()) >= kMostOfRows * double(units.rows.size()))) break;
      for (const Index row : units.rows_of(order[taken])) rows.push_back(row);
    }
    return rows;
  }

  std::vector<Index> others_;
  std::vector<Index> rows_;
  std::vector<Index> block_of_;
  std::vector<RowPair> pairs_;  ///< The impostor pairs, by places in `rows_`.
  Index blocks_ = 0;
  double tail_share_ = 0;
};

}  // namespace pairrank::detail
