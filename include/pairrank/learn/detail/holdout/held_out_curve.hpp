#pragma once
// From held-out scores to the figures by which a model is chosen and its threshold is set.

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/learn/detail/holdout/held_out_pairs.hpp>
#include <pairrank/learn/detail/holdout/held_out_scores.hpp>
#include <pairrank/learn/detail/holdout/verdict.hpp>
#include <pairrank/roc/curve.hpp>

namespace pairrank::detail {

class HeldOutCurve {
 public:
  /// `pairs` must outlive this.
  HeldOutCurve(const HeldOutPairs& pairs, HeldOutScores scores) : pairs_(&pairs), scores_(std::move(scores)) {}

  [[nodiscard]] const HeldOutPairs& pairs() const { return *pairs_; }
  [[nodiscard]] const HeldOutScores& scores() const { return scores_; }

  /// As `RocCurve::at_fpr`: the best TPR within `fpr`, at the highest threshold that reaches it.
  [[nodiscard]] OperatingPoint at_fpr(double fpr) const {
    const double cut = cuts_at({&fpr, 1}, pairs_->impostor(), kEveryPair).front();
    OperatingPoint point{.below_resolution = !pairs_->weighted() && fpr < 1 / pairs_->impostor()};
    double accepted = 0;
    for (const HeldOutScore& pair : scores_.genuine) {
      (pair.score > cut ? accepted : point.false_rejects) += weight_of(pair);
      if (pair.score > cut) point.threshold = std::min(pair.score, point.threshold.value_or(HUGE_VAL));
    }
    for (const HeldOutScore& pair : scores_.impostors)
      if (point.threshold && pair.score >= *point.threshold) point.false_accepts += weight_of(pair);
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
      const auto stays = [&](const HeldOutScore& pair) {
        return block_of[pair.first] != block && block_of[pair.second] != block;
      };
      figures.losses_without.push_back(impostors[block] > 0 ? mean_fnr(rates, impostors[block], stays) : NAN);
    }
    return figures;
  }

 private:
  static constexpr auto kEveryPair = [](const HeldOutScore& /*pair*/) { return true; };
  static constexpr int kNoBlock = -1;

  [[nodiscard]] double weight_of(const HeldOutScore& pair) const {
    return pairs_->weight(pair.first) * pairs_->weight(pair.second);
  }

  /// The judged identities are dealt to the blocks in turn.
  [[nodiscard]] std::vector<int> blocks_of_rows() const {
    constexpr int kBlocks = 20;  // each costs a pass over the scores, and 20 give the noise to about a sixth
    std::vector<int> by_unit(pairs_->codes().size(), kNoBlock);
    std::vector<int> by_row = by_unit;
    int dealt = 0;
    for (Index row = 0; row < std::ssize(by_row); ++row) {
      if (pairs_->impostor_by_row()[row] + pairs_->genuine_by_row()[row] == 0) continue;
      int& block = by_unit[pairs_->unit_of(row)];
      if (block == kNoBlock) block = dealt++ % kBlocks;
      by_row[row] = block;
    }
    return by_row;
  }

  /// For each rate, the highest impostor score that must be rejected. `total` is the weight of those that `stay`.
  [[nodiscard]] std::vector<double> cuts_at(std::span<const double> rates, double total, auto&& stays) const {
    std::vector<double> cuts;
    double accepted = 0;
    for (auto pair = scores_.impostors.begin(); pair != scores_.impostors.end() && cuts.size() < rates.size(); ++pair) {
      if (!stays(*pair)) continue;
      accepted += weight_of(*pair);
      while (cuts.size() < rates.size() && accepted / total > rates[cuts.size()]) cuts.push_back(pair->score);
    }
    // The scores run out only where the block that is left out had most of them.
    cuts.resize(rates.size(), scores_.impostors.back().score);
    return cuts;
  }

  [[nodiscard]] double mean_fnr(std::span<const double> rates, double impostors, auto&& stays) const {
    const std::vector<double> cuts = cuts_at(rates, impostors, stays);
    double rejected = 0;
    double total = 0;
    for (const HeldOutScore& pair : scores_.genuine) {
      if (!stays(pair)) continue;
      const auto rejections = std::ranges::count_if(cuts, [&](double cut) { return pair.score <= cut; });
      rejected += weight_of(pair) * double(rejections);
      total += weight_of(pair);
    }
    return rejected / (total * double(cuts.size()));
  }

  const HeldOutPairs* pairs_;
  HeldOutScores scores_;
};

// How many impostor scores a pool must keep for `HeldOutCurve::figures`, whichever block is left out. Among many
// identities a block holds about a tenth of them; among few, one pair of look-alikes can hold all the highest.
inline double reach_for_figures(double highest_rate) { return 1.5 * highest_rate; }
inline constexpr Index kSpareForFigures = 10'000;

}  // namespace pairrank::detail
