#pragma once
// The error rates of groups at the threshold that they share.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/roc/evaluation.hpp>
#include <pairrank/roc/trials.hpp>

#include "evaluation_findings.hpp"

namespace pairrank::cli {

/// Beyond this many groups, the matrix and the curves are given as JSON alone.
inline constexpr std::size_t kMostGroupsDrawn = 8;

inline Json group_rates_json(const ErrorRate& fpr, const ErrorRate& fnr) {
  return {{"fpr", json_number(fpr.value)}, {"false_accepts", fpr.errors}, {"impostor_pairs", fpr.pairs},
          {"fnr", json_number(fnr.value)}, {"false_rejects", fnr.errors}, {"genuine_pairs", fnr.pairs}};
}

inline std::string ratio_text(const IntervalEstimate& ratio) {
  std::string value = ratio.value ? significant(*ratio.value, 3) : kUndefined;
  if (!ratio.interval) return value;
  return value + " [" + significant(ratio.interval->low, 3) + ", " + significant(ratio.interval->high, 3) + "]";
}

inline ReportTable disparity_table() {
  return {"Disparity", {"point", "FPR max/min", "FNR max/min", "FPR gap", "FNR gap", "FDR", "GARBE"}};
}

inline void add_disparity(Findings& findings, std::size_t point, const Disparity& disparity, ReportTable& table) {
  point_entry(findings, point)["disparity"] = {{"fpr_ratio", json_number(disparity.fpr.ratio)},
                                               {"fpr_gap", json_number(disparity.fpr.gap)},
                                               {"fnr_ratio", json_number(disparity.fnr.ratio)},
                                               {"fnr_gap", json_number(disparity.fnr.gap)},
                                               {"fdr", json_number(disparity.fdr)},
                                               {"garbe", json_number(disparity.garbe)},
                                               {"inequity_rate", json_number(disparity.inequity_rate)}};
  table.rows.push_back({point_name(findings, point), ratio_text({disparity.fpr.ratio}),
                        ratio_text({disparity.fnr.ratio}), rate_text(disparity.fpr.gap), rate_text(disparity.fnr.gap),
                        rate_text(disparity.fdr), rate_text(disparity.garbe)});
}

inline void add_ungrouped(Findings& findings, Index count, const std::string& things) {
  findings.json["ungrouped_" + things] = count;
  if (count > 0)
    findings.warnings.push_back(with_commas(count) + " " + things +
                                " have no group; they count in the pooled rates only");
}

/// Groups of listed trials, at each of the points that `findings` already has.
inline void add_trial_groups(Findings& findings, const std::vector<TrialGroups>& points) {
  ReportSection section{"Groups"};
  ReportTable disparities = disparity_table();
  for (std::size_t k = 0; k < points.size(); ++k) {
    ReportTable table{"At " + point_name(findings, k),
                      {"group", "FPR (FAR)", "FNR (FRR)", "impostor pairs", "genuine pairs"}};
    Json& groups = point_entry(findings, k)["groups"] = Json::object();
    for (const auto& [name, fpr, fnr] : points[k].groups) {
      groups[name] = group_rates_json(fpr, fnr);
      table.rows.push_back(
          {name, rate_text(fpr.value), rate_text(fnr.value), with_commas(fpr.pairs), with_commas(fnr.pairs)});
    }
    section.tables.push_back(std::move(table));
    add_disparity(findings, k, points[k].disparity, disparities);
  }
  section.tables.push_back(std::move(disparities));
  findings.sections.push_back(std::move(section));
  add_ungrouped(findings, points.at(0).ungrouped_trials, "trials");
}

/// Each group on its own: its size, and its curve at its own thresholds.
inline ReportTable own_curve_table(Json& json, const Evaluation& evaluation) {
  ReportTable table{"Each group's own curve, at its own thresholds", {"group", "rows", "identities", "AUC", "EER"}};
  std::vector<double> targets;
  for (const EvaluatedPoint& point : evaluation.points) {
    if (!point.target_fpr) continue;
    targets.push_back(*point.target_fpr);
    table.header.push_back("TPR at " + detail::significant_text(targets.back(), 6));
  }
  json = Json::object();
  for (const auto& [name, rows, identities, curve] : evaluation.groups) {
    const auto auc = curve ? known_auc(*curve) : std::nullopt, eer = curve ? curve->eer() : std::nullopt;
    json[name] = {{"rows", rows},
                  {"identities", identities},
                  {"auc", json_number(auc)},
                  {"eer", json_number(eer)},
                  {"points", Json::array()}};
    table.rows.push_back(
        {name, with_commas(rows), with_commas(identities), auc ? fixed(*auc, 6) : kUndefined, rate_text(eer)});
    for (const double target : targets) {
      table.rows.back().push_back(curve ? rate_text(curve->at_fpr(target).tpr) : kUndefined);
      if (curve) json[name]["points"].emplace_back(point_json(curve->at_fpr(target), {}))["target_fpr"] = target;
    }
  }
  return table;
}

inline ReportTable within_group_table(Json& json, const Evaluation& evaluation, const EvaluatedPoint& point) {
  ReportTable table{.header = {"group", "FPR (FAR)", "FNR (FRR)", "FPR ratio", "FNR ratio"}};
  json = Json::object();
  for (std::size_t g = 0; g < point.groups.size(); ++g) {
    const auto& [fpr, fnr, fpr_ratio, fnr_ratio] = point.groups[g];
    const std::string& name = evaluation.groups[g].name;
    (json[name] = group_rates_json(fpr, fnr))
        .update({{"fpr_interval", json_interval(fpr.interval)},
                 {"fpr_ratio", estimate_json(fpr_ratio)},
                 {"fnr_interval", json_interval(fnr.interval)},
                 {"fnr_ratio", estimate_json(fnr_ratio)}});
    table.rows.push_back({name, estimate_text(fpr), estimate_text(fnr), ratio_text(fpr_ratio), ratio_text(fnr_ratio)});
  }
  return table;
}

inline ReportTable fpr_matrix_table(Json& json, const Evaluation& evaluation, const EvaluatedPoint& point) {
  ReportTable table{.header = {"FPR between"}};
  double largest = 0;
  for (const auto& row : point.fpr_matrix)
    for (const ErrorRate& rate : row) largest = std::max(largest, rate.value.value_or(0));
  json = Json::object();
  for (std::size_t g = 0; g < point.fpr_matrix.size(); ++g) {
    const std::string& name = evaluation.groups[g].name;
    table.header.push_back(name);
    table.rows.push_back({name});
    table.shades.push_back({0.0});
    for (std::size_t h = 0; h < point.fpr_matrix.size(); ++h) {
      const ErrorRate& rate = point.fpr_matrix[g][h];
      json[name][evaluation.groups[h].name] = {{"fpr", json_number(rate.value)},
                                               {"fpr_interval", json_interval(rate.interval)},
                                               {"false_accepts", rate.errors},
                                               {"impostor_pairs", rate.pairs}};
      table.rows.back().push_back(estimate_text(rate));
      table.shades.back().push_back(largest > 0 ? rate.value.value_or(0) / largest : 0);
    }
  }
  return table;
}

inline void add_groups(Findings& findings, const Evaluation& evaluation) {
  add_ungrouped(findings, evaluation.ungrouped_rows, "rows");
  if (evaluation.groups.empty()) return;
  ReportSection section{"Groups", {own_curve_table(findings.json["group_curves"], evaluation)}};
  ReportTable disparities = disparity_table();
  for (std::size_t k = 0; k < evaluation.points.size(); ++k) {
    const EvaluatedPoint& point = evaluation.points[k];
    section.tables.push_back(within_group_table(point_entry(findings, k)["groups"], evaluation, point));
    section.tables.back().caption = "At the shared threshold, for " + point_name(findings, k);
    ReportTable matrix = fpr_matrix_table(point_entry(findings, k)["fpr_matrix"], evaluation, point);
    if (evaluation.groups.size() <= kMostGroupsDrawn) section.tables.push_back(std::move(matrix));
    add_disparity(findings, k, point.disparity, disparities);
  }
  section.tables.push_back(std::move(disparities));
  const std::string& reference = evaluation.groups[evaluation.reference_group].name;
  findings.json.update({{"reference_group", reference}, {"confidence", evaluation.confidence}});
  section.notes.push_back("Brackets are " + percent_text(evaluation.confidence) +
                          " intervals. Ratios are to the group " + detail::excerpt(reference) +
                          ". An FDR of 1 and a GARBE of 0 are even.");
  if (evaluation.groups.size() > kMostGroupsDrawn)
    section.notes.emplace_back("With this many groups, the FPR between each two is given by --json alone.");
  findings.sections.push_back(std::move(section));
}

inline void add_group_plot(Findings& findings, const Evaluation& evaluation) {
  if (evaluation.groups.empty() || evaluation.groups.size() > kMostGroupsDrawn) return;
  Plot plot{"ROC within each group", findings.plot("roc").x, findings.plot("roc").y};
  for (const EvaluatedGroup& group : evaluation.groups)
    if (group.curve) plot.series.push_back(roc_series(*group.curve, group.name));
  findings.plots.emplace_back("groups", std::move(plot));
}

}  // namespace pairrank::cli
