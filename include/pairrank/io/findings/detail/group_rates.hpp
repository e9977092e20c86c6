#pragma once
// What is said of groups, whether of rows or of listed trials.

#include <cstddef>
#include <optional>
#include <string>

#include <pairrank/io/findings/detail/points.hpp>
#include <pairrank/roc/evaluation.hpp>

namespace pairrank::detail {

inline nlohmann::json group_rates_json(const ErrorRate& fpr, const ErrorRate& fnr) {
  return {{"fpr", json_number(fpr.value)}, {"false_accepts", fpr.errors}, {"impostor_pairs", fpr.pairs},
          {"fnr", json_number(fnr.value)}, {"false_rejects", fnr.errors}, {"genuine_pairs", fnr.pairs}};
}

inline std::string ratio_text(std::optional<double> ratio) { return general_text(ratio, 3); }

inline ReportTable disparity_table() {
  return {"Disparity", {"point", "FPR max/min", "FNR max/min", "FPR gap", "FNR gap", "FDR", "GARBE"}};
}

inline void add_disparity(Findings& findings, std::size_t point, const Disparity& disparity, ReportTable& table) {
  point_entry(findings, point)["disparity"] = {{"fpr_ratio", json_number(disparity.fpr.ratio)},
                                               {"fpr_gap", json_number(disparity.fpr.gap)},
                                               {"fnr_ratio", json_number(disparity.fnr.ratio)},
                                               {"fnr_gap", json_number(disparity.fnr.gap)},
                                               {"fdr", json_number(disparity.fdr)},
                                               {"garbe", json_number(disparity.garbe)},
                                               {"inequity_rate", json_number(disparity.inequity_rate)}};
  table.rows.push_back({point_name(findings, point), ratio_text(disparity.fpr.ratio), ratio_text(disparity.fnr.ratio),
                        rate_text(disparity.fpr.gap), rate_text(disparity.fnr.gap), rate_text(disparity.fdr),
                        rate_text(disparity.garbe)});
}

/// `things` is "rows" or "trials".
inline void add_ungrouped(Findings& findings, Index count, const std::string& things) {
  findings.json["ungrouped_" + things] = count;
  if (count == 0) return;
  findings.warnings.push_back(count_text(count) + " " + things + " have no group; they count in the pooled rates only");
}

}  // namespace pairrank::detail
