#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <utility>

#include "app/append.hpp"
#include "app/audit.hpp"
#include "app/render/inputs.hpp"

namespace pairrank::app {
namespace {

Json audit_figure_json(const AuditFigure& figure) {
  Json json = estimate_json(figure);
  json["standard_error"] = json_number(figure.standard_error);
  return json;
}

Json side_json(const SideAudit& side, const std::vector<double>& levels) {
  Json gaps = Json::array();
  for (std::size_t k = 0; k < levels.size(); ++k) {
    gaps.push_back(audit_figure_json(side.gaps.at(k)));
    gaps.back()["level"] = levels[k];
  }
  return {{"gaps", gaps}, {"sup", audit_figure_json(side.sup)}};
}

Json group_pair_json(const AuditResult& result, const PairAudit& pair) {
  Json json{{"first", result.audit.groups[pair.groups.first].name},
            {"second", result.audit.groups[pair.groups.second].name},
            {"negatives", side_json(pair.negatives, result.options.levels.negatives)},
            {"positives", side_json(pair.positives, result.options.levels.positives)}};
  for (std::size_t k = 0; k < kAucParities.size(); ++k)
    json["auc_gaps"][std::string(to_string(kAucParities[k]))] = audit_figure_json(pair.parities[k]);
  for (const AuditFigure& gap : pair.elementary) json["elementary"].push_back(audit_figure_json(gap));
  if (result.options.gamma) json["auc_gaps"]["gamma"] = audit_figure_json(pair.gamma);
  return json;
}

Json threshold_audit_json(const AuditResult& result, const ThresholdAudit& point) {
  Json json{{"threshold", json_number(point.threshold)}};
  for (std::size_t k = 0; k < point.groups.size(); ++k) {
    const PassRates& rates = point.groups[k];
    json["groups"][result.audit.groups[k].name] = {{"fpr", estimate_json(rates.fpr)},
                                                   {"tpr", estimate_json(rates.tpr)},
                                                   {"selected", estimate_json(rates.selected)}};
  }
  return json;
}

Json audit_json(const AuditResult& result) {
  Json json{
      {"rows", result.rows}, {"confidence", result.options.confidence}, {"auc", audit_figure_json(result.audit.auc)}};
  for (const GroupAudit& group : result.audit.groups)
    json["groups"][group.name] = {
        {"negatives", group.negatives}, {"positives", group.positives}, {"auc", audit_figure_json(group.auc)}};
  for (const PairAudit& pair : result.audit.pairs) json["pairs"].push_back(group_pair_json(result, pair));
  for (const ThresholdAudit& point : result.at_thresholds)
    json["thresholds"].push_back(threshold_audit_json(result, point));
  json.update(inputs_json(result.inputs));
  return json;
}

std::string signed_gap_text(std::optional<double> gap) {
  if (!gap) return kUndefinedText;
  return (*gap < 0 ? "-" : "+") + fixed_text(std::abs(*gap));
}

std::vector<std::string> gap_row(const std::string& name, const AuditFigure& gap) {
  return {name, signed_gap_text(gap.value), interval_text(gap.interval, signed_gap_text)};
}

std::string audit_interval_heading(const AuditResult& result) {
  return percent_text(result.options.confidence) + " interval";
}

ReportSection group_aucs_section(const AuditResult& result) {
  const FairnessAudit& audit = result.audit;
  ReportTable table{.header = {"group", "negatives", "positives", "AUC", audit_interval_heading(result)}};
  for (const GroupAudit& group : audit.groups)
    table.rows.push_back({group.name, count_text(group.negatives), count_text(group.positives),
                          rate_text(group.auc.value), interval_text(group.auc.interval)});
  table.rows.push_back({"all rows", "", "", rate_text(audit.auc.value), interval_text(audit.auc.interval)});
  return {"Ranking", {table}};
}

ReportSection pass_rates_section(const AuditResult& result, const ThresholdAudit& point) {
  ReportTable table{.header = {"group", "FPR", "TPR", "share that passes"}};
  for (std::size_t k = 0; k < point.groups.size(); ++k) {
    const PassRates& rates = point.groups[k];
    table.rows.push_back({result.audit.groups[k].name, estimate_text(rates.fpr), estimate_text(rates.tpr),
                          estimate_text(rates.selected)});
  }
  return {"At the threshold " + score_text(point.threshold) + ", with " + audit_interval_heading(result) + "s",
          {table}};
}

/// From the lowest group's rate to the highest's. Some group has each class, so some has the rate.
std::string rate_span_text(const AuditResult& result, const ThresholdAudit& point, IntervalEstimate PassRates::* rate) {
  std::vector<std::pair<double, std::string>> rates;
  for (std::size_t k = 0; k < point.groups.size(); ++k)
    if (const auto value = (point.groups[k].*rate).value) rates.emplace_back(*value, result.audit.groups[k].name);
  const auto [lowest, highest] = std::ranges::minmax(rates);
  return "from " + rate_text(lowest.first) + " (" + lowest.second + ") to " + rate_text(highest.first) + " (" +
         highest.second + ")";
}

/// Names the gap whose interval is furthest from 0, since a small group's may be larger by chance alone.
std::string audit_conclusion(const AuditResult& result) {
  const AuditFigure* clearest = nullptr;
  std::string rates;
  const auto evidence = [](const AuditFigure& gap) {
    return std::pair(gap.interval ? gap.interval->low : 0, *gap.value);
  };
  for (const PairAudit& pair : result.audit.pairs)
    for (const auto& [gap, rate] : {std::pair(&pair.negatives.sup, "FPRs"), std::pair(&pair.positives.sup, "TPRs")}) {
      if (!gap->value || (clearest != nullptr && evidence(*gap) <= evidence(*clearest))) continue;
      clearest = gap;
      rates = concatenate("the ", rate, " of ", result.audit.groups[pair.groups.first].name, " and ",
                          result.audit.groups[pair.groups.second].name);
    }
  if (clearest == nullptr) return "No two groups have a class in common, so their rates cannot be compared.";
  const std::string gap = "one threshold can set " + rates + " " + fixed_text(clearest->value) + " apart";
  if (!clearest->interval) return "On these rows, " + gap + ".";
  const std::string limits =
      " (" + audit_interval_heading(result) + " " + interval_text(clearest->interval, difference_text) + ").";
  if (clearest->interval->low <= 0) return "No gap between the groups is beyond chance, though " + gap + limits;
  if (result.audit.pairs.size() == 1) return "The groups are treated differently: " + gap + limits;
  return concatenate("The clearest of ", 2 * result.audit.pairs.size(), " gaps between groups: ", gap, limits);
}

/// `rate` is "FPR " or "TPR ".
std::vector<std::vector<std::string>> side_rows(const std::string& rate, const SideAudit& side,
                                                const std::vector<double>& levels, Interval range) {
  std::vector<std::vector<std::string>> rows;
  rows.reserve(levels.size() + 1);
  for (std::size_t k = 0; k < levels.size(); ++k)
    rows.push_back(gap_row(rate + general_text(levels[k]), side.gaps.at(k)));
  const std::string largest = general_text(range.low) + " to " + general_text(range.high) + ", the largest in size";
  rows.push_back(gap_row(rate + largest, side.sup));
  return rows;
}

ReportSection group_pair_section(const AuditResult& result, const PairAudit& pair) {
  constexpr std::array kMeanings{"AUC within the group",
                                 "its positives over all negatives",
                                 "all positives over its negatives",
                                 "its positives over all positives",
                                 "the other's positives over its negatives",
                                 "its positives over the first group",
                                 "share of its pairs misranked"};
  const AuditOptions& options = result.options;
  const std::string& first = result.audit.groups[pair.groups.first].name;
  const std::string& second = result.audit.groups[pair.groups.second].name;

  ReportTable areas{"AUC gaps: the figure of " + first + ", less that of " + second,
                    {"", "gap", audit_interval_heading(result)}};
  for (std::size_t k = 0; k < kAucParities.size(); ++k)
    areas.rows.push_back(gap_row(concatenate(to_string(kAucParities[k]), ": ", kMeanings.at(k)), pair.parities[k]));
  for (std::size_t k = 0; k < pair.elementary.size(); ++k)
    areas.rows.push_back(gap_row(concatenate("C", k + 1), pair.elementary[k]));
  if (options.gamma) areas.rows.push_back(gap_row("gamma", pair.gamma));

  ReportTable rates{"ROC gaps: the rate of " + second + ", less that of " + first + ", at one threshold",
                    {"where the rate of " + first + " is", "gap", audit_interval_heading(result)},
                    side_rows("FPR ", pair.negatives, options.levels.negatives, options.range)};
  append(rates.rows, side_rows("TPR ", pair.positives, options.levels.positives, options.range));
  return {first + " and " + second, {areas, rates}};
}

/// The size of a group's largest ROC gap on one side, and the group that it is from.
std::vector<std::string> largest_gap_cells(const FairnessAudit& audit, Index group, SideAudit PairAudit::* side) {
  std::optional<double> largest;
  std::string other = kUndefinedText;
  for (const PairAudit& pair : audit.pairs) {
    const std::optional<double> gap = (pair.*side).sup.value;
    const bool is_in_pair = pair.groups.first == group || pair.groups.second == group;
    if (!is_in_pair || !gap || std::abs(*gap) <= largest.value_or(-1)) continue;
    largest = std::abs(*gap);
    other = audit.groups[pair.groups.first == group ? pair.groups.second : pair.groups.first].name;
  }
  return {fixed_text(largest), other};
}

/// In place of a section for each two groups.
ReportSection largest_gaps_section(const FairnessAudit& audit, const RenderOptions& options) {
  ReportTable table{.header = {"group", "in FPR", "from", "in TPR", "from"}};
  for (Index group = 0; group < std::ssize(audit.groups); ++group) {
    table.rows.push_back({audit.groups[group].name});
    append(table.rows.back(), largest_gap_cells(audit, group, &PairAudit::negatives));
    append(table.rows.back(), largest_gap_cells(audit, group, &PairAudit::positives));
  }
  return {
      "Each group's largest gap from another, at one threshold",
      {table},
      {"The largest of many gaps overstates. Every gap is given with its interval by " + options.name("json") + "."}};
}

Plot gap_plot(const AuditResult& result, const std::string& rate, std::vector<double> GapCurve::* gaps) {
  const std::vector<GroupAudit>& groups = result.audit.groups;
  Plot plot{"Gap in " + rate + " at one threshold",
            {.label = rate + " of " + groups[0].name, .low = 0, .high = 1},
            {.label = rate + " less that of " + groups[0].name}};
  for (std::size_t k = 0; k < result.curves.size(); ++k)
    plot.series.push_back({.name = groups[k + 1].name, .x = result.curves[k].levels, .y = result.curves[k].*gaps});
  plot.series.push_back({.x = {0, 1}, .y = {0, 0}, .style = SeriesStyle::dashed});
  return plot;
}

}  // namespace

Document render(const AuditResult& result, const RenderOptions& options) {
  constexpr std::size_t kMostGroupsInFull = 8;  // their 28 pairs already take a thousand lines
  const std::string rows = count_text(result.rows) + " rows, by ";
  Document document{
      .title = result.path.empty() ? "The scores of " + rows + "group" : result.path + ": " + rows + result.group,
      .inputs = input_sentences(result.inputs),
      .warnings = result.warnings,
      .json = audit_json(result)};
  for (const ThresholdAudit& point : result.at_thresholds) {
    document.opening.push_back("At the threshold " + score_text(point.threshold) + ", the FPR goes " +
                               rate_span_text(result, point, &PassRates::fpr) + ", and the TPR " +
                               rate_span_text(result, point, &PassRates::tpr) + ".");
    document.sections.push_back(pass_rates_section(result, point));
  }
  document.opening.push_back(audit_conclusion(result));
  document.sections.push_back(group_aucs_section(result));
  if (result.audit.groups.size() > kMostGroupsInFull) {
    document.sections.push_back(largest_gaps_section(result.audit, options));
  } else {
    for (const PairAudit& pair : result.audit.pairs) document.sections.push_back(group_pair_section(result, pair));
  }
  if (options.plots && !result.curves.empty())
    document.plots = {{"fpr_gap", gap_plot(result, "FPR", &GapCurve::negatives)},
                      {"tpr_gap", gap_plot(result, "TPR", &GapCurve::positives)}};
  return document;
}

}  // namespace pairrank::app
