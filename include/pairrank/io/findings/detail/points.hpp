#pragma once
// What the findings about operating points share. Points are numbered: first the target rates, then the thresholds.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>

#include <nlohmann/json.hpp>

#include <pairrank/io/findings/detail/figures.hpp>
#include <pairrank/io/findings/findings.hpp>
#include <pairrank/roc/curve.hpp>

namespace pairrank::detail {

/// Converts between the user's numbers and scores, either way. A zero keeps its positive sign.
inline double oriented(const ReportedPoints& points, double value) { return points.distances ? 0 - value : value; }

inline std::optional<double> shown_threshold(const ReportedPoints& points, std::optional<double> score) {
  return score ? std::optional(oriented(points, *score)) : std::nullopt;
}

/// Where the JSON of point `k` goes.
inline nlohmann::json& point_entry(Findings& findings, std::size_t k) {
  const std::size_t targets = findings.points.rates.size();
  return k < targets ? findings.json["points"][k] : findings.json["at_thresholds"][k - targets];
}

inline std::string point_name(const Findings& findings, std::size_t k) {
  const ReportedPoints& points = findings.points;
  if (k < points.rates.size()) return "FPR " + target_text(points.rates[k]);
  return "threshold " + json_number(points.thresholds.at(k - points.rates.size())).dump();
}

/// A count of errors, which weights can make a fraction.
inline nlohmann::json json_count(double errors) {
  if (errors == std::floor(errors)) return std::llround(errors);
  return errors;
}

inline nlohmann::json point_json(const OperatingPoint& point, const ReportedPoints& points) {
  return {{"fpr", point.fpr},
          {"tpr", point.tpr},
          {"fnr", point.fnr},
          {"threshold", json_number(shown_threshold(points, point.threshold))},
          {"false_accepts", json_count(point.false_accepts)},
          {"false_rejects", json_count(point.false_rejects)}};
}

inline std::optional<double> known_auc(const RocCurve& curve) {
  return curve.max_fpr() == 1 ? std::optional(curve.auc()) : std::nullopt;
}

/// Null if that plot was not asked for.
inline Plot* plot_named(Findings& findings, const std::string& name) {
  for (auto& [its_name, plot] : findings.plots)
    if (its_name == name) return &plot;
  return nullptr;
}

}  // namespace pairrank::detail
