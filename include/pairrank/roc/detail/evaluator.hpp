#pragma once
// The order of an evaluation: the curve, who makes the errors at its thresholds, the limits, the groups' own curves.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include <pairrank/core/interval.hpp>
#include <pairrank/core/sort.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/roc/costs.hpp>
#include <pairrank/roc/curve.hpp>
#include <pairrank/roc/detail/count/error_counts.hpp>
#include <pairrank/roc/detail/evaluation_counter.hpp>
#include <pairrank/roc/detail/evaluation_plan.hpp>
#include <pairrank/roc/detail/grouped_rows.hpp>
#include <pairrank/roc/detail/infer/caveats.hpp>
#include <pairrank/roc/detail/infer/identity_counts.hpp>
#include <pairrank/roc/detail/infer/jackknife.hpp>
#include <pairrank/roc/detail/infer/target_limits.hpp>
#include <pairrank/roc/evaluate_options.hpp>
#include <pairrank/roc/evaluation.hpp>
#include <pairrank/roc/sampling_intervals.hpp>

namespace pairrank::detail {

class Evaluator {
 public:
  Evaluator(const EvaluationPlan& plan, EvaluationCounter& counter)
      : plan_(plan),
        people_(plan.people),
        options_(plan.options),
        counter_(counter),
        totals_(counter.totals()),
        result_{.curve = counter.count_curve(),
                .rows = people_.listed.size(),
                .identities = people_.identity_count(),
                .confidence = options_.confidence} {}

  Evaluation run() && {
    list_points();
    list_summary_targets();
    place_cuts();
    list_balanced_targets();
    result_.highest_impostors =
        counter_.count_accepts(result_.curve, distinct_thresholds(),
                               [&](double threshold, const AcceptCounts& accepts) { measure_at(threshold, accepts); });
    measure_at(std::nullopt, AcceptCounts(people_));
    add_target_limits();
    add_summary_limits();
    add_balanced_tprs();
    if (result_.curve.sampling()) add_sampling_intervals();
    if (options_.max_fpr == 1) {
      result_.pairing.auc = counter_.auc_limits(result_.curve);
      result_.auc = {result_.curve.auc(), result_.pairing.auc.limits};
    }
    counter_.list_lowest_genuine(result_);
    list_groups();
    add_warnings(people_, totals_, result_);
    result_.pairing.rows_digest = plan_.rows_digest();
    return std::move(result_);
  }

 private:
  using Threshold = std::optional<double>;  ///< None rejects every pair.

  /// What an FPR is wanted for.
  enum class Use { point, band, eer, min_dcf, balanced_point };

  struct Target {
    Use use;
    double fpr;
    Threshold threshold;
    Threshold cut;  ///< Where the variance of the FPR is measured.
    std::optional<TargetLimits> limits{};
  };

  [[nodiscard]] Threshold in_scores(Threshold threshold) const {
    return threshold ? Threshold(counter_.least_reaching(*threshold)) : std::nullopt;
  }

  void list_points() {
    const auto add = [&](std::optional<double> target, const OperatingPoint& point) {
      result_.points.push_back({.target_fpr = target,
                                .threshold = point.threshold,
                                .tpr = point.tpr,
                                .below_resolution = point.below_resolution});
    };
    for (const double fpr : options_.fprs) add(fpr, result_.curve.at_fpr(fpr));
    for (const double threshold : options_.thresholds) add(std::nullopt, result_.curve.at_threshold(threshold));
    for (const double fpr : plan_.target_fprs(result_.curve.impostor_pairs()))
      add_target(targets_.size() < options_.fprs.size() ? Use::point : Use::band, fpr, result_.curve);
  }

  void add_target(Use use, double fpr, const RocCurve& curve) {
    const Threshold threshold = in_scores(curve.at_fpr(fpr).threshold);
    targets_.push_back({use, fpr, threshold, threshold});
  }

  void list_summary_targets() {
    if (options_.max_fpr == 1) {
      result_.eer.value = result_.curve.eer();
      add_target(Use::eer, *result_.eer.value, result_.curve);
    }
    for (const DetectionCostOptions& costs : options_.costs) {
      const DetectionCost least = min_dcf(result_.curve, costs);
      result_.min_dcfs.push_back({least.value});
      add_target(Use::min_dcf, least.point.fpr, result_.curve);
    }
  }

  void list_balanced_targets() {
    const IdentityWeighting when = options_.identity_weighting;
    const bool is_wanted = when == IdentityWeighting::always ||
                           (when == IdentityWeighting::where_few_dominate && GenuineSpread(totals_).is_dominated());
    if (!is_wanted || options_.fprs.empty() || totals_.coverage == Coverage::chosen_pairs) return;
    balanced_ = counter_.balanced_curve(greatest(options_.fprs));
    for (const double fpr : options_.fprs) add_target(Use::balanced_point, fpr, *balanced_);
  }

