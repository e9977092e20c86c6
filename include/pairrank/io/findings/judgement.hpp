#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <utility>

#include <pairrank/io/findings/detail/group_rates.hpp>
#include <pairrank/io/findings/findings.hpp>
#include <pairrank/roc/requirements.hpp>

namespace pairrank {
namespace detail {

inline const char* verdict_name(Verdict verdict) {
  return std::array{"met", "undecided", "failed"}.at(std::size_t(verdict));
}

inline const char* verdict_sentence(Verdict verdict) {
  return std::array{"Passed: the data show that every requirement is met.",
                    "Not passed: the data are too few to show whether every requirement is met.",
                    "Failed: the data show that a requirement is not met."}
      .at(std::size_t(verdict));
}

struct RequirementWords {
  const char* key;
  const char* before_limit;
  FigureText figure;
};

inline RequirementWords words_for(Requirement requirement) {
  if (requirement == Requirement::min_tpr) return {"min_tpr", "TPR at least ", rate_text};
  if (requirement == Requirement::max_tpr_loss) return {"max_tpr_loss", "TPR loss at most ", difference_text};
  return {"max_fpr_ratio", "groups' FPR ratio at most ", ratio_text};
}

}  // namespace detail

/// Puts the verdict under the title and its checks first among the sections, and both in the JSON's `gate`.
inline void add_judgement(Findings& findings, const Judgement& judgement, double confidence) {
  nlohmann::json checks = nlohmann::json::array();
  ReportTable table{.header = {"requirement", "at FPR", "measured", "verdict"}};
  for (const RequirementCheck& check : judgement.checks) {
    const detail::RequirementWords words = detail::words_for(check.requirement);
    const char* const verdict = detail::verdict_name(check.verdict);
    checks.push_back({{"requirement", words.key},
                      {"target_fpr", check.target_fpr},
                      {"limit", check.limit},
                      {"measured", detail::estimate_json(check.measured)},
                      {"verdict", verdict}});
    table.rows.push_back({words.before_limit + detail::target_text(check.limit), detail::target_text(check.target_fpr),
                          detail::estimate_text(check.measured, words.figure), verdict});
  }
  findings.json["confidence"] = confidence;
  findings.json["gate"] = {{"verdict", detail::verdict_name(judgement.verdict)}, {"checks", std::move(checks)}};
  findings.opening.insert(findings.opening.begin(), detail::verdict_sentence(judgement.verdict));
  const std::string note = "A requirement is met when its whole " + detail::percent_text(confidence) +
                           " interval is within the limit. More identities narrow the intervals.";
  findings.sections.insert(findings.sections.begin(), {"Requirements", {std::move(table)}, {}, {note}});
}

}  // namespace pairrank
