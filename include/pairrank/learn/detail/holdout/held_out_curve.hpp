#pragma once
// The scores of held-out pairs, pooled over folds that each have their own model: all the genuine ones, and the highest
// of the impostors. They keep their rows, so that noise can be measured by leaving identities out.

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <mutex>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/learn/detail/holdout/held_out_pairs.hpp>
#include <pairrank/learn/detail/holdout/verdict.hpp>
#include <pairrank/learn/splits.hpp>
#include <pairrank/pairs/detail/labelled_pairs.hpp>
#include <pairrank/pairs/detail/with_scorer.hpp>
#include <pairrank/roc/curve.hpp>
#include <pairrank/roc/detail/count/highest_pairs.hpp>
#include <pairrank/roc/detail/pass/passes.hpp>
#include <pairrank/roc/pair_roc_options.hpp>

namespace pairrank::detail {

class HeldOutCurve {
 public:
  /// It keeps the impostor pairs up to an FPR of `reach`, and about `spare` more. `pairs` must outlive it.
  HeldOutCurve(const HeldOutPairs& pairs, double reach, Index spare)
      : pairs_(&pairs),
        capacity_(Index(std::min(reach, 1.0) * pairs.impostor() / pairs.usual_weight()) + 1 + spare),
        wanted_(double(capacity_) * pairs.usual_weight()) {
    if (pairs.weighted()) capacity_ += capacity_ / 2;  // so that lighter pairs seldom need a second pass
  }

  /// The finished curve, where there is one fold. `rows` are those of the whole data.
  template <RealMatrix X, Similarity<RowMatrix<typename X::Scalar>> S>
  [[nodiscard]] HeldOutCurve of(const X& rows, const S& similarity, int threads) const {
    return of_judged(take_rows(rows, pairs_->folds().front().judged), similarity, threads);
  }

  template <Real Scalar, class S>
  [[nodiscard]] HeldOutCurve of_judged(const RowMatrix<Scalar>& rows, const S& similarity, int threads) const {
    HeldOutCurve curve = *this;
    std::mutex unshared;
    curve.add(pairs_->folds().front(), rows, similarity, threads, unshared);
    curve.finish();
    return curve;
  }

  /// Scores the pairs of one fold, whose judged rows are `rows`. Threads that add folds at once share a `mutex`.
  template <RealMatrix X, Similarity<X> S>
  void add(const Fold& fold, const X& rows, const S& similarity, int threads, std::mutex& mutex) {
    with_scorer("pair_roc", rows, similarity, [&](const auto& scorer) { add_scores(fold, scorer, threads, mutex); });
  }

  /// Call this after the last fold, and before the rest.
  void finish() {
    sort_highest_first(impostors_);
    // How many more were kept depends on the order in which the folds came.
    Index kept = 0;
    for (double weight = 0; kept < std::ssize(impostors_) && weight < wanted_; ++kept)
      weight += pairs_->weight_of(impostors_[kept]);
    impostors_.resize(kept);
  }

  [[nodiscard]] const HeldOutPairs& pairs() const { return *pairs_; }

  /// The two error rates among some of the pairs, such as those within a group.
  [[nodiscard]] GroupErrors errors_at(double threshold, const HeldOutPairs& among) const {
    std::vector<ScoredPair> accepted = impostors_;
    std::erase_if(accepted, [&](const ScoredPair& pair) { return pair.score < threshold; });
    std::vector<ScoredPair> rejected = genuine_;
    std::erase_if(rejected, [&](const ScoredPair& pair) { return pair.score >= threshold; });
    return {among.false_accept_rate(accepted), among.false_reject_rate(rejected)};
  }

  [[nodiscard]] const std::vector<ScoredPair>& genuine() const { return genuine_; }

  /// The highest impostor score that must be rejected.
  [[nodiscard]] double cut_at(double fpr) const { return cuts_at({&fpr, 1}, pairs_->impostor(), kEveryPair).front(); }

