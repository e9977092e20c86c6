#pragma once
// Whether an evaluation shows that a matcher is good enough to ship, and at what threshold.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/interval.hpp>
#include <pairrank/roc/compare_matchers.hpp>
#include <pairrank/roc/detail/infer/reweighed_rate.hpp>
#include <pairrank/roc/evaluation.hpp>

namespace pairrank {

/// What a matcher must achieve at the guarded threshold of each target FPR. An unset field asks nothing.
struct Requirements {
  std::optional<double> min_tpr{};
  /// How far the TPR may fall below a rival's. If that has groups, it also fails if one is shown to lose more.
  std::optional<double> max_tpr_loss{};
  std::optional<double> max_fpr_ratio{};  ///< Of any group's FPR to any other's, at the shared threshold.
  /// One of the evaluation's `thresholds`, to judge in place of the guarded ones. Its FPR must be within every target.
  std::optional<double> certify{};
  bool each_group = false;  ///< Whether the TPR, its loss and a certified FPR must be shown for every group too.
};

enum class Requirement { min_tpr, max_tpr_loss, max_fpr_ratio, max_fpr };

/// From best to worst. `undecided` means that the data are too few.
enum class Verdict { met, undecided, failed };

/// One requirement at one target FPR.
struct RequirementCheck {
  Requirement requirement{};
  double target_fpr = 0;
  double limit = 0;
  IntervalEstimate measured{};  ///< The TPR, its loss, the largest ratio, or the FPR.
  Verdict verdict = Verdict::undecided;
  std::optional<double> threshold{};  ///< Where it was measured. With none to ship, at the target itself.
  std::string group{};                ///< Empty for all the pairs.
  bool must_be_shown = true;          ///< If not, it counts only when it has failed.
};

struct Judgement {
  Verdict verdict = Verdict::undecided;  ///< The worst of the checks that count.
  std::vector<RequirementCheck> checks{};
  /// What the verdict is about: the certified threshold, or the guarded one of the lowest target. There is none if the
  /// guard was refused, or not asked for.
  std::optional<double> threshold{};
  std::optional<EvaluatedPoint> point{};     ///< At that threshold.
  std::optional<Index> identities_needed{};  ///< If undecided: about how many, in all, would settle it half the time.
  bool identities_count_equally = false;     ///< In the TPRs, since a few identities have most of the genuine pairs.
};

/// A gain as a loss, or a difference taken the other way round.
[[nodiscard]] inline IntervalEstimate negated(const IntervalEstimate& estimate) {
  IntervalEstimate opposite;
  if (estimate.value) opposite.value = 0 - *estimate.value;
  if (estimate.interval) opposite.interval = {0 - estimate.interval->high, 0 - estimate.interval->low};
  return opposite;
}

/// An FNR as a TPR, or the other way round.
[[nodiscard]] inline IntervalEstimate complement(const IntervalEstimate& rate) {
  IntervalEstimate rest;
  if (rate.value) rest.value = 1 - *rate.value;
  if (rate.interval) rest.interval = {1 - rate.interval->high, 1 - rate.interval->low};
  return rest;
}

namespace detail {

inline IntervalEstimate largest_fpr_ratio(const EvaluatedPoint& point) {
  Interval largest{1, 1};
  for (const GroupErrors& top : point.groups)
    for (const GroupErrors& bottom : point.groups) {
      if (&top == &bottom) continue;
      const Interval limits = rate_ratio(top.fpr, bottom.fpr).interval.value_or(Interval{0, HUGE_VAL});
      largest = {std::max(largest.low, limits.low), std::max(largest.high, limits.high)};
    }
  return {point.disparity.fpr.ratio, largest};
}

/// A point of the matcher, and how its TPRs there compare with the rival's.
struct JudgedPoint {
  const EvaluatedPoint& point;
  ComparedPoint compared{};
};

class Gate {
 public:
  /// `rival` is null unless a loss is limited.
  Gate(const Evaluation& own, const Requirements& asked, const Evaluation* rival)
      : own_(own), asked_(asked), rival_(rival), result_{.identities_count_equally = own.pairing.is_dominated} {}

