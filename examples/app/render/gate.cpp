// The verdict on the requirements: one threshold, one verdict, and its reason.

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

#include <pairrank/io/csv.hpp>

#include "app/render/parts.hpp"
#include "app/render/points.hpp"

namespace pairrank::app {
namespace {

const char* verdict_name(Verdict verdict) { return std::array{"met", "undecided", "failed"}.at(std::size_t(verdict)); }

struct RequirementWords {
  const char* key;
  const char* figure;
  FigureText text;
};

RequirementWords words_for(const RequirementCheck& check) {
  constexpr std::array<RequirementWords, 4> kWords{{{"min_tpr", "TPR", rate_text},
                                                    {"max_tpr_loss", "TPR loss", difference_text},
                                                    {"max_fpr_ratio", "groups' FPR ratio", ratio_text},
                                                    {"max_fpr", "FPR", rate_text}}};
  return kWords.at(std::size_t(check.requirement));
}

std::string figure_name(const RequirementCheck& check) {
  return words_for(check).figure + (check.group.empty() ? "" : " of the group " + excerpt(check.group));
}

std::string limit_text(const RequirementCheck& check) {
  return (check.requirement == Requirement::min_tpr ? "at least " : "at most ") + target_text(check.limit);
}

std::string measured_text(const RequirementCheck& check) {
  return estimate_text(check.measured, words_for(check).text);
}

/// A threshold is given in full, since rounding it could let in the impostor just below.
std::string verdict_sentence(const Judgement& gate, const ReportedPoints& points) {
  const std::string at = gate.threshold ? " at a threshold of " + csv_cell(points.oriented(*gate.threshold)) : "";
  if (gate.verdict == Verdict::met) return "Passed: the data show that every requirement is met" + at + ".";
  if (gate.verdict == Verdict::failed) return "Failed: the data show that a requirement is not met" + at + ".";
  if (!gate.threshold) return "Not passed: the data are too few to give a threshold that holds the FPR.";
  return "Not passed: the data are too few to show whether every requirement is met" + at + ".";
}

/// The first check that has the gate's verdict.
std::string reason_sentence(const Judgement& gate) {
  const auto decides = [&](const RequirementCheck& check) {
    return check.verdict == gate.verdict && (check.must_be_shown || check.verdict == Verdict::failed);
  };
  const RequirementCheck& check = *std::find_if(gate.checks.begin(), gate.checks.end(), decides);
  const bool is_there = check.threshold && check.threshold == gate.threshold;
  const std::string where = is_there ? "There" : "At FPR " + target_text(check.target_fpr);
  return concatenate(where, " the ", figure_name(check), " is ", measured_text(check), ", and must be ",
                     limit_text(check), ".");
}

std::vector<std::string> gate_sentences(const Measurement& result) {
  const Judgement& gate = *result.evaluated->judgement;
  std::vector<std::string> sentences{verdict_sentence(gate, result.points), reason_sentence(gate)};
  if (gate.identities_needed)
    sentences.push_back(concatenate("About ", count_text(*gate.identities_needed),
                                    " identities would settle it, and there are ",
                                    count_text(result.evaluated->own.identities), "."));
  if (gate.identities_count_equally)
    sentences.emplace_back(
        "A few identities have most of the genuine pairs, so each identity counts once in the verdict.");
  return sentences;
}

Json gate_json(const Judgement& gate, const ReportedPoints& points) {
  Json checks = Json::array();
  for (const RequirementCheck& check : gate.checks)
    checks.push_back({{"requirement", words_for(check).key},
                      {"target_fpr", check.target_fpr},
                      {"threshold", json_number(points.shown(check.threshold))},
                      {"group", check.group.empty() ? Json() : Json(check.group)},
                      {"limit", check.limit},
                      {"measured", estimate_json(check.measured)},
                      {"must_be_shown", check.must_be_shown},
                      {"verdict", verdict_name(check.verdict)}});
  return {{"verdict", verdict_name(gate.verdict)},
          {"threshold", json_number(points.shown(gate.threshold))},
          {"fpr", gate.point ? json_number(gate.point->fpr.value) : Json()},
          {"tpr", gate.point ? Json(gate.point->tpr) : Json()},
          {"identities_needed", gate.identities_needed ? Json(*gate.identities_needed) : Json()},
          {"identities_count_equally", gate.identities_count_equally},
          {"checks", std::move(checks)}};
}

ReportSection gate_section(const Judgement& gate, double confidence) {
  ReportTable table{.header = {"requirement", "at FPR", "measured", "verdict"}};
  bool has_optional = false;
  for (const RequirementCheck& check : gate.checks) {
    const bool is_optional = !check.must_be_shown && check.verdict == Verdict::undecided;
    has_optional = has_optional || is_optional;
    table.rows.push_back({figure_name(check) + " " + limit_text(check), target_text(check.target_fpr),
                          measured_text(check), is_optional ? "not failed" : verdict_name(check.verdict)});
  }
  ReportSection section{"Requirements", {std::move(table)}};
  section.notes.push_back("A requirement is met when its whole " + percent_text(confidence) +
                          " interval is within the limit, at a threshold that is shown to hold that FPR.");
  if (has_optional) section.notes.emplace_back("A group's loss counts only where it is shown to be too large.");
  return section;
}

}  // namespace

Part gate_part(const Measurement& result) {
  if (!result.evaluated || !result.evaluated->judgement) return {};
  const Judgement& gate = *result.evaluated->judgement;
  Part part{.section = gate_section(gate, result.points.confidence),
            .json = {{"confidence", result.points.confidence}, {"gate", gate_json(gate, result.points)}},
            .opening = gate_sentences(result)};
  if (const auto& point = gate.point)
    part.in_brief.push_back("At that threshold, " + false_accepts_in_words(point->fpr.value.value_or(0)) + "; " +
                            false_rejects_in_words(1 - point->tpr) + ".");
  return part;
}

}  // namespace pairrank::app