  /// The best TPR within `fpr`. The threshold is the impostors' quantile, however far above it the genuine scores lie:
  /// those of new people may lie lower.
  [[nodiscard]] OperatingPoint at_fpr(double fpr) const {
    const double cut = cut_at(fpr);
    const auto rejected =
        std::ranges::partition_point(impostors_, [&](const ScoredPair& pair) { return pair.score > cut; });
    const double quantile = just_above(cut, rejected == impostors_.begin() ? cut : std::prev(rejected)->score);
    OperatingPoint point{.below_resolution = !pairs_->weighted() && fpr < 1 / pairs_->impostor()};
    double accepted = 0;
    for (const ScoredPair& pair : genuine_) {
      (pair.score > cut ? accepted : point.false_rejects) += pairs_->weight_of(pair);
      if (pair.score > cut) point.threshold = std::min(pair.score, point.threshold.value_or(quantile));
    }
    for (const ScoredPair& pair : impostors_)
      if (point.threshold && pair.score >= *point.threshold) point.false_accepts += pairs_->weight_of(pair);
    point.fpr = point.false_accepts / pairs_->impostor();
    point.tpr = accepted / (accepted + point.false_rejects);
    point.fnr = point.false_rejects / (accepted + point.false_rejects);
    return point;
  }

  /// The mean FNR at `rates`, which ascend.
  [[nodiscard]] double loss(std::span<const double> rates) const {
    return mean_fnr(rates, pairs_->impostor(), kEveryPair);
  }

  /// The TPR at `fpr` and the loss at `rates`, with that loss again without each block of identities in turn.
  [[nodiscard]] HeldOutFigures figures(double fpr, std::span<const double> rates) const {
    HeldOutFigures figures{at_fpr(fpr).tpr, loss(rates), double(pairs_->mated_rows())};
    const std::vector<int> block_of = blocks_of_rows();
    std::vector<double> impostors(std::ranges::max(block_of) + 1, pairs_->impostor());
    // A pair with both rows in the block is taken off twice. That is about one in 40 of them, and alike for all models.
    for (Index row = 0; row < std::ssize(block_of); ++row)
      if (block_of[row] != kNoBlock) impostors[block_of[row]] -= pairs_->impostor_by_row()[row];
    for (int block = 0; block < std::ssize(impostors); ++block) {
      const auto stays = [&](const ScoredPair& pair) {
        return block_of[pair.first] != block && block_of[pair.second] != block;
      };
      figures.losses_without.push_back(impostors[block] > 0 ? mean_fnr(rates, impostors[block], stays) : NAN);
    }
    return figures;
  }

 private:
  static constexpr auto kEveryPair = [](const ScoredPair& /*pair*/) { return true; };
  static constexpr int kNoBlock = -1;
  static constexpr Index kAll = std::numeric_limits<Index>::max() / 2;

  template <Real Score>
  void add_scores(const Fold& fold, const Scorer<Score>& scorer, int threads, std::mutex& mutex) {
    LabelledPairs labelled = pairs_within(RowsByIdentity(take_entries(pairs_->codes(), fold.judged)));
    const PairRocOptions options{.threads = threads};
    Cluster alone;
    Passes passes("pair_roc", options, alone);
    const auto highest_of = [&](const PairSet& set, Index count, double floor) -> std::vector<ScoredPair> {
      if (set.pairs() == 0) return {};
      const auto source = Source::of_tiles(scorer, set);
      HighestPairs highest(source, count, floor, PairNames::probe_first, passes.threads());
      passes.run_here("", source, {&highest});
      std::vector<ScoredPair> found = highest.in_any_order();
      for (ScoredPair& pair : found) pair = {fold.judged[pair.first], fold.judged[pair.second], pair.score};
      return found;
    };
    for (PairSet* set : {&labelled.genuine, &labelled.impostor})
      if (!fold.sides.empty() && set->pairs() > 0) set->make_holes(fold.sides, fold.sides);
    std::vector<ScoredPair> genuine = highest_of(labelled.genuine, kAll, -HUGE_VAL);
    std::erase_if(genuine, [&](const ScoredPair& pair) { return pairs_->share_a_session(pair.first, pair.second); });

    std::unique_lock lock(mutex);
    genuine_.insert(genuine_.end(), genuine.begin(), genuine.end());
    const double floor = floor_;
    lock.unlock();
    std::vector<ScoredPair> impostors = highest_of(labelled.impostor, capacity_, floor);
    for (Index count = capacity_; std::ssize(impostors) == count && !are_enough(impostors); count *= 4)
      impostors = highest_of(labelled.impostor, 4 * count, floor);
    lock.lock();
    impostors_.insert(impostors_.end(), impostors.begin(), impostors.end());
    impostors = impostors_;
    if (!cut_to_highest(impostors, capacity_) || !are_enough(impostors)) return;
    impostors_ = std::move(impostors);
    floor_ = impostors_.back().score;
  }

