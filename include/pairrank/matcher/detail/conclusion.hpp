#pragma once
// The last step of every method: the threshold, its interval, the groups' rates and the warnings, from held-out scores.

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/learn/detail/holdout/held_out_curve.hpp>
#include <pairrank/learn/detail/holdout/target_rates.hpp>
#include <pairrank/learn/standardise.hpp>
#include <pairrank/matcher/any_similarity.hpp>
#include <pairrank/matcher/detail/folds.hpp>
#include <pairrank/matcher/drift.hpp>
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

/// The map from the scores of the models that were judged to those of the model that is kept.
struct ScaleChange {
  double offset = 0;
  double slope = 1;
  double error = 0;  ///< The standard error of a threshold that it carries over, in the first scores. May be infinite.

  double operator()(double score) const { return offset + slope * score; }
};

/// The interval of a `rate` on `curve`, if its threshold is also unsure by the standard error `error`.
inline std::optional<Interval> widened(const ErrorRate& rate, const HeldOutCurve& curve, double fpr, double error) {
  constexpr double kErrors = 2.2;  // Student's quantile for the few blocks that give `error`
  if (!rate.interval || error == 0) return rate.interval;
  const TargetRates::Rates rates = TargetRates("", fpr, 0).widened().rates(curve.pairs().impostor());
  const double steepness =
      std::log(rates.back() / rates.front()) / (curve.cut_at(rates.front()) - curve.cut_at(rates.back()));
  const double reach = kErrors * error * steepness;
  if (!std::isfinite(reach)) return std::nullopt;
  const auto [low, high] = *rate.interval;
  if (low == 0) return Interval{0, std::min(high * std::exp(reach), 1.0)};
  const double centre = *rate.value;
  return Interval{centre * std::exp(-std::hypot(std::log(centre / low), reach)),
                  std::min(centre * std::exp(std::hypot(std::log(high / centre), reach)), 1.0)};
}

inline CalibratedThreshold calibrate(const HeldOutCurve& curve, double fpr, double threshold,
                                     const ScaleChange& change) {
  const HeldOutPairs& pairs = curve.pairs();
  const ErrorRate rate = curve.errors_at(threshold, pairs).fpr;
  const std::optional<Interval> interval = widened(rate, curve, fpr, change.error);
  const bool is_narrow =
      interval && interval->low >= kTolerableFpr.low * fpr && interval->high <= kTolerableFpr.high * fpr;
  // If one pair of people has a greater share of the pairs than the target, the look-alikes who set the true threshold
  // may well be missing from the sample, and then its interval is too narrow as well.
  const bool can_show_target = rate.kish_size * fpr >= 1;
  return {fpr, change(threshold), interval, pairs.identities(), pairs.holdout(), is_narrow && can_show_target};
}

/// From the genuine pairs of `curve`, and a sample of the rows of its first fold, whose model is `model`.
template <Real Scalar, class S>
DriftReference drift_reference(const RowsRef<Scalar>& rows, const HeldOutCurve& curve, const S& model, int threads) {
  constexpr Index kEnoughMates = 4096;
  const std::span<const int> codes = curve.pairs().codes();
  const std::vector<Index> chosen =
      thinned_rows(RowsByClass::of(codes, curve.pairs().folds().front().judged), kDriftRows, 0);
  const RowMatrix<Scalar> sample = take_rows(rows, chosen);
  std::vector<RowPair> pairs = every_pair(sample.rows());
  std::erase_if(pairs, [&](RowPair pair) { return codes[chosen[pair.first]] == codes[chosen[pair.second]]; });
  const RowSpread spread(rows);
  DriftReference reference{.decile_error = 1,
                           .impostor_spread = spread.squared_distance,
                           .squared_length = spread.squared_length,
                           .mean = spread.mean};
  if (pairs.empty()) return reference;
  const Eigen::VectorXd scores = pair_scores(sample, pairs, model, {.threads = threads});
  std::vector<double> ranked(scores.data(), scores.data() + scores.size());
  std::ranges::sort(ranked, std::greater{});
  reference.decile = ranked[Index(kDriftShare * double(ranked.size()))];
  reference.mate_score = ranked[Index(kMateShare * double(ranked.size()))];
  std::vector<double> met(chosen.size());
  std::vector<double> above(chosen.size());
  for (Index k = 0; k < scores.size(); ++k)
    for (const Index row : {pairs[k].first, pairs[k].second}) {
      ++met[row];
      above[row] += double(scores[k] >= reference.decile);
    }
  for (Index row = 0; row < sample.rows(); ++row)
    reference.person_variance += squared(above[row] / met[row] - kDriftShare) / double(sample.rows());
  const auto people = double(RowsByClass::of(codes, chosen).classes());
  reference.decile_error = std::sqrt(drift_variance(reference.person_variance, people));

  std::vector<ScoredPair> mates = curve.genuine();
  sort_highest_first(mates);
  const Index stride = divide_up(std::ssize(mates), kEnoughMates);
  const auto count = double(divide_up(std::ssize(mates), stride));
  for (Index k = 0; k < std::ssize(mates); k += stride) {
    reference.mate_share += double(mates[k].score >= reference.mate_score) / count;
    reference.genuine_spread += double((rows.row(mates[k].first) - rows.row(mates[k].second)).squaredNorm()) / count;
  }
  return reference;
}

/// Fills in all that `fit` says of its held-out pairs. `groups` may be empty.
inline void conclude(MatcherFit& fit, const HeldOutCurve& start, const HeldOutCurve& curve, double fpr,
                     const EncodedLabels<std::string>& groups, const ScaleChange& change = {}) {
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
    fit.calibration = calibrate(curve, fpr, *fit.validation.threshold, change);
    fit.validation.threshold = fit.calibration->threshold;
    if (fit.by_group.threshold) fit.by_group.threshold = fit.validation.threshold;
    for (const Warning& warning : threshold_warnings(*fit.calibration)) fit.warnings.push_back(warning);
    return;
  }
  if (fit.holdout == Holdout::rows) fit.warnings.push_back(known_classes_warning());
  fit.warnings.emplace_back("no threshold accepts a genuine pair within ", option("fpr"), ", so the model has none",
                            cure("raise ", option("fpr")));
}

/// The same for a `model` that learned nothing. Every row is new to it, so more pairs can count than were `held_out`.
template <Real Scalar, class S>
void conclude_unlearned(MatcherFit& fit, const RowsRef<Scalar>& rows, const S& model, const HeldOutCurve& held_out,
                        const EncodedLabels<std::string>& groups, const auto& options) {
  const RowsByClass identities = RowsByClass::of(held_out.pairs().codes());
  const HeldOutPairs pairs =
      held_out.pairs().over({{.judged = thinned_rows(identities, 2 * judged_limit(options.fpr), options.seed)}});
  // With groups, the status rests on the rates of those that were held out.
  const bool has_more = pairs.impostor() > held_out.pairs().impostor() && pairs.genuine() > 0 && groups.codes.empty();
  const HeldOutCurve curve = has_more ? HeldOutCurve(pairs, options.fpr, 1).of(rows, model, options.threads) : held_out;
  conclude(fit, curve, curve, options.fpr, groups);
  if (fit.calibration) fit.calibration->drift = drift_reference(rows, curve, model, options.threads);
}

}  // namespace pairrank::detail
