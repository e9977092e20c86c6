// The error rates of groups, of rows or of listed trials, at the thresholds that they share.

#include <algorithm>
#include <cstddef>
#include <utility>

#include "app/engine/curves.hpp"
#include "app/render/parts.hpp"
#include "app/render/points.hpp"

namespace pairrank::app {
namespace {

/// One set of figures, for a reader and for a program.
struct Shown {
  ReportTable table;
  Json json = Json::object();
};

Json group_rates_json(const ErrorRate& fpr, const ErrorRate& fnr) {
  return {{"fpr", json_number(fpr.value)}, {"false_accepts", fpr.errors}, {"impostor_pairs", fpr.pairs},
          {"fnr", json_number(fnr.value)}, {"false_rejects", fnr.errors}, {"genuine_pairs", fnr.pairs}};
}

Json disparity_json(const Disparity& disparity) {
  return {{"fpr_ratio", json_number(disparity.fpr.ratio)},
          {"fpr_gap", json_number(disparity.fpr.gap)},
          {"fnr_ratio", json_number(disparity.fnr.ratio)},
          {"fnr_gap", json_number(disparity.fnr.gap)},
          {"fdr", json_number(disparity.fdr)},
          {"garbe", json_number(disparity.garbe)},
          {"inequity_rate", json_number(disparity.inequity_rate)}};
}

/// Each of `measured` has the `disparity` of one point.
ReportTable disparity_table(const auto& measured, const ReportedPoints& points) {
  ReportTable table{"Disparity", {"point", "FPR max/min", "FNR max/min", "FPR gap", "FNR gap", "FDR", "GARBE"}};
  for (std::size_t k = 0; k < measured.size(); ++k) {
    const Disparity& disparity = measured[k].disparity;
    table.rows.push_back({point_name(points, k), ratio_text(disparity.fpr.ratio), ratio_text(disparity.fnr.ratio),
                          rate_text(disparity.fpr.gap), rate_text(disparity.fnr.gap), rate_text(disparity.fdr),
                          rate_text(disparity.garbe)});
  }
  return table;
}

Shown own_curves(const Evaluation& evaluation, const std::vector<double>& targets) {
  Shown shown{{"Each group's own curve, at its own thresholds", {"group", "rows", "identities", "AUC", "EER"}}};
  for (const double target : targets) shown.table.header.push_back("TPR at " + target_text(target));
  for (const EvaluatedGroup& group : evaluation.groups) {
    const auto auc = group.curve ? known_auc(*group.curve) : std::nullopt;
    const auto eer = group.curve ? known_eer(*group.curve) : std::nullopt;
    const bool is_estimate = group.curve && group.curve->sampled_body();
    std::vector<std::string> cells{group.name, count_text(group.rows), count_text(group.identities),
                                   marked(auc_text(auc), is_estimate), marked(rate_text(eer), is_estimate)};
    Json points = Json::array();
    for (const double target : targets) {
      if (!group.curve) break;
      const OperatingPoint point = group.curve->at_fpr(target);
      cells.push_back(marked(rate_text(point.tpr), point.is_estimate));
      points.push_back(point_json(point, {}));
      points.back()["target_fpr"] = target;
    }
    cells.resize(shown.table.header.size(), kUndefinedText);
    shown.table.rows.push_back(std::move(cells));
    shown.json[group.name] = {{"rows", group.rows},
                              {"identities", group.identities},
                              {"auc", json_number(auc)},
                              {"eer", json_number(eer)},
                              {"points", std::move(points)}};
  }
  return shown;
}

Shown rates_within_groups(const Evaluation& evaluation, const EvaluatedPoint& point, const std::string& where) {
  Shown shown{{"At the shared threshold, for " + where, {"group", "FPR (FAR)", "FNR (FRR)", "FPR ratio", "FNR ratio"}}};
  for (std::size_t g = 0; g < point.groups.size(); ++g) {
    const GroupErrors& errors = point.groups[g];
    const std::string& name = evaluation.groups[g].name;
    shown.json[name] = group_rates_json(errors.fpr, errors.fnr);
    shown.json[name].update({{"fpr_interval", json_interval(errors.fpr.interval)},
                             {"fpr_ratio", estimate_json(errors.fpr_ratio)},
                             {"fnr_interval", json_interval(errors.fnr.interval)},
                             {"fnr_ratio", estimate_json(errors.fnr_ratio)}});
    shown.table.rows.push_back({name, estimate_text(errors.fpr), estimate_text(errors.fnr),
                                estimate_text(errors.fpr_ratio, ratio_text),
                                estimate_text(errors.fnr_ratio, ratio_text)});
  }
  return shown;
}

Shown fprs_between_groups(const Evaluation& evaluation, const EvaluatedPoint& point) {
  double largest = 0;
  for (const auto& row : point.fpr_matrix)
    for (const ErrorRate& rate : row) largest = std::max(largest, rate.value.value_or(0));
  Shown shown{{.header = {"FPR between"}}};
  ReportTable& table = shown.table;
  for (std::size_t g = 0; g < point.fpr_matrix.size(); ++g) {
    const std::string& name = evaluation.groups[g].name;
    table.header.push_back(name);
    table.rows.push_back({name});
    table.shades.push_back({0.0});
    for (std::size_t h = 0; h < point.fpr_matrix.size(); ++h) {
      const ErrorRate& rate = point.fpr_matrix[g][h];
      shown.json[name][evaluation.groups[h].name] = {{"fpr", json_number(rate.value)},
                                                     {"fpr_interval", json_interval(rate.interval)},
                                                     {"false_accepts", rate.errors},
                                                     {"impostor_pairs", rate.pairs}};
      table.rows.back().push_back(estimate_text(rate));
      table.shades.back().push_back(largest > 0 ? rate.value.value_or(0) / largest : 0);
    }
  }
  return shown;
}

/// That of the gate, or else the strictest that has any false accept. Null if there is no threshold.
const EvaluatedPoint* leading_point(const Evaluated& evaluated) {
  if (const auto& gate = evaluated.judgement) return gate->point ? &*gate->point : nullptr;
  const auto strictness = [](const EvaluatedPoint& point) {
    return std::pair(point.fpr.errors == 0, point.fpr.errors);
  };
  const EvaluatedPoint& point = *std::ranges::min_element(evaluated.own.points, {}, strictness);
  return point.threshold ? &point : nullptr;
}

std::vector<std::string> worst_groups_in_words(const Evaluation& evaluation, const EvaluatedPoint& point,
                                               const ReportedPoints& points) {
  std::vector<std::string> sentences;
  const auto say = [&](ErrorRate GroupErrors::* rate, const char* errors, std::string (*words)(double)) {
    const auto rate_of = [&](const GroupErrors& group) { return (group.*rate).value.value_or(0); };
    const auto worst = std::ranges::max_element(point.groups, {}, rate_of);
    if (rate_of(*worst) == 0) return;
    const std::string& name = evaluation.groups[worst - point.groups.begin()].name;
    sentences.push_back(concatenate("At ", score_text(points.shown(point.threshold)), ", the group ", excerpt(name),
                                    " has the highest rate of ", errors, ": ", words(rate_of(*worst)), "."));
  };
  say(&GroupErrors::fpr, "false accepts", false_accepts_in_words);
  say(&GroupErrors::fnr, "false rejects", false_rejects_in_words);
  return sentences;
}

}  // namespace

Part groups_part(const Measurement& result, const RenderOptions& options) {
  if (!result.evaluated || !result.evaluated->grouped) return {};
  const Evaluation& evaluation = result.evaluated->own;
  Part part{.json = {{"ungrouped_rows", evaluation.ungrouped_rows}}};
  if (evaluation.groups.empty()) return part;

  const bool few = evaluation.groups.size() <= kMostGroupsDrawn;
  const Shown curves = own_curves(evaluation, result.points.rates);
  ReportSection& section = part.section = {"Groups", {curves.table}};
  for (std::size_t k = 0; k < evaluation.points.size(); ++k) {
    const EvaluatedPoint& point = evaluation.points[k];
    const Shown within = rates_within_groups(evaluation, point, point_name(result.points, k));
    const Shown between = fprs_between_groups(evaluation, point);
    section.tables.push_back(within.table);
    if (few) section.tables.push_back(between.table);
    part.at_points.push_back(
        {{"groups", within.json}, {"fpr_matrix", between.json}, {"disparity", disparity_json(point.disparity)}});
  }
  section.tables.push_back(disparity_table(evaluation.points, result.points));

  const std::string& reference = evaluation.groups[evaluation.reference_group].name;
  part.json.update(
      {{"group_curves", curves.json}, {"reference_group", reference}, {"confidence", evaluation.confidence}});
  section.notes.push_back("Brackets are " + percent_text(evaluation.confidence) +
                          " intervals. Ratios are to the group " + excerpt(reference) +
                          ". An FDR of 1 and a GARBE of 0 are even.");
  if (!few)
    section.notes.push_back("With this many groups, the FPR between each two is given by " + options.name("json") +
                            " alone.");
  if (const EvaluatedPoint* const point = leading_point(*result.evaluated))
    part.in_brief = worst_groups_in_words(evaluation, *point, result.points);
  return part;
}

Part trial_groups_part(const Measurement& result) {
  const std::vector<TrialGroups>& measured = result.trial_groups;
  if (measured.empty()) return {};
  Part part{{"Groups"}, {{"ungrouped_trials", measured[0].ungrouped_trials}}};
  for (std::size_t k = 0; k < measured.size(); ++k) {
    ReportTable table{"At " + point_name(result.points, k),
                      {"group", "FPR (FAR)", "FNR (FRR)", "impostor pairs", "genuine pairs"}};
    Json groups = Json::object();
    for (const auto& [name, fpr, fnr] : measured[k].groups) {
      groups[name] = group_rates_json(fpr, fnr);
      table.rows.push_back(
          {name, rate_text(fpr.value), rate_text(fnr.value), count_text(fpr.pairs), count_text(fnr.pairs)});
    }
    part.section.tables.push_back(std::move(table));
    part.at_points.push_back({{"groups", groups}, {"disparity", disparity_json(measured[k].disparity)}});
  }
  part.section.tables.push_back(disparity_table(measured, result.points));
  return part;
}

}  // namespace pairrank::app
