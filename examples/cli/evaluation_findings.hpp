#pragma once
// What `verify` says beyond the curve: intervals, guarded thresholds and the worst pairs.

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/io/embeddings.hpp>
#include <pairrank/roc/evaluation.hpp>
#include <pairrank/roc/guarded_threshold.hpp>

#include "curve_findings.hpp"

namespace pairrank::cli {

inline std::string percent_text(double confidence) { return significant(100 * confidence) + "%"; }

inline Json estimate_json(const IntervalEstimate& estimate) {
  return {{"value", json_number(estimate.value)}, {"interval", json_interval(estimate.interval)}};
}

/// For anything with a `value` and an `interval`.
std::string estimate_text(const auto& estimate) {
  return rate_text(estimate.value) + (estimate.interval ? " " + interval_text(estimate.interval) : "");
}

inline void add_intervals(Findings& findings, const Evaluation& evaluation) {
  findings.json.update(
      {{"confidence", evaluation.confidence}, {"auc_interval", json_interval(evaluation.auc.interval)}});
  ReportTable pooled{"Pooled over pairs", {"point", "TPR (TAR)", "FPR (FAR)"}};
  ReportTable equal{"Each identity counting equally", {"point", "FNR (FRR)", "FPR (FAR)"}};
  for (std::size_t k = 0; k < evaluation.points.size(); ++k) {
    const EvaluatedPoint& point = evaluation.points[k];
    point_entry(findings, k)
        .update({{"tpr_interval", json_interval(point.tpr_interval)},
                 {"fpr_interval", json_interval(point.fpr.interval)},
                 {"fnr_interval", json_interval(point.fnr.interval)},
                 {"identity_weighted_fpr", estimate_json(point.identity_weighted_fpr)},
                 {"identity_weighted_fnr", estimate_json(point.identity_weighted_fnr)}});
    const std::string name = point_name(findings, k);
    pooled.rows.push_back(
        {name, estimate_text(IntervalEstimate{point.tpr, point.tpr_interval}), estimate_text(point.fpr)});
    equal.rows.push_back(
        {name, estimate_text(point.identity_weighted_fnr), estimate_text(point.identity_weighted_fpr)});
  }
  ReportSection section{percent_text(evaluation.confidence) + " intervals", {std::move(pooled), std::move(equal)}};
  if (const auto& auc = evaluation.auc.interval)
    section.notes.push_back("The AUC's interval is [" + fixed(auc->low, 6) + ", " + fixed(auc->high, 6) + "].");
  const double worth = evaluation.points.at(0).fnr.kish_size;
  findings.json["effective_identities"] = worth;
  section.notes.push_back("Intervals are approximate, and about new identities. The genuine pairs are worth " +
                          fixed(worth, 1) + " identities of equal size.");
  findings.sections.push_back(std::move(section));
}

/// `guards` has one entry for each target FPR.
inline void add_guards(Findings& findings, const std::vector<GuardedThreshold>& guards, const CurveFlags& flags,
                       std::string meaning) {
  ReportSection section{"Guarded thresholds", {{.header = {"target", "threshold", "TPR (TAR)", "FPR (FAR)"}}}};
  for (std::size_t k = 0; k < guards.size(); ++k) {
    const GuardedThreshold& guard = guards[k];
    const std::string name = point_name(findings, k);
    point_entry(findings, k)["guard"] = {{"threshold", json_number(flags.shown(guard.threshold))},
                                         {"tpr", json_number(guard.tpr)},
                                         {"fpr", json_number(guard.fpr)},
                                         {"refusal", guard.threshold ? Json() : Json(guard.refusal)}};
    // In full, since rounding it could let in the impostor just below.
    const std::string threshold = guard.threshold ? detail::shortest_text(flags.oriented(*guard.threshold)) : "refused";
    section.tables[0].rows.push_back({name, threshold, rate_text(guard.tpr), rate_text(guard.fpr)});
    if (!guard.threshold) section.notes.push_back("Refused at " + name + ": " + guard.refusal + ".");
  }
  section.notes.push_back(std::move(meaning));
  findings.sections.push_back(std::move(section));
}

inline void add_identity_guards(Findings& findings, const Evaluation& evaluation, const CurveFlags& flags) {
  std::vector<GuardedThreshold> guards;
  for (const EvaluatedPoint& point : evaluation.points)
    if (point.guard) guards.push_back(*point.guard);
  add_guards(findings, guards, flags,
             "On new identities the FPR is at most the target with about " + percent_text(evaluation.confidence) +
                 " confidence.");
}

inline ReportTable worst_pair_table(Json& list, std::string caption, const std::vector<ScoredPair>& pairs,
                                    const Embeddings& data) {
  ReportTable table{std::move(caption), {"score", "row", "row", "identity", "identity"}};
  if (!data.keys.empty()) table.header.insert(table.header.end(), 2, "key");
  list = Json::array();
  for (const auto& [first, second, score] : pairs) {
    Json& entry = list.emplace_back(Json{{"rows", {first, second}},
                                         {"identities", Json::array({data.identities[first], data.identities[second]})},
                                         {"score", json_number(score)}});
    table.rows.push_back({score_text(score), std::to_string(first), std::to_string(second), data.identities[first],
                          data.identities[second]});
    if (data.keys.empty()) continue;
    entry["keys"] = Json::array({data.keys[first], data.keys[second]});
    table.rows.back().insert(table.rows.back().end(), {data.keys[first], data.keys[second]});
  }
  return table;
}

inline void add_worst_pairs(Findings& findings, const Evaluation& evaluation, const Embeddings& data) {
  findings.sections.push_back(
      {"Worst pairs",
       {worst_pair_table(findings.json["highest_impostors"], "Highest impostor pairs", evaluation.highest_impostors,
                         data),
        worst_pair_table(findings.json["lowest_genuine"], "Lowest genuine pairs", evaluation.lowest_genuine, data)},
       {},
       {"Rows count from 0. Such pairs are often labelling mistakes."}});
}

/// Shades the ROC and the DET.
inline void add_band(Findings& findings, const Evaluation& evaluation) {
  if (evaluation.band.empty()) return;
  PlotSeries roc{.name = percent_text(evaluation.confidence) + " interval at each FPR", .colour = 0}, det = roc;
  for (const BandPoint& point : evaluation.band) {
    roc.x.push_back(point.fpr);
    roc.low.push_back(point.tpr_interval.low);
    roc.high.push_back(point.tpr_interval.high);
    det.low.push_back(1 - point.tpr_interval.high);
    det.high.push_back(1 - point.tpr_interval.low);
  }
  det.x = roc.x;
  findings.plot("roc").series.push_back(std::move(roc));
  findings.plot("det").series.push_back(std::move(det));
}

}  // namespace pairrank::cli
