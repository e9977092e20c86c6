#pragma once
// What is said of listed trials beyond their curve. All but `add_left_out` come after `add_curve`.

#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/io/findings/detail/group_rates.hpp>
#include <pairrank/io/findings/detail/guards.hpp>
#include <pairrank/io/findings/findings.hpp>
#include <pairrank/io/trials.hpp>
#include <pairrank/roc/guarded_threshold.hpp>
#include <pairrank/roc/trials.hpp>

namespace pairrank {
namespace detail {

/// With no threshold, every trial is rejected.
inline TrialGroups groups_at(const Trials& trials, std::optional<double> threshold) {
  if (threshold) return errors_by_group(trials.scores, trials.genuine, trials.groups, *threshold);
  // Not even a threshold of infinity rejects an infinite score, so finite scores stand in.
  const std::vector<double> finite_scores(trials.scores.size(), 0.0);
  return errors_by_group(finite_scores, trials.genuine, trials.groups, HUGE_VAL);
}

}  // namespace detail

/// Counts the failed comparisons and the presentation attacks that the reader left out.
inline void add_left_out(Findings& findings, const Trials& trials) {
  findings.json["failed_genuine"] = trials.failed_genuine;
  findings.json["failed_impostor"] = trials.failed_impostor;
  findings.json["spoofs"] = trials.spoofs;
  if (trials.failed_genuine + trials.failed_impostor > 0)
    findings.warnings.push_back(
        detail::concatenate("failed comparisons are left out of every rate: ", trials.failed_genuine, " genuine and ",
                            trials.failed_impostor, " impostor"));
  if (trials.spoofs > 0)
    findings.warnings.push_back(count_text(trials.spoofs) +
                                " presentation attacks (probe_attack_type, or the label spoof) are left out");
}

/// Warns if the AUC is below 0.5, as when distances are taken for scores. `cure` says how to turn them round.
inline void warn_of_reversed_scores(Findings& findings, const RocCurve& curve, const std::string& cure) {
  if (curve.auc() >= 0.5) return;
  const std::string better = findings.points.distances ? "higher" : "lower";
  findings.warnings.push_back("the AUC is below 0.5; if a " + better + " number is the better match, " + cure);
}

/// Adds the Neyman-Pearson threshold for each target FPR. `impostor` holds the impostor scores of `curve`.
inline void add_guards(Findings& findings, const RocCurve& curve, std::span<const double> impostor,
                       const NeymanPearsonOptions& options = {}) {
  std::vector<GuardedThreshold> guards;
  for (const double target : findings.points.rates) {
    GuardedThreshold guard = neyman_pearson_threshold(impostor, target, options);
    if (guard.threshold) guard.tpr = curve.at_threshold(*guard.threshold).tpr;
    guards.push_back(std::move(guard));
  }
  detail::add_guard_section(
      findings, guards,
      "With " + detail::percent_text(options.confidence) +
          " confidence the true FPR is at most the target, but only if no two impostor scores share a person.");
}

/// Adds each group's rates at the thresholds of `curve`, which is that of all the `trials`.
inline void add_groups(Findings& findings, const RocCurve& curve, const Trials& trials) {
  std::vector<TrialGroups> points;
  points.reserve(findings.points.rates.size() + findings.points.thresholds.size());
  for (const double target : findings.points.rates)
    points.push_back(detail::groups_at(trials, curve.at_fpr(target).threshold));
  for (const double threshold : findings.points.thresholds)
    points.push_back(detail::groups_at(trials, detail::oriented(findings.points, threshold)));

  ReportSection section{"Groups"};
  ReportTable disparities = detail::disparity_table();
  for (std::size_t k = 0; k < points.size(); ++k) {
    ReportTable table{"At " + detail::point_name(findings, k),
                      {"group", "FPR (FAR)", "FNR (FRR)", "impostor pairs", "genuine pairs"}};
    nlohmann::json groups = nlohmann::json::object();
    for (const auto& [name, fpr, fnr] : points[k].groups) {
      groups[name] = detail::group_rates_json(fpr, fnr);
      table.rows.push_back({name, detail::rate_text(fpr.value), detail::rate_text(fnr.value), count_text(fpr.pairs),
                            count_text(fnr.pairs)});
    }
    detail::point_entry(findings, k)["groups"] = std::move(groups);
    section.tables.push_back(std::move(table));
    detail::add_disparity(findings, k, points[k].disparity, disparities);
  }
  section.tables.push_back(std::move(disparities));
  findings.sections.push_back(std::move(section));
  detail::add_ungrouped(findings, points.at(0).ungrouped_trials, "trials");
}

inline void add_folds(Findings& findings, const FoldAccuracy& accuracy) {
  nlohmann::json json{{"mean", accuracy.mean}, {"standard_error", accuracy.standard_error}};
  for (const FoldResult& fold : accuracy.folds)
    json["folds"].push_back({{"accuracy", fold.accuracy}, {"threshold", detail::json_number(fold.threshold)}});
  findings.json["fold_accuracy"] = std::move(json);
  ReportTable table{.rows = {{"folds", count_text(std::ssize(accuracy.folds))},
                             {"mean accuracy", detail::rate_text(accuracy.mean)},
                             {"its standard error", detail::fixed_text(accuracy.standard_error)}}};
  findings.sections.push_back({"Accuracy over folds",
                               {std::move(table)},
                               {},
                               {"Each fold is judged at the threshold that is most accurate on the others."}});
}

}  // namespace pairrank
