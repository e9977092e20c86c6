#pragma once
// Whether an evaluation shows that a matcher is good enough to ship.

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/interval.hpp>
#include <pairrank/roc/compare_matchers.hpp>
#include <pairrank/roc/evaluation.hpp>

namespace pairrank {

/// What a matcher must achieve at each target FPR. An unset field asks nothing.
struct Requirements {
  std::optional<double> min_tpr{};
  std::optional<double> max_tpr_loss{};   ///< How far the TPR may fall below a rival's.
  std::optional<double> max_fpr_ratio{};  ///< Of any group's FPR to any other's, at the shared threshold.
};

enum class Requirement { min_tpr, max_tpr_loss, max_fpr_ratio };

/// From best to worst. `undecided` means that the data are too few: the interval lies on both sides of the limit, or
/// there is none.
enum class Verdict { met, undecided, failed };

/// One requirement at one target FPR.
struct RequirementCheck {
  Requirement requirement{};
  double target_fpr = 0;
  double limit = 0;
  IntervalEstimate measured{};  ///< The TPR, its loss, or the largest ratio.
  Verdict verdict = Verdict::undecided;
};

struct Judgement {
  Verdict verdict = Verdict::undecided;  ///< The worst of the checks.
  std::vector<RequirementCheck> checks{};
};

/// A gain as a loss, or a difference taken the other way round.
[[nodiscard]] inline IntervalEstimate negated(const IntervalEstimate& estimate) {
  IntervalEstimate opposite;
  if (estimate.value) opposite.value = 0 - *estimate.value;
  if (estimate.interval) opposite.interval = {0 - estimate.interval->high, 0 - estimate.interval->low};
  return opposite;
}

namespace detail {

inline Verdict verdict_on(Requirement requirement, const std::optional<Interval>& interval, double limit) {
  if (!interval) return Verdict::undecided;
  const bool is_floor = requirement == Requirement::min_tpr;
  if (is_floor ? interval->low >= limit : interval->high <= limit) return Verdict::met;
  const bool wholly_beyond = is_floor ? interval->high < limit : interval->low > limit;
  return wholly_beyond ? Verdict::failed : Verdict::undecided;
}

/// The limits of the FPR of group `top` over that of group `bottom`. `evaluate` gives them where one of the two is the
/// reference. Otherwise they pair the far ends of the two rates' intervals, which errs on the wide side.
inline std::optional<Interval> fpr_ratio_limits(const EvaluatedPoint& point, Index top, Index bottom, Index reference) {
  const auto quotient = [](Interval above, Interval below) {
    return Interval{above.low / below.high, below.low > 0 ? above.high / below.low : HUGE_VAL};
  };
  const GroupErrors& above = point.groups[top];
  const GroupErrors& below = point.groups[bottom];
  if (bottom == reference) return above.fpr_ratio.interval;
  if (top == reference && below.fpr_ratio.interval) return quotient({1, 1}, *below.fpr_ratio.interval);
  if (above.fpr.interval && below.fpr.interval) return quotient(*above.fpr.interval, *below.fpr.interval);
  return std::nullopt;
}

inline IntervalEstimate largest_fpr_ratio(const EvaluatedPoint& point, Index reference) {
  constexpr Interval kUnknown{0, HUGE_VAL};
  Interval largest{1, 1};
  for (Index top = 0; top < std::ssize(point.groups); ++top)
    for (Index bottom = 0; bottom < std::ssize(point.groups); ++bottom) {
      if (top == bottom) continue;
      const Interval limits = fpr_ratio_limits(point, top, bottom, reference).value_or(kUnknown);
      largest = {std::max(largest.low, limits.low), std::max(largest.high, limits.high)};
    }
  return {point.disparity.fpr.ratio, largest};
}

}  // namespace detail

/// @throws std::invalid_argument for a limit that is out of range. Call it before a long evaluation.
inline void validate_requirements(const Requirements& requirements) {
  if (requirements.min_tpr) detail::check_rate("judge", "min_tpr", *requirements.min_tpr);
  if (requirements.max_tpr_loss) detail::check_rate("judge", "max_tpr_loss", *requirements.max_tpr_loss);
  const double ratio = requirements.max_fpr_ratio.value_or(1);
  if (!std::isfinite(ratio) || ratio < 1)
    reject("judge", option("max_fpr_ratio"), " is ", ratio, cure("pass a ratio of 1 or more, such as 1.5"));
}

/// A requirement is met only where its whole interval is within the limit, so a matcher that truly misses it rarely
/// passes. A target FPR that the pairs are too few to show is `undecided`. `rival` is for `max_tpr_loss`.
/// @throws std::invalid_argument if nothing is required, or the evaluation lacks the rival or the groups that are
/// needed.
[[nodiscard]] inline Judgement judge(const Evaluation& evaluation, const Requirements& requirements,
                                     const Evaluation* rival = nullptr) {
  validate_requirements(requirements);
  if (requirements.max_tpr_loss && rival == nullptr)
    reject("judge", option("max_tpr_loss"), " needs a second matcher to compare with", cure("pass ", option("rival")));
  if (requirements.max_fpr_ratio && evaluation.groups.size() < 2)
    reject("judge", option("max_fpr_ratio"), " needs two groups or more, and there are ", evaluation.groups.size());
  MatcherComparison comparison;
  if (requirements.max_tpr_loss) comparison = compare_matchers(evaluation, *rival);

  Judgement judgement{.verdict = Verdict::met};
  for (Index k = 0; k < std::ssize(evaluation.points) && evaluation.points[k].target_fpr; ++k) {
    const EvaluatedPoint& point = evaluation.points[k];
    const auto check = [&](Requirement requirement, double limit, const IntervalEstimate& measured) {
      const Verdict verdict =
          point.below_resolution ? Verdict::undecided : detail::verdict_on(requirement, measured.interval, limit);
      judgement.checks.push_back({requirement, *point.target_fpr, limit, measured, verdict});
      judgement.verdict = std::max(judgement.verdict, verdict);
    };
    if (const auto& limit = requirements.min_tpr) check(Requirement::min_tpr, *limit, {point.tpr, point.tpr_interval});
    if (const auto& limit = requirements.max_tpr_loss)
      check(Requirement::max_tpr_loss, *limit, negated(comparison.points[k].tpr_difference));
    if (const auto& limit = requirements.max_fpr_ratio)
      check(Requirement::max_fpr_ratio, *limit, detail::largest_fpr_ratio(point, evaluation.reference_group));
  }
  if (judgement.checks.empty())
    reject("judge", "there is nothing to judge", cure("set a requirement, and evaluate at one target FPR or more"));
  return judgement;
}

}  // namespace pairrank
