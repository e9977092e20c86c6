#pragma once
// What `evaluate` adds to a curve. Call `add_curve` first, with the same points, and `add_curve_plots` for any plots.

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/io/findings/detail/guards.hpp>
#include <pairrank/io/findings/detail/points.hpp>
#include <pairrank/io/findings/findings.hpp>
#include <pairrank/io/roc_plots.hpp>
#include <pairrank/roc/compare_matchers.hpp>
#include <pairrank/roc/evaluation.hpp>

namespace pairrank {

/// How a table names each row of the embeddings.
struct RowNames {
  std::span<const std::string> identities{};
  std::span<const std::string> keys{};  ///< May be empty.
};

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

inline ReportTable worst_pair_table(nlohmann::json& list, std::string caption, const std::vector<ScoredPair>& pairs,
                                    const RowNames& first, const RowNames& second) {
  const bool keyed = !first.keys.empty() && !second.keys.empty();
  ReportTable table{std::move(caption), {"score", "row", "row", "identity", "identity"}};
  if (keyed) table.header.insert(table.header.end(), 2, "key");
  list = nlohmann::json::array();
  for (const ScoredPair& pair : pairs) {
    nlohmann::json entry{{"rows", {pair.first, pair.second}}, {"score", json_number(pair.score)}};
    std::vector<std::string> cells{score_text(pair.score), std::to_string(pair.first), std::to_string(pair.second)};
    const auto add_names = [&](const char* kind, const std::string& one, const std::string& other) {
      entry[kind] = nlohmann::json::array({one, other});
      cells.insert(cells.end(), {one, other});
    };
    add_names("identities", first.identities[pair.first], second.identities[pair.second]);
    if (keyed) add_names("keys", first.keys[pair.first], second.keys[pair.second]);
    list.push_back(std::move(entry));
    table.rows.push_back(std::move(cells));
  }
  return table;
}

/// Draws the rival's curve beside the first matcher's, if there are plots.
inline void plot_rival(Findings& findings, const RocCurve& curve, const std::string& name) {
  constexpr int kRivalColour = 1;
  for (const std::string kind : {"roc", "det"}) {
    Plot* const plot = plot_named(findings, kind);
    if (plot == nullptr) continue;
    plot->series.at(0).name = "This matcher";
    PlotSeries series = kind == "roc" ? roc_series(curve, name) : det_series(curve, name);
    series.colour = kRivalColour;
    plot->series.push_back(std::move(series));
  }
}

}  // namespace detail

/// Adds each point's intervals and its rates that count identities equally, and shades any band in the plots.
inline void add_intervals(Findings& findings, const Evaluation& evaluation) {
  using detail::estimate_text, detail::json_interval;
  ReportTable pooled{"Pooled over pairs", {"point", "TPR (TAR)", "FPR (FAR)"}};
  ReportTable equal{"Each identity counting equally", {"point", "FNR (FRR)", "FPR (FAR)"}};
  for (std::size_t k = 0; k < evaluation.points.size(); ++k) {
    const EvaluatedPoint& point = evaluation.points[k];
    nlohmann::json& entry = detail::point_entry(findings, k);
    entry["tpr_interval"] = json_interval(point.tpr_interval);
    entry["fpr_interval"] = json_interval(point.fpr.interval);
    entry["fnr_interval"] = json_interval(point.fnr.interval);
    entry["identity_weighted_fpr"] = detail::estimate_json(point.identity_weighted_fpr);
    entry["identity_weighted_fnr"] = detail::estimate_json(point.identity_weighted_fnr);
    const std::string name = detail::point_name(findings, k);
    const IntervalEstimate tpr{point.tpr, point.tpr_interval};
    pooled.rows.push_back({name, estimate_text(tpr), estimate_text(point.fpr)});
    equal.rows.push_back(
        {name, estimate_text(point.identity_weighted_fnr), estimate_text(point.identity_weighted_fpr)});
  }
  const double worth = evaluation.points.at(0).fnr.kish_size;
  findings.json["confidence"] = evaluation.confidence;
  findings.json["auc_interval"] = json_interval(evaluation.auc.interval);
  findings.json["effective_identities"] = worth;

  ReportSection section{detail::percent_text(evaluation.confidence) + " intervals",
                        {std::move(pooled), std::move(equal)}};
  if (const auto& auc = evaluation.auc.interval)
    section.notes.push_back("The AUC's interval is " + detail::interval_text(auc, detail::auc_text) + ".");
  section.notes.push_back("Intervals are approximate, and about new identities. The genuine pairs are worth " +
                          detail::fixed_text(worth, 1) + " identities of equal size.");
  findings.sections.push_back(std::move(section));
  detail::shade_band(findings, evaluation);
}

