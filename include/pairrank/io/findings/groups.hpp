#pragma once
// The error rates of groups of rows, at the threshold that they share.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/io/detail/input_file.hpp>
#include <pairrank/io/findings/detail/group_rates.hpp>
#include <pairrank/io/findings/detail/in_words.hpp>
#include <pairrank/io/findings/detail/sampling.hpp>
#include <pairrank/io/findings/findings.hpp>
#include <pairrank/io/roc_plots.hpp>
#include <pairrank/roc/evaluation.hpp>

namespace pairrank {
namespace detail {

/// With more groups, the matrix is too wide for a page and the curves run out of colours. The JSON still has both.
inline constexpr std::size_t kMostGroupsDrawn = 8;

/// Each group on its own: its size, and its curve at its own thresholds.
inline ReportTable own_curve_table(nlohmann::json& json, const Evaluation& evaluation,
                                   const std::vector<double>& targets) {
  ReportTable table{"Each group's own curve, at its own thresholds", {"group", "rows", "identities", "AUC", "EER"}};
  for (const double target : targets) table.header.push_back("TPR at " + target_text(target));
  for (const EvaluatedGroup& group : evaluation.groups) {
    const auto auc = group.curve ? known_auc(*group.curve) : std::nullopt;
    const auto eer = group.curve ? group.curve->eer() : std::nullopt;
    std::vector<std::string> cells{group.name, count_text(group.rows), count_text(group.identities), auc_text(auc),
                                   rate_text(eer)};
    nlohmann::json points = nlohmann::json::array();
    for (const double target : targets) {
      if (!group.curve) break;
      const OperatingPoint point = group.curve->at_fpr(target);
      cells.push_back(rate_text(point.tpr));
      points.push_back(point_json(point, {}));
      points.back()["target_fpr"] = target;
    }
    cells.resize(table.header.size(), kUndefinedText);
    table.rows.push_back(std::move(cells));
    json[group.name] = {{"rows", group.rows},
                        {"identities", group.identities},
                        {"auc", json_number(auc)},
                        {"eer", json_number(eer)},
                        {"points", std::move(points)}};
  }
  return table;
}

inline ReportTable within_group_table(nlohmann::json& json, const Evaluation& evaluation, const EvaluatedPoint& point) {
  ReportTable table{.header = {"group", "FPR (FAR)", "FNR (FRR)", "FPR ratio", "FNR ratio"}};
  json = nlohmann::json::object();
  for (std::size_t g = 0; g < point.groups.size(); ++g) {
    const GroupErrors& errors = point.groups[g];
    const std::string& name = evaluation.groups[g].name;
    json[name] = group_rates_json(errors.fpr, errors.fnr);
    json[name].update({{"fpr_interval", json_interval(errors.fpr.interval)},
                       {"fpr_ratio", estimate_json(errors.fpr_ratio)},
                       {"fnr_interval", json_interval(errors.fnr.interval)},
                       {"fnr_ratio", estimate_json(errors.fnr_ratio)}});
    table.rows.push_back({name, estimate_text(errors.fpr), estimate_text(errors.fnr),
                          estimate_text(errors.fpr_ratio, ratio_text), estimate_text(errors.fnr_ratio, ratio_text)});
  }
  return table;
}

inline ReportTable fpr_matrix_table(nlohmann::json& json, const Evaluation& evaluation, const EvaluatedPoint& point) {
  double largest = 0;
  for (const auto& row : point.fpr_matrix)
    for (const ErrorRate& rate : row) largest = std::max(largest, rate.value.value_or(0));
  ReportTable table{.header = {"FPR between"}};
  json = nlohmann::json::object();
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

inline void add_group_plot(Findings& findings, const Evaluation& evaluation) {
  const Plot* const roc = plot_named(findings, "roc");
  if (roc == nullptr) return;
  Plot plot{"ROC within each group" + sampling_remark(evaluation.curve), roc->x, roc->y};
  for (const EvaluatedGroup& group : evaluation.groups)
    if (group.curve) plot.series.push_back(roc_series(*group.curve, group.name));
  findings.plots.emplace_back("groups", std::move(plot));
}

/// Names the groups that fare worst at the strictest point that has any false accept.
inline void add_worst_groups_in_words(Findings& findings, const Evaluation& evaluation) {
  const auto strictness = [](const EvaluatedPoint& point) {
    return std::pair(point.fpr.errors == 0, point.fpr.errors);
  };
  const EvaluatedPoint& point = *std::ranges::min_element(evaluation.points, {}, strictness);
  if (!point.threshold) return;
  const auto add = [&](ErrorRate GroupErrors::* rate, const char* errors, std::string (*in_words)(double)) {
    const auto rate_of = [&](const GroupErrors& group) { return (group.*rate).value.value_or(0); };
    const auto worst = std::ranges::max_element(point.groups, {}, rate_of);
    if (rate_of(*worst) == 0) return;
    const std::string& name = evaluation.groups[worst - point.groups.begin()].name;
    findings.in_brief.push_back(concatenate("At ", score_text(point.threshold), ", the group ", excerpt(name),
                                            " has the highest rate of ", errors, ": ", in_words(rate_of(*worst)), "."));
  };
  add(&GroupErrors::fpr, "false accepts", false_accepts_in_words);
  add(&GroupErrors::fnr, "false rejects", false_rejects_in_words);
}

}  // namespace detail

/// Adds each group's own curve, its rates at the shared thresholds, and the FPR between groups. Call `add_curve` first.
/// After `add_curve_plots`, it also adds the plot "groups".
inline void add_groups(Findings& findings, const Evaluation& evaluation) {
  detail::add_ungrouped(findings, evaluation.ungrouped_rows, "rows");
  if (evaluation.groups.empty()) return;
  const bool few = evaluation.groups.size() <= detail::kMostGroupsDrawn;
  ReportSection section{"Groups"};
  section.tables.push_back(detail::own_curve_table(findings.json["group_curves"], evaluation, findings.points.rates));
  ReportTable disparities = detail::disparity_table();
  for (std::size_t k = 0; k < evaluation.points.size(); ++k) {
    const EvaluatedPoint& point = evaluation.points[k];
    nlohmann::json& entry = detail::point_entry(findings, k);
    ReportTable within = detail::within_group_table(entry["groups"], evaluation, point);
    within.caption = "At the shared threshold, for " + detail::point_name(findings, k);
    section.tables.push_back(std::move(within));
    ReportTable matrix = detail::fpr_matrix_table(entry["fpr_matrix"], evaluation, point);
    if (few) section.tables.push_back(std::move(matrix));
    detail::add_disparity(findings, k, point.disparity, disparities);
  }
  section.tables.push_back(std::move(disparities));

  const std::string& reference = evaluation.groups[evaluation.reference_group].name;
  findings.json["reference_group"] = reference;
  findings.json["confidence"] = evaluation.confidence;
  section.notes.push_back("Brackets are " + detail::percent_text(evaluation.confidence) +
                          " intervals. Ratios are to the group " + detail::excerpt(reference) +
                          ". An FDR of 1 and a GARBE of 0 are even.");
  if (!few)
    section.notes.push_back("With this many groups, the FPR between each two is given by " +
                            findings.option_name("json") + " alone.");
  findings.sections.push_back(std::move(section));
  detail::add_worst_groups_in_words(findings, evaluation);
  if (few) detail::add_group_plot(findings, evaluation);
}

}  // namespace pairrank
