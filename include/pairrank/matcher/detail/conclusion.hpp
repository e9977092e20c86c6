#pragma once
// The last step of every method: the threshold, its interval, the groups' rates and the warnings, from held-out scores.

#include <string>
#include <vector>

#include <pairrank/core/labels.hpp>
#include <pairrank/learn/detail/holdout/held_out_curve.hpp>
#include <pairrank/matcher/any_similarity.hpp>
#include <pairrank/matcher/detail/held_out_rates.hpp>
#include <pairrank/matcher/matcher_fit.hpp>

namespace pairrank::detail {

inline CalibratedThreshold calibrate(const HeldOutCurve& curve, double fpr, double threshold) {
  const HeldOutPairs& pairs = curve.pairs();
  const ErrorRate rate = PairsWithinGroups(pairs, {}).false_accepts(curve, threshold, 0).error_rate(kHeldOutConfidence);
  const bool is_narrow = rate.interval && rate.interval->high <= kTolerableFprFactor * fpr;
  // If one pair of people has a greater share of the pairs than the target, the look-alikes who set the true threshold
  // may well be missing from the sample, and then its interval is too narrow as well.
  const bool can_show_target = rate.kish_size * fpr >= 1;
  return {fpr, threshold, rate.interval, pairs.identities(), pairs.holdout(), is_narrow && can_show_target};
}

/// Fills in all that `fit` says of its held-out pairs. `groups` may be empty.
inline void conclude(MatcherFit& fit, const HeldOutCurve& start, const HeldOutCurve& curve, double fpr,
                     const EncodedLabels<std::string>& groups) {
  fit.fpr = fpr;
  fit.validation = curve.at_fpr(fpr);
  fit.start_validation = start.at_fpr(fpr);
  fit.holdout = curve.pairs().holdout();
  fit.validation_rows = curve.pairs().rows();
  if (!groups.codes.empty()) {
    const PairsWithinGroups within(curve.pairs(), groups.codes);
    fit.groups = groups.classes;
    fit.by_group = rates_by_group(curve, fpr, within, groups);
    fit.start_by_group = rates_by_group(start, fpr, within, groups);
  }
  if (fit.validation.tpr < fit.start_validation.tpr)
    fit.warnings.push_back("this model is worse than " + fit.start_name + " on the held-out rows");
  if (fit.validation.threshold) {
    fit.calibration = calibrate(curve, fpr, *fit.validation.threshold);
    for (const std::string& warning : threshold_warnings(*fit.calibration)) fit.warnings.push_back(warning);
    return;
  }
  if (fit.holdout == Holdout::rows) fit.warnings.emplace_back(kKnownClassesWarning);
  fit.warnings.emplace_back("no threshold accepts a genuine pair within `fpr`, so the model has none; raise `fpr`");
}

}  // namespace pairrank::detail
