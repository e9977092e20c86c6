#pragma once
// The order of an evaluation: the curve, who makes the errors at its thresholds, the limits, the groups' own curves.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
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
#include <pairrank/roc/detail/infer/reweighed_rate.hpp>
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
    describe_pairs();
    list_points();
    list_summary_targets();
    place_cuts();
    list_balanced_targets();
    result_.highest_impostors =
        counter_.count_accepts(result_.curve, distinct_thresholds(), options_.worst_pairs,
                               [&](double threshold, const AcceptCounts& accepts) { measure_at(threshold, accepts); });
    measure_at(std::nullopt, AcceptCounts(people_));
    add_target_limits();
    add_summary_limits();
    add_balanced_tprs();
    if (result_.curve.sampling() || result_.curve.sampled_body()) add_sampling_intervals();
    if (options_.max_fpr == 1) add_auc();
    result_.lowest_genuine = counter_.lowest_genuine();
    list_groups();
    if (options_.guard) measure_guards();
    add_warnings(people_, totals_, result_);
    return std::move(result_);
  }

 private:
  using Threshold = std::optional<double>;  ///< None rejects every pair.

  /// What an FPR is wanted for.
  enum class Use { point, band, eer, min_dcf, balanced_point };

  struct Target {
    Use use;
    double fpr;
    Threshold cut;                            ///< Where the noise of the FPR is measured.
    std::optional<ReweighedRate> measured{};  ///< The FPR there.
  };

  [[nodiscard]] Threshold in_scores(Threshold threshold) const {
    return threshold ? Threshold(counter_.least_reaching(*threshold)) : std::nullopt;
  }

  void describe_pairs() {
    Pairing& pairing = result_.pairing;
    pairing = {.rows_digest = plan_.rows_digest(),
               .pairs_by_identity = totals_.genuine.by_identity,
               .is_dominated = GenuineSpread(totals_).is_dominated()};
    for (Index identity = 0; plan_.weights && identity < people_.identity_count(); ++identity)
      pairing.identity_weights.push_back(people_.mean_weight(identity));
    if (people_.groups == 0) return;
    pairing.pairs_by_part = totals_.genuine.by_part;
    pairing.parts_in_group = people_.parts_in_slot;
    pairing.parts_in_group.pop_back();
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
    targets_.push_back({use, fpr, in_scores(curve.at_fpr(fpr).threshold)});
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
                           (when == IdentityWeighting::where_few_dominate && result_.pairing.is_dominated);
    if (!is_wanted || options_.fprs.empty() || totals_.coverage == Coverage::chosen_pairs) return;
    balanced_ = counter_.balanced_curve(result_.curve, greatest(options_.fprs));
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
    return ascending_distinct(std::move(thresholds));
  }

  static std::vector<double> ascending_distinct(std::vector<double> values) {
    sort_ascending(values);
    values.erase(std::unique(values.begin(), values.end()), values.end());
    return values;
  }

  void measure_groups(const AcceptCounts& accepts, const RejectCounts& rejects, EvaluatedPoint& point) const {
    const double confidence = options_.confidence;
    point.fpr_matrix.assign(people_.groups, std::vector<ErrorRate>(people_.groups));
    for (int group = 0; group < people_.groups; ++group) {
      for (int other = 0; other <= group; ++other) {
        point.fpr_matrix[group][other] =
            ReweighedRate(group_impostor(people_, totals_, accepts, other, group)).error_rate(confidence);
        point.fpr_matrix[other][group] = point.fpr_matrix[group][other];
      }
      const ErrorRate fnr =
          ReweighedRate(genuine_of_parts(people_.parts_in_slot[group], rejects.by_part, totals_.genuine.by_part))
              .error_rate(confidence);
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
  void measure_point(const AcceptCounts& accepts, EvaluatedPoint& point) const {
    const double confidence = options_.confidence;
    RejectCounts rejects = counter_.rejects_at(point.threshold);
    const IdentityCounts genuine = pooled_genuine(totals_, rejects.by_identity);
    point.fpr = ReweighedRate(pooled_accepts(people_, totals_, accepts)).error_rate(confidence);
    point.fnr = ReweighedRate(genuine).error_rate(confidence);
    if (point.fnr.interval) point.tpr_interval = complement(*point.fnr.interval);
    if (totals_.coverage != Coverage::chosen_pairs)
      point.identity_weighted_fpr = ReweighedRate(balanced_impostor(people_, totals_, accepts)).estimate(confidence);
    point.identity_weighted_fnr =
        ReweighedRate(counted_equally(genuine, result_.pairing.identity_weights)).estimate(confidence);
    if (people_.groups > 0) measure_groups(accepts, rejects, point);
    point.influence.by_identity = std::move(rejects.by_identity);
    if (people_.groups > 0) point.influence.by_part = std::move(rejects.by_part);
  }

  static Interval complement(Interval rates) { return {1 - rates.high, 1 - rates.low}; }

  void measure_at(Threshold threshold, const AcceptCounts& accepts) {
    for (EvaluatedPoint& point : result_.points)
      if (in_scores(point.threshold) == threshold) measure_point(accepts, point);
    for (Target& target : targets_)
      if (target.cut == threshold)
        target.measured.emplace(target.use == Use::balanced_point ? balanced_impostor(people_, totals_, accepts)
                                                                  : pooled_accepts(people_, totals_, accepts));
  }

  [[nodiscard]] std::vector<const Target*> targets_for(Use use) const {
    std::vector<const Target*> chosen;
    for (const Target& target : targets_)
      if (target.use == use) chosen.push_back(&target);
    return chosen;
  }

  [[nodiscard]] bool has_limits(const Target& target) const {
    const std::vector<double>& pairs = totals_.genuine.by_identity;
    return target.measured->has_limits() && greatest(pairs) < total_of(pairs);
  }

  [[nodiscard]] ThresholdNoise noise_of(const Target& target) const { return {*target.measured, z_}; }

  /// How far a curve must be counted for the limits of those targets.
  [[nodiscard]] double reach_of(Use use) const {
    double reach = 0;
    for (const Target* target : targets_for(use))
      if (has_limits(*target)) reach = std::max(reach, noise_of(*target).fpr_in_sample(target->fpr, -1));
    return reach;
  }

  /// At the threshold at which `curve`, which is counted that far, has `fpr`.
  [[nodiscard]] ReweighedRate fnr_at(const RocCurve& curve, double fpr, bool equally) const {
    const double refused = first_refused(curve, fpr).value_or(-HUGE_VAL);
    Threshold threshold;
    if (refused != HUGE_VAL) threshold = std::isnan(refused) ? -HUGE_VAL : std::nextafter(refused, HUGE_VAL);
    IdentityCounts counts = pooled_genuine(totals_, counter_.rejects_at(threshold).by_identity);
    return ReweighedRate(equally ? counted_equally(std::move(counts), result_.pairing.identity_weights)
                                 : std::move(counts));
  }

  [[nodiscard]] std::optional<Interval> tpr_limits(const RocCurve& curve, const Target& target) const {
    if (!has_limits(target)) return std::nullopt;
    const auto fnr = [&](double fpr) { return fnr_at(curve, fpr, target.use == Use::balanced_point); };
    return complement(noise_of(target).fnr_limits(target.fpr, curve.at_fpr(target.fpr).below_resolution, fnr));
  }

  /// An identity that raises the FPR raises the threshold, and so the FNR, by the slope of the curve.
  void add_shifts(const RocCurve& curve, const Target& target, Influence& influence) const {
    const auto fnr = [&](double fpr) { return fnr_at(curve, fpr, result_.pairing.is_dominated); };
    const double slope = noise_of(target).slope(target.fpr, fnr);
    influence.shifts = target.measured->shifts();
    for (double& shift : influence.shifts) shift *= slope;
    // A bad row that the sample lacks mostly troubles both matchers, but less surely where it alone passes the target.
    const double room = target.measured->least_room();
    influence.room_of_threshold = slope * room * std::clamp(room / target.fpr, 0.6, 0.9);
    influence.guard_margin = guard_margin(*target.measured, options_.confidence);
  }

  void add_target_limits() {
    const double reach = std::max(reach_of(Use::point), reach_of(Use::band));
    std::optional<RocCurve> longer;
    if (!first_refused(result_.curve, reach)) longer = counter_.count_up_to(result_.curve, reach);
    const RocCurve& curve = longer ? *longer : result_.curve;
    auto point = result_.points.begin();
    for (const Target* target : targets_for(Use::point)) {
      point->tpr_interval = tpr_limits(curve, *target);
      if (options_.guard) point->guard = guard_of(curve, *target->measured, target->fpr, options_.confidence);
      point->influence.has_limits = has_limits(*target);
      if (has_limits(*target)) add_shifts(curve, *target, point->influence);
      ++point;
    }
    for (const Target* target : targets_for(Use::band))
      if (const std::optional<Interval> interval = tpr_limits(curve, *target))
        result_.band.push_back({target->fpr, curve.at_fpr(target->fpr).tpr, *interval});
  }

  void add_summary_limits() {
    const RocCurve& curve = result_.curve;
    const auto fnr = [&](double fpr) { return fnr_at(curve, fpr, false); };
    for (const Target* target : targets_for(Use::eer)) {
      if (!has_limits(*target)) return;
      const ThresholdNoise noise = noise_of(*target);
      result_.eer.interval = {noise.eer_limit(target->fpr, fnr, -1), noise.eer_limit(target->fpr, fnr, 1)};
    }
    const std::vector<const Target*> of_costs = targets_for(Use::min_dcf);
    for (Index k = 0; k < std::ssize(of_costs) && has_limits(*of_costs[k]); ++k) {
      const ThresholdNoise noise = noise_of(*of_costs[k]);
      const ReweighedRate misses = fnr(of_costs[k]->fpr);
      auto& [least, limits] = result_.min_dcfs[k];
      limits = {noise.min_dcf_limit(*least, options_.costs[k], misses, -1),
                noise.min_dcf_limit(*least, options_.costs[k], misses, 1)};
    }
  }

  void add_balanced_tprs() {
    if (!balanced_) return;
    const double reach = reach_of(Use::balanced_point);
    if (!first_refused(*balanced_, reach)) balanced_ = counter_.balanced_curve(result_.curve, reach);
    auto point = result_.points.begin();
    for (const Target* target : targets_for(Use::balanced_point)) {
      point->identity_weighted_tpr = {1 - fnr_at(*balanced_, target->fpr, true).rate(),
                                      tpr_limits(*balanced_, *target)};
      ++point;
    }
  }

  /// The impostors' part in 1 - AUC is read off the EER's cut, which saves ranking each of them. For normal scores the
  /// log odds of the first move 0.7 to 1 times as far as those of the FPR there.
  void add_auc() {
    const Target& eer = *targets_for(Use::eer).front();
    const double auc = result_.auc.value.emplace(result_.curve.auc());
    if (!has_limits(eer)) return;
    Influence& losses = result_.pairing.auc;
    losses = {counter_.auc_losses(result_.curve), eer.measured->shifts()};
    const double odds_slope = eer.measured->rate() * (1 - eer.measured->rate());
    for (double& shift : losses.shifts) shift *= odds_slope > 0 ? 0.8 * auc * (1 - auc) / odds_slope : 0;
    IdentityCounts counts = pooled_genuine(totals_, losses.by_identity);
    counts.shifts = losses.shifts;
    // A few people who are never recognised carry most of the loss, and a sample that lacks them looks certain.
    counts.least_room = 0.35;
    counts.hardness = 2;
    const Interval limits = complement(*ReweighedRate(counts).estimate(options_.confidence).interval);
    result_.auc.interval = {std::min(limits.low, auc), std::max(limits.high, auc)};
  }

  /// A guarded threshold is known only once the errors at its target are, so it takes one more pass.
  void measure_guards() {
    std::vector<double> thresholds;
    for (const EvaluatedPoint& point : std::span(result_.points).first(options_.fprs.size())) {
      std::optional<EvaluatedPoint>& guarded = result_.guarded.emplace_back();
      if (!point.guard->threshold) continue;
      guarded.emplace().threshold = point.guard->threshold;
      guarded->tpr = *point.guard->tpr;
      thresholds.push_back(*guarded->threshold);
    }
    if (thresholds.empty()) return;
    counter_.count_accepts(result_.curve, ascending_distinct(std::move(thresholds)), 0,
                           [&](double threshold, const AcceptCounts& accepts) {
                             for (std::optional<EvaluatedPoint>& point : result_.guarded)
                               if (point && point->threshold == threshold) measure_point(accepts, *point);
                           });
  }

  void add_sampling_intervals() {
    for (EvaluatedPoint& point : result_.points) {
      const Interval of_sample = point.target_fpr
                                     ? tpr_sampling_interval(result_.curve, *point.target_fpr, options_.confidence)
                                     : sampling_intervals_at(result_.curve, *point.threshold, options_.confidence).tpr;
      point.tpr_sampling_interval = of_sample;
      // Reweighing sees the noise of sampling too, so this seldom binds. It keeps the two intervals in agreement.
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
  double z_ = score_of(options_.confidence);
  Evaluation result_;
  std::vector<Target> targets_;
  std::optional<RocCurve> balanced_;
};

}  // namespace pairrank::detail
