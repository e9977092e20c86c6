#pragma once
// The order of an evaluation: the curve, one pass that finds who makes the errors, the limits, the groups' own curves.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/threads.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/labelled_pairs.hpp>
#include <pairrank/pairs/detail/thinned.hpp>
#include <pairrank/roc/detail/caveats.hpp>
#include <pairrank/roc/detail/curve_counter.hpp>
#include <pairrank/roc/detail/evaluation_plan.hpp>
#include <pairrank/roc/detail/identity_pass.hpp>
#include <pairrank/roc/detail/target_limits.hpp>
#include <pairrank/roc/detail/top_scores.hpp>
#include <pairrank/roc/evaluation.hpp>

namespace pairrank::detail {

template <Real Score>
class Evaluator {
 public:
  Evaluator(const Scorer<Score>& scorer, const EvaluationPlan& plan)
      : scorer_(scorer),
        plan_(plan),
        people_(plan.people),
        options_(plan.options),
        team_("evaluate", options_.threads),
        result_{.curve = count_curve(plan.pairs, plan.counting),
                .rows = people_.cohort.size(),
                .identities = people_.identity_count(),
                .confidence = options_.confidence},
        genuine_(all_scores(scorer, plan.pairs.genuine, walk("genuine pairs"))) {}

  Evaluation run() && {
    list_points();
    list_groups();
    place_cuts();
    count_errors();
    add_target_limits();
    list_lowest_genuine();
    add_group_curves([&](int, const LabelledPairs& pairs) { return count_further(pairs, options_.max_fpr); });
    add_warnings(people_, result_);
    result_.pairing.rows_digest = plan_.rows_digest;
    return std::move(result_);
  }

 private:
  using Threshold = std::optional<Score>;  ///< None rejects every pair.

  struct Target {
    double fpr;
    Threshold threshold;
    Threshold cut;  ///< Where the variance of the FPR is measured.
    std::optional<TargetLimits> limits{};
  };

  [[nodiscard]] Walk walk(std::string_view stage) { return {team_, options_.progress, stage}; }

  [[nodiscard]] RocCurve count_curve(const LabelledPairs& pairs, const PairRocOptions& options) {
    return CurveCounter<Score>("evaluate", scorer_, {&pairs, 1}, options, team_).count();
  }

  /// A curve besides the main one, and so without its fixed thresholds.
  [[nodiscard]] RocCurve count_further(const LabelledPairs& pairs, double max_fpr) {
    PairRocOptions options = plan_.counting;
    options.max_fpr = max_fpr;
    options.thresholds.clear();
    return count_curve(pairs, options);
  }

  static Threshold in_scores(std::optional<double> threshold) {
    return threshold ? Threshold(least_score_reaching<Score>(*threshold)) : std::nullopt;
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
    for (const double fpr : plan_.target_fprs()) {
      const Threshold threshold = in_scores(result_.curve.at_fpr(fpr).threshold);
      targets_.push_back({fpr, threshold, threshold});
    }
  }

  /// A point's threshold is a genuine score. Where those are sparse it lets in far fewer impostors than the target
  /// allows, too few to show their variance, so that is measured just above the first impostor past the target. A rank
  /// too deep to hold is found in a sample.
  void place_cuts() {
    constexpr double kDeepestRank = 65536;
    const PairSet& impostors = plan_.pairs.impostor;
    std::map<Index, std::vector<Target*>> by_stride;
    for (Target& target : targets_)
      if (const auto allowed = double(allowed_accepts(result_.curve, target.fpr));
          result_.curve.at_fpr(target.fpr).false_accepts < 0.95 * allowed)
        by_stride[Index(std::ceil(std::sqrt(allowed / kDeepestRank)))].push_back(&target);
    for (const auto& [stride, targets] : by_stride) {
      const PairSet sample = thinned(impostors, stride, stride).set;
      const double share = double(sample.pairs()) / double(impostors.pairs());
      const auto rank_of = [&](const Target* target) {
        return Index(share * double(allowed_accepts(result_.curve, target->fpr)));
      };
      const Index deepest = rank_of(std::ranges::max(targets, {}, rank_of));
      const std::vector<Score> top = top_scores(scorer_, sample, deepest + 1, walk("highest impostors"));
      for (Target* target : targets)
        if (const Index rank = rank_of(target); rank < std::ssize(top) && top[rank] < kInfinity)
          target->cut = std::nextafter(top[rank], kInfinity);
    }
  }

  [[nodiscard]] std::vector<Score> distinct_thresholds() const {
    std::vector<Score> thresholds;
    for (const EvaluatedPoint& point : result_.points)
      if (point.threshold) thresholds.push_back(*in_scores(point.threshold));
    for (const Target& target : targets_)
      if (target.cut) thresholds.push_back(*target.cut);
    std::ranges::sort(thresholds);
    thresholds.erase(std::unique(thresholds.begin(), thresholds.end()), thresholds.end());
    return thresholds;
  }

  /// The highest score that `count` impostors are known to reach.
  [[nodiscard]] double floor_for_highest(Index count) const {
    const Tally& impostors = data_of(result_.curve).impostor;
    const Index entry = impostors.entries_within((double(count) - 0.5) / impostors.total());
    return entry < impostors.size() ? least_score_reaching<Score>(impostors.score(entry)) : -HUGE_VAL;
  }

