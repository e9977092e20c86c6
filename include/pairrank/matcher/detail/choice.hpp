#pragma once
// Which of the recipes that were tried is kept: a pure function of their held-out figures.

#include <algorithm>
#include <cmath>
#include <tuple>
#include <vector>

#include <pairrank/fairness/rate_parity.hpp>
#include <pairrank/learn/detail/holdout/held_out_curve.hpp>
#include <pairrank/learn/detail/holdout/verdict.hpp>
#include <pairrank/matcher/detail/recipe.hpp>
#include <pairrank/roc/disparity.hpp>

namespace pairrank::detail {

struct TriedRecipe {
  Recipe recipe;
  HeldOutCurve curve;
  HeldOutFigures figures;
  Disparity disparity;  ///< Empty without groups.
};

/// Never empty.
using Contenders = std::vector<const TriedRecipe*>;

inline const TriedRecipe& lowest_loss(const Contenders& contenders) {
  return *std::ranges::min(contenders, {}, [](const TriedRecipe* tried) { return tried->figures.loss; });
}

/// Those that trail the best by no more than one standard error of that difference.
inline Contenders equals_of_best(Contenders contenders) {
  const HeldOutFigures& best = lowest_loss(contenders).figures;
  std::erase_if(contenders, [&](const TriedRecipe* tried) {
    return tried->figures.loss > best.loss + noise_between(best, tried->figures);
  });
  return contenders;
}

inline const TriedRecipe& simplest_of_equals(const Contenders& contenders) {
  return *std::ranges::min(equals_of_best(contenders), {}, [](const TriedRecipe* tried) {
    return std::tuple(tried->recipe.complexity(), tried->figures.loss);
  });
}

/// Those that beat `cosine` beyond noise or, if none does, cosine itself.
inline Contenders clear_gains(const TriedRecipe& cosine, Contenders contenders) {
  const double margin = margin_among_many(cosine.figures);
  std::erase_if(contenders,
                [&](const TriedRecipe* tried) { return !is_clear_gain(cosine.figures, tried->figures, margin); });
  if (contenders.empty()) return {&cosine};
  return contenders;
}

/// The largest ratio between two groups among the rates that must be equal. Infinite if a group has no false accept.
inline double worst_ratio(const Disparity& disparity, const RateParity& parity) {
  const double of_fprs = disparity.fpr.ratio.value_or(HUGE_VAL);
  if (!parity.fnr || disparity.fnr.gap == 0.0) return of_fprs;
  return std::max(of_fprs, disparity.fnr.ratio.value_or(HUGE_VAL));
}

/// The most even of the best among those that meet `parity`; if none does, the most even of all. Pass `cosine` if it is
/// a contender: where it meets `parity`, only a clear gain replaces it, as is so when no ratio is known.
inline const TriedRecipe& fairest(const TriedRecipe* cosine, const Contenders& contenders, const RateParity& parity) {
  const auto ratio = [&](const TriedRecipe* tried) { return worst_ratio(tried->disparity, parity); };
  const TriedRecipe* most_even = std::ranges::min(contenders, {}, ratio);
  if (std::isinf(ratio(most_even)))
    return simplest_of_equals(cosine != nullptr ? clear_gains(*cosine, contenders) : contenders);
  Contenders even = contenders;
  std::erase_if(even, [&](const TriedRecipe* tried) { return ratio(tried) > parity.max_ratio; });
  if (even.empty()) return *most_even;
  if (cosine != nullptr && ratio(cosine) <= parity.max_ratio) even = clear_gains(*cosine, even);
  return *std::ranges::min(equals_of_best(even), {}, ratio);
}

}  // namespace pairrank::detail
