#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/backends/llr.hpp>
#include <pairrank/core/checks.hpp>
#include <pairrank/io/findings/detail/points.hpp>
#include <pairrank/io/findings/findings.hpp>
#include <pairrank/roc/costs.hpp>
#include <pairrank/roc/curve.hpp>

namespace pairrank {
namespace detail {

inline nlohmann::json cost_json(const DetectionCost& cost, const DetectionCostOptions& options,
                                const ReportedPoints& points) {
  nlohmann::json json = point_json(cost.point, points);
  json.update({{"value", cost.value},
               {"target_prior", options.target_prior},
               {"miss_cost", options.miss_cost},
               {"false_accept_cost", options.false_accept_cost}});
  return json;
}

/// Adds the JSON of one setting of the costs, and returns its row of the table.
inline std::vector<std::string> add_cost(Findings& findings, const RocCurve& curve, const DetectionCostOptions& options,
                                         const std::optional<LlrModel>& to_llr) {
  const ReportedPoints& points = findings.points;
  const auto cells_of = [&](const DetectionCost& cost) {
    return std::vector{rate_text(cost.value), score_text(shown_threshold(points, cost.point.threshold))};
  };
  const DetectionCost least = min_dcf(curve, options);
  nlohmann::json json{{"min_dcf", cost_json(least, options, points)}, {"actual_dcf", nullptr}};
  std::vector<std::string> row = cells_of(least);
  row.insert(row.begin(), target_text(options.target_prior));
  if (to_llr) {
    const OperatingPoint point = curve.at_threshold(to_llr->threshold_for(bayes_threshold(options)));
    const DetectionCost actual{detection_cost(point, options), point};
    json["actual_dcf"] = cost_json(actual, options, points);
    for (std::string& cell : cells_of(actual)) row.push_back(std::move(cell));
  }
  if (!findings.json.contains("costs")) findings.json.update(json);
  findings.json["costs"].push_back(std::move(json));
  return row;
}

}  // namespace detail

/// Adds minDCF for each of `costs` and the minimum Cllr of a whole curve. It adds the actual DCF, and the Cllr of
/// listed scores, by reading the scores through `model` or else, unless they are distances or all pairs, as they stand.
/// A curve from `pair_roc` must have been counted at the model's thresholds. The first of `costs` is also at the top of
/// the JSON.
inline void add_costs(Findings& findings, const RocCurve& curve,
                      const std::vector<DetectionCostOptions>& costs = {DetectionCostOptions{}},
                      const std::optional<LlrModel>& model = {}) {
  const bool is_listed = !data_of(curve).binned;
  std::optional<LlrModel> to_llr = model;
  if (!model && is_listed && !findings.points.distances) to_llr = LlrModel{.systems = {{.weight = 1}}};

  ReportTable table{.header = {"target prior", "minDCF", "its threshold"}};
  if (to_llr) table.header.insert(table.header.end(), {"actual DCF", "its threshold"});
  for (const DetectionCostOptions& options : costs)
    table.rows.push_back(detail::add_cost(findings, curve, options, to_llr));
  ReportSection section{"Costs", {std::move(table)}};

  std::optional<double> actual_cllr;
  if (to_llr && is_listed) actual_cllr = detail::cllr_of_line(curve, to_llr->systems[0].weight, to_llr->offset);
  const auto least_cllr = curve.max_fpr() == 1 ? std::optional(min_cllr(curve)) : std::nullopt;
  findings.json["cllr"] = detail::json_number(actual_cllr);
  findings.json["min_cllr"] = detail::json_number(least_cllr);
  ReportTable ratios;
  if (actual_cllr) ratios.rows.push_back({"Cllr", detail::fixed_text(actual_cllr)});
  if (least_cllr) ratios.rows.push_back({"minimum Cllr", detail::fixed_text(least_cllr)});
  if (!ratios.rows.empty()) section.tables.push_back(std::move(ratios));

  section.notes.push_back(detail::concatenate("A miss costs ", costs.at(0).miss_cost, " and a false accept ",
                                              costs[0].false_accept_cost, "."));
  if (to_llr)
    section.notes.push_back(detail::concatenate(
        "The actual DCF", is_listed ? " and Cllr read" : " reads",
        model ? " each score through the given model." : " each score as a natural-log likelihood ratio."));
  findings.sections.push_back(std::move(section));
}

}  // namespace pairrank