  /// In one pass, unless the counters of all the thresholds would pass their half of the memory limit.
  void count_errors() {
    const Index spare_bytes = options_.memory_limit / 2;
    std::optional<RankSums<Score>> ranks;
    if (options_.max_fpr == 1) ranks.emplace(people_, result_.curve, team_.size(), spare_bytes);
    std::optional<HighestPairs> highest;
    if (options_.worst_pairs > 0) highest.emplace(options_.worst_pairs, floor_for_highest(options_.worst_pairs));
    const Index at_once =
        std::max<Index>(spare_bytes / team_.size() / AcceptCounter<Score>::bytes_per_threshold(people_), 1);
    const std::vector<Score> thresholds = distinct_thresholds();
    for (std::span<const Score> left = thresholds; !left.empty() || ranks || highest;) {
      const auto slice = left.first(std::min(std::ssize(left), at_once));
      left = left.subspan(slice.size());
      IdentityPass<Score> pass(people_, slice, team_.size(), ranks ? &*ranks : nullptr, highest ? &*highest : nullptr);
      pass.run(scorer_, plan_.pairs.impostor, walk("errors by identity"));
      for (Index level = 0; level < std::ssize(slice); ++level) measure_at(slice[level], pass.accepts(level));
      if (highest) result_.highest_impostors = std::move(*highest).highest_first();
      if (ranks) use_ranks(*ranks);
      highest.reset();
      ranks.reset();
    }
    measure_at(std::nullopt, AcceptCounts(people_));
  }

  void use_ranks(const RankSums<Score>& ranks) {
    result_.pairing.auc = ranks.losses.finish(ranks.bins, genuine_, options_.confidence);
    result_.auc = {result_.curve.auc(), result_.pairing.auc.limits};
    if (!ranks.groups) return;
    add_group_curves([&](int group, const LabelledPairs& pairs) {
      return ranks.groups->curve(group, ranks.bins, genuine_, pairs.impostor.pairs());
    });
  }

  void measure_at(Threshold threshold, const AcceptCounts& accepts) {
    std::optional<RejectCounts> rejects;
    const auto rejects_here = [&]() -> const RejectCounts& {
      return rejects ? *rejects : rejects.emplace(people_, genuine_, threshold);
    };
    for (EvaluatedPoint& point : result_.points)
      if (in_scores(point.threshold) == threshold) measure_point(people_, accepts, rejects_here(), plan_.rates, point);
    for (Target& target : targets_)
      if (target.cut == threshold)
        target.limits.emplace(
            people_, result_.curve, target.fpr, accepts,
            target.threshold == threshold ? rejects_here() : RejectCounts(people_, genuine_, target.threshold),
            options_.confidence);
  }

  void add_target_limits() {
    double reach = 0;
    for (const Target& target : targets_) reach = std::max(reach, target.limits->reach());
    std::optional<RocCurve> longer;
    if (!counted_tpr(result_.curve, reach)) longer = count_further(plan_.pairs, reach);
    const RocCurve& curve = longer ? *longer : result_.curve;
    for (Index k = 0; k < std::ssize(targets_); ++k) {
      const Target& target = targets_[k];
      const std::optional<Interval> interval = target.limits->tpr_interval(curve);
      if (k < std::ssize(options_.fprs)) {
        result_.points[k].tpr_interval = interval;
        if (options_.guard) result_.points[k].guard = target.limits->guard(curve);
        result_.pairing.targets.push_back(target.limits->influence(curve));
      } else if (interval) {
        result_.band.push_back({target.fpr, curve.at_fpr(target.fpr).tpr, *interval});
      }
    }
  }

  void list_lowest_genuine() {
    if (options_.worst_pairs == 0) return;
    HighestPairs negated(options_.worst_pairs, -HUGE_VAL);
    const std::vector<Index>& rows = people_.cohort.rows;
    people_.for_each_genuine_run(genuine_, [&](Index position, std::span<const Score> run) {
      for (Index k = 0; k < std::ssize(run); ++k) negated.offer(rows[position], rows[position + 1 + k], -run[k]);
    });
    result_.lowest_genuine = std::move(negated).highest_first();
    for (ScoredPair& pair : result_.lowest_genuine) pair.score = -pair.score;
  }

  void list_groups() {
    result_.reference_group = plan_.rates.reference_group;
    if (plan_.has_groups) result_.ungrouped_rows = std::ssize(people_.rows_in(people_.groups));
    for (int group = 0; group < people_.groups; ++group)
      result_.groups.push_back(
          {plan_.group_names[group], std::ssize(people_.rows_in(group)), std::ssize(people_.parts_in_slot[group])});
  }

  /// For each group that has no curve yet, and can have one.
  void add_group_curves(auto&& curve_of) {
    for (int group = 0; group < people_.groups; ++group) {
      if (result_.groups[group].curve) continue;
      const LabelledPairs pairs = pairs_within(Cohort(people_.rows_in(group), plan_.codes));
      if (pairs.genuine.pairs() > 0 && pairs.impostor.pairs() > 0) result_.groups[group].curve = curve_of(group, pairs);
    }
  }

  static constexpr Score kInfinity = std::numeric_limits<Score>::infinity();

  const Scorer<Score>& scorer_;
  const EvaluationPlan& plan_;
  const Population& people_;
  const EvaluateOptions& options_;
  ThreadTeam team_;
  Evaluation result_;
  std::vector<Score> genuine_;
  std::vector<Target> targets_;  ///< Those of the points, then those of the band.
};

}  // namespace pairrank::detail