  /// `lowest` is the place of the lowest target among the points.
  Judgement judge(std::size_t lowest) && {
    for (std::size_t k = 0; k < own_.points.size() && own_.points[k].target_fpr; ++k)
      if (k == lowest || !asked_.certify) check_target(k, k == lowest);
    result_.verdict = Verdict::met;
    for (const RequirementCheck& check : result_.checks)
      if (check.must_be_shown || check.verdict == Verdict::failed)
        result_.verdict = std::max(result_.verdict, check.verdict);
    if (result_.verdict == Verdict::undecided) result_.identities_needed = identities_needed();
    return std::move(result_);
  }

 private:
  static constexpr Index kAllPairs = -1;

  /// Null if the guard was refused. An evaluation without guards is judged on its curve, and gives no threshold.
  static const EvaluatedPoint* guarded_point(const Evaluation& evaluation, std::size_t k) {
    if (evaluation.guarded.empty()) return &evaluation.points[k];
    return evaluation.guarded[k] ? &*evaluation.guarded[k] : nullptr;
  }

  [[nodiscard]] const EvaluatedPoint& certified_point() const {
    for (const EvaluatedPoint& point : own_.points)
      if (!point.target_fpr && point.threshold == asked_.certify) return point;
    reject("judge", option("certify"), " is ", *asked_.certify, ", at which nothing was counted",
           cure("list it in the ", option("thresholds"), " of evaluate"));
  }

  [[nodiscard]] JudgedPoint judged(const EvaluatedPoint& point, const EvaluatedPoint* of_rival) const {
    return {point, of_rival != nullptr ? compare_at(own_, point, *rival_, *of_rival) : ComparedPoint{}};
  }

  void check_target(std::size_t k, bool is_lowest) {
    const EvaluatedPoint& target = own_.points[k];
    const EvaluatedPoint* const chosen = asked_.certify ? &certified_point() : guarded_point(own_, k);
    const bool has_threshold = chosen != nullptr && !chosen->target_fpr;
    if (has_threshold && is_lowest) {
      result_.point = *chosen;
      result_.threshold = chosen->threshold;
    }
    const EvaluatedPoint* const rival_target = rival_ != nullptr ? &rival_->points[k] : nullptr;
    const EvaluatedPoint* const rival_guarded =
        has_threshold && rival_ != nullptr ? guarded_point(*rival_, k) : nullptr;
    const JudgedPoint shipped =
        judged(chosen != nullptr ? *chosen : target, rival_guarded != nullptr ? rival_guarded : rival_target);
    // With more data a guarded threshold moves towards that of the target itself, and a certified one stays.
    const JudgedPoint eventual = asked_.certify ? shipped : judged(target, rival_target);

    const auto check = [&](Requirement requirement, double limit, Index group) {
      RequirementCheck made{requirement, *target.target_fpr, limit, figure(requirement, shipped, group)};
      // A threshold is certified only if it keeps the guard's margin too.
      if (auto& [rate, limits] = made.measured; requirement == Requirement::max_fpr && group == kAllPairs && limits)
        limits->high = std::clamp(squared(std::sqrt(*rate) + target.influence.guard_margin), limits->high, 1.0);
      if (has_threshold) made.threshold = chosen->threshold;
      if (group != kAllPairs) made.group = own_.groups[group].name;
      made.must_be_shown = group == kAllPairs || asked_.each_group;
      decide(made, figure(requirement, eventual, group), chosen != nullptr, eventual.point.below_resolution);
    };
    const auto check_with_groups = [&](Requirement requirement, double limit, bool has_groups) {
      const Index groups = has_groups ? std::ssize(own_.groups) : 0;
      for (Index group = kAllPairs; group < groups; ++group) check(requirement, limit, group);
    };
    if (asked_.min_tpr) check_with_groups(Requirement::min_tpr, *asked_.min_tpr, asked_.each_group);
    if (asked_.max_tpr_loss)
      check_with_groups(Requirement::max_tpr_loss, *asked_.max_tpr_loss, !rival_->groups.empty());
    if (asked_.max_fpr_ratio) check(Requirement::max_fpr_ratio, *asked_.max_fpr_ratio, kAllPairs);
    if (asked_.certify) check_with_groups(Requirement::max_fpr, *target.target_fpr, asked_.each_group);
  }