  [[nodiscard]] bool are_enough(const std::vector<ScoredPair>& impostors) const {
    double weight = 0;
    for (const ScoredPair& pair : impostors) weight += pairs_->weight_of(pair);
    return weight >= wanted_;
  }

  /// The judged identities are dealt to the blocks in turn.
  [[nodiscard]] std::vector<int> blocks_of_rows() const {
    std::vector<int> by_unit(pairs_->codes().size(), kNoBlock);
    std::vector<int> by_row = by_unit;
    int dealt = 0;
    for (Index row = 0; row < std::ssize(by_row); ++row) {
      if (!pairs_->judges(row)) continue;
      int& block = by_unit[pairs_->unit_of(row)];
      if (block == kNoBlock) block = dealt++ % kNoiseBlocks;
      by_row[row] = block;
    }
    return by_row;
  }

  /// For each rate, the highest impostor score that must be rejected. `total` is the weight of those that `stay`.
  [[nodiscard]] std::vector<double> cuts_at(std::span<const double> rates, double total, auto&& stays) const {
    std::vector<double> cuts;
    double accepted = 0;
    for (auto pair = impostors_.begin(); pair != impostors_.end() && cuts.size() < rates.size(); ++pair) {
      if (!stays(*pair)) continue;
      accepted += pairs_->weight_of(*pair);
      while (cuts.size() < rates.size() && accepted / total > rates[cuts.size()]) cuts.push_back(pair->score);
    }
    // The scores run out only where the block that is left out had most of them.
    cuts.resize(rates.size(), impostors_.back().score);
    return cuts;
  }

  [[nodiscard]] double mean_fnr(std::span<const double> rates, double impostors, auto&& stays) const {
    const std::vector<double> cuts = cuts_at(rates, impostors, stays);
    double rejected = 0;
    double total = 0;
    for (const ScoredPair& pair : genuine_) {
      if (!stays(pair)) continue;
      const auto rejections = std::ranges::count_if(cuts, [&](double cut) { return pair.score <= cut; });
      const double weight = pairs_->weight_of(pair);
      rejected += weight * double(rejections);
      total += weight;
    }
    return rejected / (total * double(cuts.size()));
  }

  const HeldOutPairs* pairs_;
  Index capacity_;  ///< As a rule, so many impostor pairs weigh `wanted_`.
  double wanted_;
  double floor_ = -HUGE_VAL;  ///< No impostor score under this can be among those kept.
  std::vector<ScoredPair> genuine_;
  std::vector<ScoredPair> impostors_;
};

// How many impostor scores a curve must keep for `HeldOutCurve::figures`, whichever block is left out. Among many
// identities a block holds about a tenth of them; among few, one pair of look-alikes can hold all the highest.
inline double reach_for_figures(double highest_rate) { return 1.5 * highest_rate; }
inline constexpr Index kSpareForFigures = 10'000;

}  // namespace pairrank::detail
