#pragma once
// What is said of a score that was learned under a fairness constraint.

#include <iterator>
#include <string>
#include <utility>

#include <pairrank/fairness/fit_fair_score.hpp>
#include <pairrank/io/findings/detail/figures.hpp>
#include <pairrank/io/findings/findings.hpp>
#include <pairrank/io/models/fair_table_fit.hpp>

namespace pairrank {
namespace detail {

inline nlohmann::json trade_off_json(const TradeOff& point) {
  return {{"strength", point.strength},
          {"weight_decay", point.weight_decay},
          {"auc", point.auc},
          {"gap", json_number(point.gap)},
          {"gaps", point.gaps}};
}

inline void warn_of_fair_status(Findings& findings, FitStatus status, const TradeOff& reached, double max_gap) {
  if (status == FitStatus::constraint_unmet)
    findings.warnings.push_back("the constraint is not met: a gap of " + fixed_text(reached.gap) +
                                " is left and `max_gap` is " + general_text(max_gap) +
                                "; small groups need more rows, and others higher `strengths` or more `steps`");
  if (status == FitStatus::diverged) findings.warnings.emplace_back("training diverged; lower `learning_rate`");
  if (status == FitStatus::no_improvement)
    findings.warnings.emplace_back("no model ranks the held-out rows better than chance");
}

}  // namespace detail

/// Adds the notes on the table, and which coding of its numbers was chosen.
inline void add_table_coding(Findings& findings, const FairTableFit& fit) {
  add_warnings(findings, fit.notes);
  findings.json["ramps"] = fit.ramps;
  findings.json["codings"] = nlohmann::json::array();
  if (fit.codings.empty()) return;
  ReportTable table{.header = {"ramps", "held-out AUC", ""}};
  for (const auto [ramps, auc] : fit.codings) {
    findings.json["codings"].push_back({{"ramps", ramps}, {"auc", auc}});
    table.rows.push_back({count_text(ramps), detail::fixed_text(auc), ramps == fit.ramps ? "chosen" : ""});
  }
  findings.sections.push_back(
      {"The coding of numbers, with no constraint. More ramps must win clearly.", {std::move(table)}});
}

/// Adds the trade-off between the AUC and the gaps, and warns if the fit fell short. `options` are those of the fit.
template <class Model>
void add_fair_fit(Findings& findings, const FairFit<Model>& fit, const FairOptions& options) {
  using detail::fixed_text, detail::general_text;
  const Index held_out = std::ssize(fit.validation_rows);
  findings.json["status"] = to_string(fit.status);
  findings.json["validation_rows"] = held_out;
  findings.json["validation"] = detail::trade_off_json(fit.chosen);
  ReportTable table{.header = {"strength", "weight decay", "AUC", "largest gap", ""}};
  for (const TradeOff& point : fit.curve) {
    findings.json["curve"].push_back(detail::trade_off_json(point));
    table.rows.push_back({general_text(point.strength), general_text(point.weight_decay), fixed_text(point.auc),
                          fixed_text(point.gap), point.strength == fit.chosen.strength ? "chosen" : ""});
  }
  findings.sections.push_back({"On " + count_text(held_out) + " held-out rows", {std::move(table)}});
  if (fit.refitted) {
    findings.json["refitted"] = detail::trade_off_json(*fit.refitted);
    const std::string gap = fit.refitted->gap ? ", largest gap " + fixed_text(fit.refitted->gap) : "";
    findings.closing.push_back("Refitted and measured on all the rows: AUC " + fixed_text(fit.refitted->auc) + gap);
  }
  if (fit.chosen.gap)
    findings.closing.emplace_back("These rows steered the constraint, so expect larger gaps on new ones; audit those.");
  detail::warn_of_fair_status(findings, fit.status, fit.refitted.value_or(fit.chosen), options.max_gap);
}

}  // namespace pairrank