  /// A point's threshold is a genuine score. Where those are sparse it lets in far fewer impostors than the target
  /// allows, too few to show their variance, so that is measured just above the first impostor past the target. A rank
  /// too deep to hold is found in a sample.
  void place_cuts() {
    constexpr double kDeepestRank = 65536;
    constexpr double kNearlyAllAllowed = 0.95;
    std::map<Index, std::vector<Target*>> by_stride;
    for (Target& target : targets_) {
      const auto allowed = double(allowed_accepts(result_.curve, target.fpr));
      if (result_.curve.at_fpr(target.fpr).false_accepts < kNearlyAllAllowed * allowed)
        by_stride[Index(std::ceil(std::sqrt(allowed / kDeepestRank)))].push_back(&target);
    }
    for (const auto& [stride, targets] : by_stride) {
      std::vector<std::int64_t> ranks;
      for (const Target* target : targets) ranks.push_back(allowed_accepts(result_.curve, target->fpr));
      const std::vector<std::optional<double>> scores = counter_.scores_at(ranks, stride);
      for (Index k = 0; k < std::ssize(targets); ++k)
        if (scores[k] && *scores[k] < HUGE_VAL) targets[k]->cut = in_scores(std::nextafter(*scores[k], HUGE_VAL));
    }
  }

  [[nodiscard]] std::vector<double> distinct_thresholds() const {
    std::vector<double> thresholds;
    for (const EvaluatedPoint& point : result_.points)
      if (point.threshold) thresholds.push_back(*in_scores(point.threshold));
    for (const Target& target : targets_)
      if (target.cut) thresholds.push_back(*target.cut);
    sort_ascending(thresholds);
    thresholds.erase(std::unique(thresholds.begin(), thresholds.end()), thresholds.end());
    return thresholds;
  }

  void measure_groups(const AcceptCounts& accepts, const RejectCounts& rejects, EvaluatedPoint& point) const {
    const double confidence = options_.confidence;
    point.fpr_matrix.assign(people_.groups, std::vector<ErrorRate>(people_.groups));
    for (int group = 0; group < people_.groups; ++group) {
      for (int other = 0; other <= group; ++other) {
        point.fpr_matrix[group][other] =
            Jackknife(group_impostor(people_, totals_, accepts, other, group)).error_rate(confidence);
        point.fpr_matrix[other][group] = point.fpr_matrix[group][other];
      }
      const ErrorRate fnr = Jackknife(group_genuine(people_, totals_, rejects, group)).error_rate(confidence);
      point.groups.push_back({point.fpr_matrix[group][group], fnr});
    }
    const GroupErrors& reference = point.groups[plan_.reference_group];
    for (GroupErrors& errors : point.groups) {
      if (&errors == &reference) continue;
      errors.fpr_ratio = rate_ratio(errors.fpr, reference.fpr);
      errors.fnr_ratio = rate_ratio(errors.fnr, reference.fnr);
    }
    point.disparity = disparity_of(point.groups, {options_.fpr_weight});
  }

  /// Fills in all that takes the point's threshold as fixed.
  void measure_point(const AcceptCounts& accepts, const RejectCounts& rejects, EvaluatedPoint& point) const {
    const double confidence = options_.confidence;
    point.fpr = Jackknife(pooled_impostor(people_, totals_, by_identity(people_, accepts))).error_rate(confidence);
    point.fnr = Jackknife(pooled_genuine(totals_, rejects.by_identity)).error_rate(confidence);
    if (const auto& fnr = point.fnr.interval) point.tpr_interval = {1 - fnr->high, 1 - fnr->low};
    if (totals_.coverage != Coverage::chosen_pairs)
      point.identity_weighted_fpr =
          Jackknife(balanced_impostor(people_, totals_, accepts, point.fpr)).estimate(confidence);
    point.identity_weighted_fnr = Jackknife(balanced_genuine(totals_, rejects)).estimate(confidence);
    if (people_.groups > 0) measure_groups(accepts, rejects, point);
  }

  void measure_at(Threshold threshold, const AcceptCounts& accepts) {
    std::optional<RejectCounts> rejects;
    const auto rejects_here = [&]() -> const RejectCounts& {
      return rejects ? *rejects : rejects.emplace(counter_.rejects_at(threshold));
    };
    for (EvaluatedPoint& point : result_.points)
      if (in_scores(point.threshold) == threshold) measure_point(accepts, rejects_here(), point);
    for (Target& target : targets_) {
      if (target.cut != threshold) continue;
      const RejectCounts at_point =
          target.threshold == threshold ? rejects_here() : counter_.rejects_at(target.threshold);
      target.limits = limits_of(target, accepts, at_point);
    }
  }

