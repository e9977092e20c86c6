#pragma once

#include <cstddef>
#include <string>
#include <utility>

#include <pairrank/roc/compare_matchers.hpp>

#include "evaluation_findings.hpp"

namespace pairrank::cli {

inline std::string difference_text(const IntervalEstimate& difference, int decimals) {
  std::string value = difference.value ? fixed(*difference.value, decimals) : kUndefined;
  if (!difference.interval) return value;
  return value + " [" + fixed(difference.interval->low, decimals) + ", " + fixed(difference.interval->high, decimals) +
         "]";
}

inline void add_comparison(Findings& findings, const Evaluation& own, const Evaluation& rival,
                           const std::string& name) {
  const MatcherComparison comparison = compare_matchers(own, rival);
  Json& json = findings.json["versus"] = {{"name", name},
                                          {"auc", json_number(rival.auc.value)},
                                          {"auc_difference", estimate_json(comparison.auc_difference)}};
  ReportTable table{.header = {"figure", "this matcher", "the other", "difference"}};
  for (std::size_t k = 0; k < comparison.points.size(); ++k) {
    const auto& [target_fpr, difference] = comparison.points[k];
    json["points"].push_back({{"target_fpr", target_fpr},
                              {"tpr", rival.points[k].tpr},
                              {"threshold", json_number(rival.points[k].threshold)},
                              {"tpr_difference", estimate_json(difference)}});
    table.rows.push_back({"TPR at " + point_name(findings, k), rate_text(own.points[k].tpr),
                          rate_text(rival.points[k].tpr), difference_text(difference, 4)});
  }
  if (own.auc.value && rival.auc.value)
    table.rows.push_back(
        {"AUC", fixed(*own.auc.value, 6), fixed(*rival.auc.value, 6), difference_text(comparison.auc_difference, 6)});
  findings.json["confidence"] = own.confidence;
  findings.sections.push_back(
      {"Versus " + name,
       {std::move(table)},
       {},
       {"Brackets are " + percent_text(own.confidence) + " intervals. One above 0 favours this matcher."}});
}

}  // namespace pairrank::cli