  [[nodiscard]] IntervalEstimate figure(Requirement requirement, const JudgedPoint& at, Index group) const {
    const EvaluatedPoint& point = at.point;
    const bool is_pooled = group == kAllPairs;
    if (requirement == Requirement::max_fpr_ratio) return largest_fpr_ratio(point);
    if (requirement == Requirement::max_tpr_loss)
      return negated(is_pooled ? at.compared.tpr_difference : at.compared.groups[group]);
    if (requirement == Requirement::max_fpr) {
      const ErrorRate& fpr = is_pooled ? point.fpr : point.groups[group].fpr;
      return {fpr.value, fpr.interval};
    }
    if (!is_pooled) return complement({point.groups[group].fnr.value, point.groups[group].fnr.interval});
    return result_.identities_count_equally ? complement(point.identity_weighted_fnr)
                                            : IntervalEstimate{point.tpr, point.tpr_interval};
  }

  /// How far a figure is beyond the check's limit, so that less is better and 0 or less is within it.
  static IntervalEstimate excess(const RequirementCheck& check, const IntervalEstimate& figure) {
    const auto beyond = [&](double value) {
      return check.requirement == Requirement::max_fpr_ratio ? std::log(value / check.limit) : value - check.limit;
    };
    IntervalEstimate over{.interval = Interval{-HUGE_VAL, HUGE_VAL}};
    if (figure.value) over.value = beyond(*figure.value);
    if (figure.interval) over.interval = {beyond(figure.interval->low), beyond(figure.interval->high)};
    return check.requirement == Requirement::min_tpr ? negated(over) : over;
  }

  /// A TPR that only the guard's caution puts under its limit has not failed, since more data would loosen the guard.
  void decide(RequirementCheck check, const IntervalEstimate& eventual, bool can_ship, bool below_resolution) {
    const Interval now = *excess(check, check.measured).interval;
    const IntervalEstimate later = excess(check, eventual);
    const bool has_failed = later.interval->low > 0 || (now.low > 0 && check.requirement != Requirement::min_tpr);
    if (!below_resolution && can_ship && now.high <= 0) check.verdict = Verdict::met;
    if (!below_resolution && has_failed) check.verdict = Verdict::failed;
    if (check.verdict == Verdict::undecided && check.must_be_shown)
      note_growth(check, now, later, can_ship && !below_resolution);
    result_.checks.push_back(std::move(check));
  }

  /// The factor by which the identities must grow before the target allows enough false accepts to guard and compare.
  [[nodiscard]] double growth_for_false_accepts(double target) const {
    constexpr double kEnoughFalseAccepts = 10;
    constexpr double kLeastGrowth = 2;
    const auto pairs = double(own_.curve.impostor_pairs());
    const auto people = double(own_.identities);
    const bool meet_each_other = 4 * pairs >= people * (people - 1);  // so that pairs grow as the square of people
    const double more_pairs = kEnoughFalseAccepts / (target * pairs);
    return std::max(kLeastGrowth, meet_each_other ? std::sqrt(more_pairs) : more_pairs);
  }