/// For an evaluation that was made with `guard`.
inline void add_guards(Findings& findings, const Evaluation& evaluation) {
  std::vector<GuardedThreshold> guards;
  for (const EvaluatedPoint& point : evaluation.points)
    if (point.guard) guards.push_back(*point.guard);
  detail::add_guard_section(findings, guards,
                            "On new identities the FPR is at most the target with about " +
                                detail::percent_text(evaluation.confidence) + " confidence.");
}

/// With a `gallery`, each pair is a row of `rows` and then one of the gallery.
inline void add_worst_pairs(Findings& findings, const Evaluation& evaluation, const RowNames& rows,
                            const std::optional<RowNames>& gallery = {}) {
  const RowNames second = gallery.value_or(rows);
  ReportSection section{"Worst pairs"};
  section.tables.push_back(detail::worst_pair_table(findings.json["highest_impostors"], "Highest impostor pairs",
                                                    evaluation.highest_impostors, rows, second));
  section.tables.push_back(detail::worst_pair_table(findings.json["lowest_genuine"], "Lowest genuine pairs",
                                                    evaluation.lowest_genuine, rows, second));
  section.notes.emplace_back("Rows count from 0. Such pairs are often labelling mistakes.");
  if (gallery) section.notes.emplace_back("The first of each pair is a probe, and the second is of the gallery.");
  findings.sections.push_back(std::move(section));
}

/// Adds the paired differences from `rival`, an evaluation of the same samples with the same options.
inline void add_comparison(Findings& findings, const Evaluation& own, const Evaluation& rival,
                           const std::string& rival_name) {
  using detail::auc_text, detail::estimate_json, detail::estimate_text, detail::json_number, detail::rate_text;
  const MatcherComparison comparison = compare_matchers(own, rival);
  nlohmann::json json{{"name", rival_name},
                      {"auc", json_number(rival.auc.value)},
                      {"auc_difference", estimate_json(comparison.auc_difference)}};
  ReportTable table{.header = {"figure", "this matcher", "the other", "difference"}};
  for (std::size_t k = 0; k < comparison.points.size(); ++k) {
    const auto& [target_fpr, difference] = comparison.points[k];
    json["points"].push_back({{"target_fpr", target_fpr},
                              {"tpr", rival.points[k].tpr},
                              {"threshold", json_number(rival.points[k].threshold)},
                              {"tpr_difference", estimate_json(difference)}});
    table.rows.push_back({"TPR at " + detail::point_name(findings, k), rate_text(own.points[k].tpr),
                          rate_text(rival.points[k].tpr), estimate_text(difference, detail::difference_text)});
  }
  if (own.auc.value && rival.auc.value)
    table.rows.push_back({"AUC", auc_text(own.auc.value), auc_text(rival.auc.value),
                          estimate_text(comparison.auc_difference, auc_text)});
  findings.json["versus"] = std::move(json);
  findings.json["confidence"] = own.confidence;
  const std::string note =
      "Brackets are " + detail::percent_text(own.confidence) + " intervals. One above 0 favours this matcher.";
  findings.sections.push_back({"Versus " + rival_name, {std::move(table)}, {}, {note}});
  detail::plot_rival(findings, rival.curve, rival_name);
}

}  // namespace pairrank
