#pragma once
// The last step of every method: the threshold, its interval, the groups' rates and the warnings, from held-out scores.

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <string>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/learn/detail/holdout/held_out_curve.hpp>
#include <pairrank/learn/standardise.hpp>
#include <pairrank/matcher/any_similarity.hpp>
#include <pairrank/matcher/matcher_fit.hpp>
#include <pairrank/roc/detail/groups.hpp>

namespace pairrank::detail {

/// The largest deviation of a column over the smallest, if it is so great that the small columns hardly count in a
/// cosine. Constant columns are left out.
template <Real Scalar>
std::optional<double> uneven_scales(const RowsRef<Scalar>& rows) {
  constexpr double kUneven = 10;  // the smaller column then has a hundredth of the larger's say
  const Eigen::VectorXd deviations = fit_standardiser(rows).model.deviation();
  double least = HUGE_VAL;
  double most = 0;
  for (Index column = 0; column < rows.cols(); ++column) {
    if ((rows.col(column).array() == rows(0, column)).all()) continue;
    least = std::min(least, deviations[column]);
    most = std::max(most, deviations[column]);
  }
  return most > kUneven * least ? std::optional(most / least) : std::nullopt;
}

inline Warning uneven_scales_warning(double ratio) {
  return Warning("the columns' scales differ, by a factor of up to ", std::round(ratio),
                 ", so the large ones drown the others", cure("unless that is meant, standardise them"));
}

/// The held-out pairs within each group.
class HeldOutGroups {
 public:
  HeldOutGroups(const HeldOutPairs& pairs, const EncodedLabels<std::string>& groups) {
    std::vector<Index> sizes(groups.classes.size());
    for (const int group : groups.codes) ++sizes[group];
    largest_ = std::ranges::max_element(sizes) - sizes.begin();
    for (int group = 0; group < std::ssize(sizes); ++group) within_.push_back(pairs.within(groups.codes, group));
  }

  /// Each group's rates at the threshold for `fpr`; nothing without groups. Ratios are to the group with the most rows.
  [[nodiscard]] EvaluatedPoint rates(const HeldOutCurve& curve, double fpr) const {
    if (within_.empty()) return {};
    const OperatingPoint pooled = curve.at_fpr(fpr);
    EvaluatedPoint point{.target_fpr = fpr, .threshold = pooled.threshold, .tpr = pooled.tpr};
    for (const HeldOutPairs& pairs : within_)
      point.groups.push_back(curve.errors_at(pooled.threshold.value_or(HUGE_VAL), pairs));
    const GroupErrors& reference = point.groups[largest_];
    for (GroupErrors& errors : point.groups) {
      if (&errors == &reference) continue;
      errors.fpr_ratio = rate_ratio(errors.fpr, reference.fpr);
      errors.fnr_ratio = rate_ratio(errors.fnr, reference.fnr);
    }
    point.disparity = disparity_of(point.groups, {});
    return point;
  }

 private:
  std::vector<HeldOutPairs> within_;
  Index largest_ = 0;
};

inline CalibratedThreshold calibrate(const HeldOutCurve& curve, double fpr, double threshold) {
  const HeldOutPairs& pairs = curve.pairs();
  const ErrorRate rate = curve.errors_at(threshold, pairs).fpr;
  const bool is_narrow = rate.interval && rate.interval->high <= kTolerableFpr.high * fpr;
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
  const HeldOutGroups within(curve.pairs(), groups);
  fit.groups = groups.classes;
  fit.by_group = within.rates(curve, fpr);
  fit.start_by_group = within.rates(start, fpr);
  if (fit.validation.tpr < fit.start_validation.tpr)
    fit.warnings.emplace_back("this model is worse than ", fit.start_name, " on the held-out rows");
  if (fit.validation.threshold) {
    fit.calibration = calibrate(curve, fpr, *fit.validation.threshold);
    for (const Warning& warning : threshold_warnings(*fit.calibration)) fit.warnings.push_back(warning);
    return;
  }
  if (fit.holdout == Holdout::rows) fit.warnings.push_back(known_classes_warning());
  fit.warnings.emplace_back("no threshold accepts a genuine pair within ", option("fpr"), ", so the model has none",
                            cure("raise ", option("fpr")));
}

}  // namespace pairrank::detail