  /// The margin must shrink to the figure's distance from its limit. Its noise shrinks as the root of the identities,
  /// and its room for unseen errors as their number. An interval's shorter arm has little room, so it tells the noise.
  void note_growth(const RequirementCheck& check, Interval now, const IntervalEstimate& later, bool is_resolved) {
    const double value = later.value.value_or(HUGE_VAL);
    const double down = value - later.interval->low;
    const double up = later.interval->high - value;
    const double margin = value > 0 ? down : now.high - value;
    const double arm = value > 0 ? down : up;
    const double noise = arm > 0 && std::isfinite(arm) ? margin * std::min(down, up) / arm : margin;
    // A distance far under a standard error is chance, and would ask for no end of people.
    const double distance = std::max(std::abs(value), std::isfinite(down + up) ? (down + up) / 16 : 0);
    const double root = (noise + std::sqrt(squared(noise) + 4 * (margin - noise) * distance)) / (2 * distance);
    double growth = std::isfinite(margin) ? squared(root) : 0;
    if (!std::isfinite(margin) || !is_resolved) growth = std::max(growth, growth_for_false_accepts(check.target_fpr));
    if (value > 0 && std::isfinite(margin) && is_resolved) growth_to_fail_ = std::min(growth_to_fail_, growth);
    growth_to_pass_ = std::max(growth_to_pass_, growth);
  }

  /// One failure settles it, and a pass needs every check. It is rounded up to two digits.
  [[nodiscard]] std::optional<Index> identities_needed() const {
    constexpr double kMoreThanAllPeople = 1e10;
    const auto people = double(own_.identities);
    const double needed = std::max(people + 1, people * std::min(growth_to_fail_, growth_to_pass_));
    if (needed > kMoreThanAllPeople) return std::nullopt;
    const double step = std::max(1.0, std::pow(10.0, std::floor(std::log10(needed)) - 1));
    return Index(std::ceil(needed / step) * step);
  }

  const Evaluation& own_;
  const Requirements& asked_;
  const Evaluation* rival_;
  Judgement result_;
  double growth_to_pass_ = 1;
  double growth_to_fail_ = HUGE_VAL;
};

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
/// passes. Evaluate with `guard`, or name a threshold to `certify`, and the verdict is about a threshold to ship.
/// `rival` is for `max_tpr_loss`, and is evaluated with the same options. If it has the groups too, each one's loss is
/// judged.
/// @throws std::invalid_argument if nothing is required, or the evaluation lacks the rival, the groups or the threshold
/// that are needed.
[[nodiscard]] inline Judgement judge(const Evaluation& evaluation, const Requirements& requirements,
                                     const Evaluation* rival = nullptr) {
  validate_requirements(requirements);
  const auto& [min_tpr, max_tpr_loss, max_fpr_ratio, certify, each_group] = requirements;
  const std::vector<EvaluatedPoint>& points = evaluation.points;
  if (max_tpr_loss && rival == nullptr)
    reject("judge", option("max_tpr_loss"), " needs a second matcher to compare with", cure("pass ", option("rival")));
  if ((max_fpr_ratio || each_group) && evaluation.groups.size() < 2)
    reject("judge", option(max_fpr_ratio ? "max_fpr_ratio" : "each_group"), " needs two groups or more, and there are ",
           evaluation.groups.size());
  const bool asks_nothing = !min_tpr && !max_tpr_loss && !max_fpr_ratio && !certify;
  if (asks_nothing || points.empty() || !points[0].target_fpr)
    reject("judge", "there is nothing to judge", cure("set a requirement, and evaluate at one target FPR or more"));
  const bool compares_groups = max_tpr_loss && (each_group || !rival->groups.empty());
  if (compares_groups && compare_matchers(evaluation, *rival).points[0].groups.size() != evaluation.groups.size())
    reject("judge", "each group's loss is judged, and ", option("rival"), " has other groups",
           cure("evaluate both with the same"));

  std::size_t lowest = 0;
  for (std::size_t k = 1; k < points.size() && points[k].target_fpr; ++k)
    if (points[k].target_fpr < points[lowest].target_fpr) lowest = k;
  return detail::Gate(evaluation, requirements, max_tpr_loss ? rival : nullptr).judge(lowest);
}

}  // namespace pairrank