  [[nodiscard]] TargetLimits limits_of(const Target& target, const AcceptCounts& accepts,
                                       const RejectCounts& rejects) const {
    const Jackknife fpr(pooled_impostor(people_, totals_, by_identity(people_, accepts)));
    if (target.use != Use::balanced_point)
      return {result_.curve,
              target.fpr,
              Jackknife(pooled_genuine(totals_, rejects.by_identity)),
              fpr,
              fpr_variance(fpr, accepts, totals_.coverage),
              options_.confidence};
    const Jackknife balanced_fpr(balanced_impostor(people_, totals_, accepts, fpr.error_rate(options_.confidence)));
    return {*balanced_,
            target.fpr,
            Jackknife(balanced_genuine(totals_, rejects)),
            balanced_fpr,
            balanced_fpr.variance(),
            options_.confidence};
  }

  [[nodiscard]] std::vector<const Target*> targets_for(Use use) const {
    std::vector<const Target*> chosen;
    for (const Target& target : targets_)
      if (target.use == use) chosen.push_back(&target);
    return chosen;
  }

  /// How far a curve must be counted for the limits of those targets.
  [[nodiscard]] double reach_of(Use use) const {
    double reach = 0;
    for (const Target* target : targets_for(use)) reach = std::max(reach, target->limits->reach());
    return reach;
  }

  void add_target_limits() {
    const double reach = std::max(reach_of(Use::point), reach_of(Use::band));
    std::optional<RocCurve> longer;
    if (!counted_tpr(result_.curve, reach)) longer = counter_.count_up_to(result_.curve, reach);
    const RocCurve& curve = longer ? *longer : result_.curve;
    auto point = result_.points.begin();
    for (const Target* target : targets_for(Use::point)) {
      point->tpr_interval = target->limits->tpr_interval(curve);
      if (options_.guard) point->guard = target->limits->guard(curve);
      result_.pairing.targets.push_back(target->limits->influence(curve));
      ++point;
    }
    for (const Target* target : targets_for(Use::band))
      if (const std::optional<Interval> interval = target->limits->tpr_interval(curve))
        result_.band.push_back({target->fpr, curve.at_fpr(target->fpr).tpr, *interval});
  }

  void add_summary_limits() {
    const double confidence = options_.confidence;
    for (const Target* target : targets_for(Use::eer))
      result_.eer.interval = eer_limits(result_.curve, *target->limits, confidence);
    const std::vector<const Target*> of_costs = targets_for(Use::min_dcf);
    for (Index k = 0; k < std::ssize(of_costs); ++k) {
      IntervalEstimate& least = result_.min_dcfs[k];
      least.interval = min_dcf_limits(*least.value, options_.costs[k], *of_costs[k]->limits, confidence);
    }
  }

  void add_balanced_tprs() {
    if (!balanced_) return;
    const double reach = reach_of(Use::balanced_point);
    if (!counted_tpr(*balanced_, reach)) balanced_ = counter_.balanced_curve(reach);
    auto point = result_.points.begin();
    for (const Target* target : targets_for(Use::balanced_point)) {
      point->identity_weighted_tpr = {balanced_->at_fpr(target->fpr).tpr, target->limits->tpr_interval(*balanced_)};
      ++point;
    }
  }

  void add_sampling_intervals() {
    for (EvaluatedPoint& point : result_.points) {
      const Interval of_sample = point.target_fpr
                                     ? tpr_sampling_interval(result_.curve, *point.target_fpr, options_.confidence)
                                     : sampling_intervals_at(result_.curve, *point.threshold, options_.confidence).tpr;
      point.tpr_sampling_interval = of_sample;
      // The jackknife sees the noise of sampling too, so this seldom binds. It keeps the two intervals in agreement.
      if (auto& limits = point.tpr_interval)
        limits = {std::min(limits->low, of_sample.low), std::max(limits->high, of_sample.high)};
    }
  }

  void list_groups() {
    result_.reference_group = plan_.reference_group;
    if (plan_.has_groups) result_.ungrouped_rows = people_.rows_in(people_.groups);
    for (int group = 0; group < people_.groups; ++group)
      result_.groups.push_back({plan_.group_names[group], people_.rows_in(group),
                                std::ssize(people_.parts_in_slot[group]), counter_.group_curve(group)});
  }

  const EvaluationPlan& plan_;
  const GroupedRows& people_;
  const EvaluateOptions& options_;
  EvaluationCounter& counter_;
  const PairTotals& totals_;
  Evaluation result_;
  std::vector<Target> targets_;
  std::optional<RocCurve> balanced_;
};

}  // namespace pairrank::detail
