#pragma once
// The intervals of an evaluation. Call `add_curve` first, with the same points, and `add_curve_plots` for any plots.

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/io/findings/detail/in_words.hpp>
#include <pairrank/io/findings/detail/points.hpp>
#include <pairrank/io/findings/findings.hpp>
#include <pairrank/roc/costs.hpp>
#include <pairrank/roc/evaluation.hpp>

namespace pairrank {
namespace detail {

inline void shade_band(Findings& findings, const Evaluation& evaluation) {
  Plot* const roc = plot_named(findings, "roc");
  Plot* const det = plot_named(findings, "det");
  if (evaluation.band.empty() || roc == nullptr || det == nullptr) return;
  PlotSeries accepts{.name = percent_text(evaluation.confidence) + " interval at each FPR", .colour = 0};
  PlotSeries rejects = accepts;
  for (const BandPoint& point : evaluation.band) {
    accepts.x.push_back(point.fpr);
    accepts.low.push_back(point.tpr_interval.low);
    accepts.high.push_back(point.tpr_interval.high);
    rejects.x.push_back(point.fpr);
    rejects.low.push_back(1 - point.tpr_interval.high);
    rejects.high.push_back(1 - point.tpr_interval.low);
  }
  roc->series.push_back(std::move(accepts));
  det->series.push_back(std::move(rejects));
}

inline ReportTable add_pooled_intervals(Findings& findings, const Evaluation& evaluation) {
  ReportTable table{"Pooled over pairs", {"point", "TPR (TAR)", "FPR (FAR)"}};
  for (std::size_t k = 0; k < evaluation.points.size(); ++k) {
    const EvaluatedPoint& point = evaluation.points[k];
    nlohmann::json& entry = point_entry(findings, k);
    entry["tpr_interval"] = json_interval(point.tpr_interval);
    entry["fpr_interval"] = json_interval(point.fpr.interval);
    entry["fnr_interval"] = json_interval(point.fnr.interval);
    const IntervalEstimate tpr{point.tpr, point.tpr_interval};
    table.rows.push_back({point_name(findings, k), estimate_text(tpr), estimate_text(point.fpr)});
  }
  return table;
}

inline ReportTable add_identity_weighted_rates(Findings& findings, const Evaluation& evaluation) {
  ReportTable table{"Each identity counting equally, at the pooled thresholds", {"point", "FNR (FRR)", "FPR (FAR)"}};
  for (std::size_t k = 0; k < evaluation.points.size(); ++k) {
    const EvaluatedPoint& point = evaluation.points[k];
    nlohmann::json& entry = point_entry(findings, k);
    entry["identity_weighted_fpr"] = estimate_json(point.identity_weighted_fpr);
    entry["identity_weighted_fnr"] = estimate_json(point.identity_weighted_fnr);
    table.rows.push_back({point_name(findings, k), estimate_text(point.identity_weighted_fnr),
                          estimate_text(point.identity_weighted_fpr)});
  }
  return table;
}

/// The table has no rows unless the evaluation counted that second curve.
inline ReportTable add_identity_weighted_tprs(Findings& findings, const Evaluation& evaluation) {
  ReportTable table{"Each identity counting equally, at thresholds chosen that way", {"point", "TPR (TAR)"}};
  for (std::size_t k = 0; k < evaluation.points.size(); ++k) {
    const IntervalEstimate& tpr = evaluation.points[k].identity_weighted_tpr;
    if (!tpr.value) continue;
    point_entry(findings, k)["identity_weighted_tpr"] = estimate_json(tpr);
    table.rows.push_back({point_name(findings, k), estimate_text(tpr)});
  }
  return table;
}

/// The table has no rows if the curve was not counted whole and no costs were asked for.
inline ReportTable add_summary_intervals(Findings& findings, const Evaluation& evaluation,
                                         const std::vector<DetectionCostOptions>& costs) {
  findings.json["auc_interval"] = json_interval(evaluation.auc.interval);
  findings.json["eer_interval"] = json_interval(evaluation.eer.interval);
  ReportTable table{"Of the whole curve"};
  if (evaluation.auc.value) table.rows.push_back({"AUC", estimate_text(evaluation.auc, auc_text)});
  if (evaluation.eer.value) table.rows.push_back({"EER", estimate_text(evaluation.eer)});
  for (std::size_t k = 0; k < costs.size(); ++k) {
    const IntervalEstimate& least = evaluation.min_dcfs[k];
    findings.json["costs"][k]["min_dcf"]["interval"] = json_interval(least.interval);
    if (k == 0) findings.json["min_dcf"]["interval"] = json_interval(least.interval);
    table.rows.push_back({"minDCF at the prior " + target_text(costs[k].target_prior), estimate_text(least)});
  }
  return table;
}

inline bool few_identities_dominate(const Evaluation& evaluation) {
  return std::ranges::count(evaluation.warnings, Caveat::dominant_identity, &EvaluationWarning::kind) > 0;
}

/// Puts the TPRs that count identities equally under the title, the strictest first, ahead of every pooled figure.
inline void lead_with_equal_identities(Findings& findings, const Evaluation& evaluation) {
  constexpr std::size_t kMostSentences = 3;
  std::vector<const EvaluatedPoint*> points;
  for (const EvaluatedPoint& point : evaluation.points)
    if (point.identity_weighted_tpr.value && !point.below_resolution) points.push_back(&point);
  if (points.empty()) return;
  std::ranges::sort(points, {}, &EvaluatedPoint::target_fpr);
  points.resize(std::min(points.size(), kMostSentences));
  findings.opening.emplace_back(
      "A few identities have most of the genuine pairs. With each identity counting equally:");
  for (const EvaluatedPoint* const point : points) {
    const IntervalEstimate& tpr = point->identity_weighted_tpr;
    findings.opening.push_back("When " + false_accepts_in_words(*point->target_fpr) + ", " +
                               false_rejects_in_words(1 - *tpr.value) + ". The TPR is " + estimate_text(tpr) + ".");
  }
  findings.in_brief.insert(findings.in_brief.begin(), "With each pair counting equally, which mostly shows those few:");
}

}  // namespace detail

/// Adds the intervals of each point, of the AUC and of the EER, adds the rates that count identities equally, and
/// shades any band in the plots. Where a few identities have most of the genuine pairs, those rates come first.
/// For the intervals of minDCF, pass the `costs` of the evaluation's options, and call `add_costs` with them first.
inline void add_intervals(Findings& findings, const Evaluation& evaluation,
                          const std::vector<DetectionCostOptions>& costs = {}) {
  if (!costs.empty())
    detail::check_length("add_intervals", "costs", std::ssize(costs), "min_dcfs", std::ssize(evaluation.min_dcfs));
  std::vector<ReportTable> tables{detail::add_pooled_intervals(findings, evaluation),
                                  detail::add_summary_intervals(findings, evaluation, costs)};
  const bool is_dominated = detail::few_identities_dominate(evaluation);
  tables.insert(is_dominated ? tables.begin() : tables.end(),
                {detail::add_identity_weighted_tprs(findings, evaluation),
                 detail::add_identity_weighted_rates(findings, evaluation)});
  std::erase_if(tables, [](const ReportTable& table) { return table.rows.empty(); });
  if (is_dominated) detail::lead_with_equal_identities(findings, evaluation);

  const double worth = evaluation.points.at(0).fnr.kish_size;
  findings.json["confidence"] = evaluation.confidence;
  findings.json["effective_identities"] = worth;
  ReportSection section{detail::percent_text(evaluation.confidence) + " intervals", std::move(tables)};
  section.notes.push_back("Intervals are approximate, and about new identities. The genuine pairs are worth " +
                          detail::fixed_text(worth, 1) + " identities of equal size.");
  findings.sections.push_back(std::move(section));
  detail::shade_band(findings, evaluation);
}

}  // namespace pairrank
