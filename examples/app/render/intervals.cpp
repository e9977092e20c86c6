// The intervals of an evaluation, its differences from a rival's, and the verdict that rests on both.

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

#include "app/render/parts.hpp"
#include "app/render/points.hpp"

namespace pairrank::app {
namespace {

bool few_identities_dominate(const Evaluation& evaluation) {
  return std::ranges::count(evaluation.warnings, Caveat::dominant_identity, &EvaluationWarning::kind) > 0;
}

/// The TPRs that count identities equally, the strictest first, where they should stand ahead of every pooled figure.
std::vector<std::string> equal_identity_sentences(const Evaluation& evaluation) {
  std::vector<const EvaluatedPoint*> points;
  for (const EvaluatedPoint& point : evaluation.points)
    if (point.identity_weighted_tpr.value && !point.below_resolution) points.push_back(&point);
  if (points.empty() || !few_identities_dominate(evaluation)) return {};
  std::ranges::sort(points, {}, &EvaluatedPoint::target_fpr);
  points.resize(std::min(points.size(), kMostSentences));
  std::vector<std::string> sentences{
      "A few identities have most of the genuine pairs. With each identity counting equally:"};
  for (const EvaluatedPoint* const point : points) {
    const IntervalEstimate& tpr = point->identity_weighted_tpr;
    sentences.push_back("When " + false_accepts_in_words(*point->target_fpr) + ", " +
                        false_rejects_in_words(1 - *tpr.value) + ". The TPR is " + estimate_text(tpr) + ".");
  }
  return sentences;
}

Json point_intervals_json(const EvaluatedPoint& point) {
  Json json{{"tpr_interval", json_interval(point.tpr_interval)},
            {"fpr_interval", json_interval(point.fpr.interval)},
            {"fnr_interval", json_interval(point.fnr.interval)},
            {"identity_weighted_fpr", estimate_json(point.identity_weighted_fpr)},
            {"identity_weighted_fnr", estimate_json(point.identity_weighted_fnr)}};
  if (point.identity_weighted_tpr.value) json["identity_weighted_tpr"] = estimate_json(point.identity_weighted_tpr);
  return json;
}

ReportTable whole_curve_table(const Evaluation& evaluation, const std::optional<Costs>& costs) {
  ReportTable table{"Of the whole curve"};
  if (evaluation.auc.value) table.rows.push_back({"AUC", estimate_text(evaluation.auc, auc_text)});
  if (evaluation.eer.value) table.rows.push_back({"EER", estimate_text(evaluation.eer)});
  for (std::size_t k = 0; costs && k < costs->at_priors.size(); ++k)
    table.rows.push_back({"minDCF at the prior " + target_text(costs->at_priors[k].setting.target_prior),
                          estimate_text(evaluation.min_dcfs.at(k))});
  return table;
}

std::vector<ReportTable> interval_tables(const Measurement& result) {
  const Evaluation& evaluation = result.evaluated->own;
  ReportTable pooled{"Pooled over pairs", {"point", "TPR (TAR)", "FPR (FAR)"}};
  ReportTable equal_tprs{"Each identity counting equally, at thresholds chosen that way", {"point", "TPR (TAR)"}};
  ReportTable equal_rates{"Each identity counting equally, at the pooled thresholds",
                          {"point", "FNR (FRR)", "FPR (FAR)"}};
  for (std::size_t k = 0; k < evaluation.points.size(); ++k) {
    const EvaluatedPoint& point = evaluation.points[k];
    const std::string name = point_name(result.points, k);
    pooled.rows.push_back(
        {name, estimate_text(IntervalEstimate{point.tpr, point.tpr_interval}), estimate_text(point.fpr)});
    if (point.identity_weighted_tpr.value)
      equal_tprs.rows.push_back({name, estimate_text(point.identity_weighted_tpr)});
    equal_rates.rows.push_back(
        {name, estimate_text(point.identity_weighted_fnr), estimate_text(point.identity_weighted_fpr)});
  }
  std::vector<ReportTable> tables{pooled, whole_curve_table(evaluation, result.costs)};
  tables.insert(few_identities_dominate(evaluation) ? tables.begin() : tables.end(), {equal_tprs, equal_rates});
  std::erase_if(tables, [](const ReportTable& table) { return table.rows.empty(); });
  return tables;
}

const char* verdict_name(Verdict verdict) { return std::array{"met", "undecided", "failed"}.at(std::size_t(verdict)); }

const char* verdict_sentence(Verdict verdict) {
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

RequirementWords words_for(Requirement requirement) {
  if (requirement == Requirement::min_tpr) return {"min_tpr", "TPR at least ", rate_text};
  if (requirement == Requirement::max_tpr_loss) return {"max_tpr_loss", "TPR loss at most ", difference_text};
  return {"max_fpr_ratio", "groups' FPR ratio at most ", ratio_text};
}

}  // namespace

bool leads_with_equal_identities(const Measurement& result) {
  return result.evaluated && result.evaluated->shows_intervals &&
         !equal_identity_sentences(result.evaluated->own).empty();
}

Part intervals_part(const Measurement& result) {
  if (!result.evaluated || !result.evaluated->shows_intervals) return {};
  const Evaluation& evaluation = result.evaluated->own;
  const double worth = evaluation.points.at(0).fnr.kish_size;
  const std::string note = "Intervals are approximate, and about new identities. The genuine pairs are worth " +
                           fixed_text(worth, 1) + " identities of equal size.";
  Part part{.section = {percent_text(evaluation.confidence) + " intervals", interval_tables(result), {note}},
            .json = {{"auc_interval", json_interval(evaluation.auc.interval)},
                     {"eer_interval", json_interval(evaluation.eer.interval)},
                     {"confidence", evaluation.confidence},
                     {"effective_identities", worth}},
            .opening = equal_identity_sentences(evaluation)};
  for (const EvaluatedPoint& point : evaluation.points) part.at_points.push_back(point_intervals_json(point));
  return part;
}

Part rival_part(const Measurement& result) {
  if (!result.evaluated || result.evaluated->rivals.empty()) return {};
  const Evaluation& own = result.evaluated->own;
  const auto& [name, rival, comparison] = result.evaluated->rivals[0];
  Json json{{"name", name},
            {"auc", json_number(rival.auc.value)},
            {"auc_difference", estimate_json(comparison.auc_difference)}};
  ReportTable table{.header = {"figure", "this matcher", "the other", "difference"}};
  for (std::size_t k = 0; k < comparison.points.size(); ++k) {
    const ComparedPoint& compared = comparison.points[k];
    json["points"].push_back({{"target_fpr", compared.target_fpr},
                              {"tpr", rival.points[k].tpr},
                              {"threshold", json_number(rival.points[k].threshold)},
                              {"tpr_difference", estimate_json(compared.tpr_difference)}});
    table.rows.push_back({"TPR at " + point_name(result.points, k), rate_text(own.points[k].tpr),
                          rate_text(rival.points[k].tpr), estimate_text(compared.tpr_difference, difference_text)});
  }
  if (own.auc.value && rival.auc.value)
    table.rows.push_back({"AUC", auc_text(own.auc.value), auc_text(rival.auc.value),
                          estimate_text(comparison.auc_difference, auc_text)});
  const std::string note =
      "Brackets are " + percent_text(own.confidence) + " intervals. One above 0 favours this matcher.";
  return {{"Versus " + name, {std::move(table)}, {note}}, {{"versus", json}, {"confidence", own.confidence}}};
}

Part gate_part(const Measurement& result) {
  if (!result.evaluated || !result.evaluated->judgement) return {};
  const Judgement& judgement = *result.evaluated->judgement;
  Json checks = Json::array();
  ReportTable table{.header = {"requirement", "at FPR", "measured", "verdict"}};
  for (const RequirementCheck& check : judgement.checks) {
    const RequirementWords words = words_for(check.requirement);
    checks.push_back({{"requirement", words.key},
                      {"target_fpr", check.target_fpr},
                      {"limit", check.limit},
                      {"measured", estimate_json(check.measured)},
                      {"verdict", verdict_name(check.verdict)}});
    table.rows.push_back({words.before_limit + target_text(check.limit), target_text(check.target_fpr),
                          estimate_text(check.measured, words.figure), verdict_name(check.verdict)});
  }
  const double confidence = result.points.confidence;
  const std::string note = "A requirement is met when its whole " + percent_text(confidence) +
                           " interval is within the limit. More identities narrow the intervals.";
  return {.section = {"Requirements", {std::move(table)}, {note}},
          .json = {{"confidence", confidence},
                   {"gate", {{"verdict", verdict_name(judgement.verdict)}, {"checks", checks}}}},
          .opening = {verdict_sentence(judgement.verdict)}};
}

}  // namespace pairrank::app
