#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/io/detail/cell_text.hpp>
#include <pairrank/io/findings/detail/points.hpp>
#include <pairrank/roc/guarded_threshold.hpp>

namespace pairrank::detail {

/// `guards` has one entry for each target FPR, and `meaning` says what they promise.
inline void add_guard_section(Findings& findings, const std::vector<GuardedThreshold>& guards, std::string meaning) {
  ReportTable table{.header = {"target", "threshold", "TPR (TAR)", "FPR (FAR)"}};
  std::vector<std::string> notes;
  for (std::size_t k = 0; k < guards.size(); ++k) {
    const GuardedThreshold& guard = guards[k];
    const std::string name = point_name(findings, k);
    const auto threshold = shown_threshold(findings.points, guard.threshold);
    point_entry(findings, k)["guard"] = {{"threshold", json_number(threshold)},
                                         {"tpr", json_number(guard.tpr)},
                                         {"fpr", json_number(guard.fpr)},
                                         {"refusal", threshold ? nlohmann::json() : nlohmann::json(guard.refusal)}};
    // The threshold is given in full, since rounding it could let in the impostor just below.
    table.rows.push_back(
        {name, threshold ? shortest_text(*threshold) : "refused", rate_text(guard.tpr), rate_text(guard.fpr)});
    if (!threshold) notes.push_back(concatenate("Refused at ", name, ": ", guard.refusal, "."));
  }
  notes.push_back(std::move(meaning));
  findings.sections.push_back({"Guarded thresholds", {std::move(table)}, {}, std::move(notes)});
}

}  // namespace pairrank::detail
