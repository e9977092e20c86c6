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
#include <pairrank/io/findings/intervals.hpp>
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
