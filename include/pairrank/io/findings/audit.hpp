#pragma once
// What is said of an audit of scores.

#include <array>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/fairness/audit.hpp>
#include <pairrank/io/findings/detail/figures.hpp>
#include <pairrank/io/findings/findings.hpp>

namespace pairrank {
namespace detail {

inline nlohmann::json audit_figure_json(const AuditFigure& figure) {
  nlohmann::json json = estimate_json(figure);
  json["standard_error"] = json_number(figure.standard_error);
  return json;
}

inline std::string gap_text(std::optional<double> gap) {
  if (!gap) return kUndefinedText;
  return (*gap < 0 ? "-" : "+") + fixed_text(std::abs(*gap));
}

/// Adds a row for a gap, and gives its JSON.
inline nlohmann::json add_audit_gap(ReportTable& table, const std::string& name, const AuditFigure& gap) {
  table.rows.push_back({name, gap_text(gap.value), interval_text(gap.interval, gap_text)});
  return audit_figure_json(gap);
}

inline std::string interval_heading(const AuditOptions& options) {
  return percent_text(options.confidence) + " interval";
}

/// `side` is "negatives" or "positives".
inline void warn_of_small_group(Findings& findings, const std::string& group, Index rows, const char* side) {
  constexpr Index kFewRows = 30;  // a bootstrap of fewer gives intervals that are too narrow
  if (rows == 0) {
    findings.warnings.push_back(
        concatenate("the group '", group, "' has no ", side, ", so the figures that need them are undefined"));
  } else if (rows < kFewRows) {
    findings.warnings.push_back(
        concatenate("the group '", group, "' has only ", rows, " ", side, ", too few for reliable intervals"));
  }
}

inline void add_audit_ranking(Findings& findings, const FairnessAudit& audit, const AuditOptions& options) {
  ReportTable table{.header = {"group", "negatives", "positives", "AUC", interval_heading(options)}};
  for (const GroupAudit& group : audit.groups) {
    findings.json["groups"][group.name] = {
        {"negatives", group.negatives}, {"positives", group.positives}, {"auc", audit_figure_json(group.auc)}};
    table.rows.push_back({group.name, count_text(group.negatives), count_text(group.positives),
                          rate_text(group.auc.value), interval_text(group.auc.interval)});
    warn_of_small_group(findings, group.name, group.negatives, "negatives");
    warn_of_small_group(findings, group.name, group.positives, "positives");
  }
  findings.json["auc"] = audit_figure_json(audit.auc);
  table.rows.push_back({"all rows", "", "", rate_text(audit.auc.value), interval_text(audit.auc.interval)});
  findings.sections.push_back({"Ranking", {std::move(table)}});
  if (audit.auc.value.value_or(1) < 0.5)
    findings.warnings.emplace_back("the AUC is under 0.5, so positives score lower; check `positive` and `score`");
}

/// `rate` is "FPR " or "TPR ".
inline nlohmann::json add_audit_side(ReportTable& table, const std::string& rate, const SideAudit& side,
                                     const std::vector<double>& levels, Interval range) {
  nlohmann::json gaps = nlohmann::json::array();
  for (std::size_t k = 0; k < levels.size(); ++k) {
    gaps.push_back(add_audit_gap(table, rate + general_text(levels[k]), side.gaps.at(k)));
    gaps.back()["level"] = levels[k];
  }
  const std::string largest = general_text(range.low) + " to " + general_text(range.high) + ", the largest in size";
  return {{"gaps", std::move(gaps)}, {"sup", add_audit_gap(table, rate + largest, side.sup)}};
}

/// Adds the pair's JSON, and gives its section.
inline ReportSection add_audit_pair(Findings& findings, const FairnessAudit& audit, const PairAudit& pair,
                                    const AuditOptions& options) {
  constexpr std::array kMeanings{"AUC within the group",
                                 "its positives over all negatives",
                                 "all positives over its negatives",
                                 "its positives over all positives",
                                 "the other's positives over its negatives",
                                 "its positives over the first group",
                                 "share of its pairs misranked"};
  const std::string& first = audit.groups[pair.groups.first].name;
  const std::string& second = audit.groups[pair.groups.second].name;
  nlohmann::json json{{"first", first}, {"second", second}};

  ReportTable areas{"AUC gaps: the figure of " + first + ", less that of " + second,
                    {"", "gap", interval_heading(options)}};
  for (std::size_t k = 0; k < kAucParities.size(); ++k) {
    const std::string name(to_string(kAucParities[k]));
    json["auc_gaps"][name] = add_audit_gap(areas, name + ": " + kMeanings.at(k), pair.parities[k]);
  }
  for (std::size_t k = 0; k < pair.elementary.size(); ++k)
    json["elementary"].push_back(add_audit_gap(areas, concatenate("C", k + 1), pair.elementary[k]));
  if (options.gamma) json["auc_gaps"]["gamma"] = add_audit_gap(areas, "gamma", pair.gamma);

  ReportTable rates{"ROC gaps: the rate of " + second + ", less that of " + first + ", at one threshold",
                    {"where the rate of " + first + " is", "gap", interval_heading(options)}};
  json["negatives"] = add_audit_side(rates, "FPR ", pair.negatives, options.levels.negatives, options.range);
  json["positives"] = add_audit_side(rates, "TPR ", pair.positives, options.levels.positives, options.range);
  findings.json["pairs"].push_back(std::move(json));
  return {first + " and " + second, {std::move(areas), std::move(rates)}};
}

/// For each group, the largest of its ROC gaps to any other, in place of a section for each two.
inline ReportSection largest_gaps_section(const FairnessAudit& audit) {
  struct Largest {
    const AuditFigure* gap = nullptr;
    Index other = 0;
  };
  const auto cells_for = [&](Index group, SideAudit PairAudit::* side) -> std::array<std::string, 2> {
    Largest largest;
    for (const PairAudit& pair : audit.pairs) {
      const AuditFigure& gap = (pair.*side).sup;
      const bool is_in_pair = pair.groups.first == group || pair.groups.second == group;
      if (!is_in_pair || !gap.value) continue;
      if (largest.gap != nullptr && std::abs(*gap.value) <= std::abs(*largest.gap->value)) continue;
      largest = {&gap, pair.groups.first == group ? pair.groups.second : pair.groups.first};
    }
    if (largest.gap == nullptr) return {kUndefinedText, kUndefinedText};
    return {fixed_text(std::abs(*largest.gap->value)), audit.groups[largest.other].name};
  };
  ReportTable table{.header = {"group", "in FPR", "from", "in TPR", "from"}};
  for (Index group = 0; group < std::ssize(audit.groups); ++group) {
    const auto [fpr_gap, fpr_other] = cells_for(group, &PairAudit::negatives);
    const auto [tpr_gap, tpr_other] = cells_for(group, &PairAudit::positives);
    table.rows.push_back({audit.groups[group].name, fpr_gap, fpr_other, tpr_gap, tpr_other});
  }
  return {"Each group's largest gap from another, at one threshold", {std::move(table)}};
}

inline Plot gap_plot(const GroupedScores& scores, const std::vector<std::string>& names, ClassSide side) {
  constexpr int kSteps = 200;  // finer than the plot can show
  const std::string rate = side == ClassSide::negatives ? "FPR" : "TPR";
  Plot plot{"Gap in " + rate + " at one threshold",
            {.label = rate + " of " + names.at(0), .low = 0, .high = 1},
            {.label = rate + " less that of " + names.at(0)}};
  for (Index group = 1; group < scores.groups(); ++group) {
    PlotSeries series{.name = names.at(group)};
    for (int step = 1; step < kSteps; ++step) {
      const double level = double(step) / kSteps;
      series.x.push_back(level);
      series.y.push_back(scores.roc_gap(side, level, {0, group}).value_or(NAN));
    }
    plot.series.push_back(std::move(series));
  }
  plot.series.push_back({.x = {0, 1}, .y = {0, 0}, .style = SeriesStyle::dashed});
  return plot;
}

}  // namespace detail

/// Adds each group's AUC and the gaps between each two groups, or a summary for many. `options` are those that made the
/// audit.
inline void add_audit(Findings& findings, const FairnessAudit& audit, const AuditOptions& options) {
  findings.json["confidence"] = options.confidence;
  findings.json["pairs"] = nlohmann::json::array();
  detail::add_audit_ranking(findings, audit, options);
  constexpr std::size_t kMostGroupsInFull = 8;  // their 28 pairs already take a thousand lines
  const bool in_full = audit.groups.size() <= kMostGroupsInFull;
  for (const PairAudit& pair : audit.pairs) {
    ReportSection section = detail::add_audit_pair(findings, audit, pair, options);
    if (in_full) findings.sections.push_back(std::move(section));
  }
  if (in_full) return;
  ReportSection summary = detail::largest_gaps_section(audit);
  summary.notes.push_back("The largest of many gaps overstates. Every gap is given with its interval by " +
                          findings.option_name("json") + ".");
  findings.sections.push_back(std::move(summary));
}

/// Adds the plots "fpr_gap" and "tpr_gap", of each group against the first. `names` are those of the groups.
inline void add_gap_plots(Findings& findings, const GroupedScores& scores, const std::vector<std::string>& names) {
  findings.plots.emplace_back("fpr_gap", detail::gap_plot(scores, names, ClassSide::negatives));
  findings.plots.emplace_back("tpr_gap", detail::gap_plot(scores, names, ClassSide::positives));
}

}  // namespace pairrank
