// The intervals of an evaluation, and its differences from a rival's.

#include <algorithm>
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
  const bool is_estimate = evaluation.curve.sampled_body().has_value();
  if (evaluation.auc.value) table.rows.push_back({marked("AUC", is_estimate), estimate_text(evaluation.auc, auc_text)});
  if (evaluation.eer.value) table.rows.push_back({marked("EER", is_estimate), estimate_text(evaluation.eer)});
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

Json compared_point_json(const ComparedPoint& compared, const EvaluatedPoint& of_rival, const Evaluation& own) {
  Json json{{"target_fpr", compared.target_fpr},
            {"tpr", of_rival.tpr},
            {"threshold", json_number(of_rival.threshold)},
            {"tpr_difference", estimate_json(compared.tpr_difference)},
            {"identities_count_equally", compared.identities_count_equally}};
  for (std::size_t g = 0; g < compared.groups.size(); ++g)
    json["groups"][own.groups[g].name]["tpr_difference"] = estimate_json(compared.groups[g]);
  return json;
}

std::string group_tpr_text(const GroupErrors& errors) {
  return errors.fnr.value ? rate_text(1 - *errors.fnr.value) : kUndefinedText;
}

}  // namespace

IntervalEstimate compared_tpr(const EvaluatedPoint& point, bool equally) {
  return equally ? complement(point.identity_weighted_fnr) : IntervalEstimate{point.tpr, point.tpr_interval};
}

std::string compared_tpr_name(const ReportedPoints& points, std::size_t point, bool equally) {
  return "TPR at " + point_name(points, point) + (equally ? ", by identity" : "");
}

bool leads_with_equal_identities(const Measurement& result) {
  return result.evaluated && result.evaluated->shows_intervals && !result.evaluated->judgement &&
         !equal_identity_sentences(result.evaluated->own).empty();
}

Part intervals_part(const Measurement& result) {
  if (!result.evaluated || !result.evaluated->shows_intervals) return {};
  const Evaluation& evaluation = result.evaluated->own;
  const double worth = evaluation.points.at(0).fnr.kish_size;
  const std::string note = "Intervals are approximate, and about new identities. The genuine pairs are worth " +
                           fixed_text(worth, 1) + " identities of equal size.";
  Part part{
      .section = {percent_text(evaluation.confidence) + " intervals", interval_tables(result), {note}},
      .json = {{"auc_interval", json_interval(evaluation.auc.interval)},
               {"eer_interval", json_interval(evaluation.eer.interval)},
               {"confidence", evaluation.confidence},
               {"effective_identities", worth}},
  };
  if (leads_with_equal_identities(result)) part.opening = equal_identity_sentences(evaluation);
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
    json["points"].push_back(compared_point_json(compared, rival.points[k], own));
    const bool equally = compared.identities_count_equally;
    table.rows.push_back({compared_tpr_name(result.points, k, equally),
                          rate_text(compared_tpr(own.points[k], equally).value),
                          rate_text(compared_tpr(rival.points[k], equally).value),
                          estimate_text(compared.tpr_difference, difference_text)});
    for (std::size_t g = 0; g < compared.groups.size(); ++g)
      table.rows.push_back({"  in " + own.groups[g].name, group_tpr_text(own.points[k].groups[g]),
                            group_tpr_text(rival.points[k].groups[g]),
                            estimate_text(compared.groups[g], difference_text)});
  }
  if (own.auc.value && rival.auc.value)
    table.rows.push_back({"AUC", auc_text(own.auc.value), auc_text(rival.auc.value),
                          estimate_text(comparison.auc_difference, auc_text)});
  std::vector<std::string> notes{"Brackets are " + percent_text(own.confidence) +
                                 " intervals. One above 0 favours this matcher."};
  if (comparison.points.at(0).identities_count_equally) notes.emplace_back(kDifferencesCountEqually);
  return {{"Versus " + name, {std::move(table)}, std::move(notes)}, {{"versus", json}, {"confidence", own.confidence}}};
}

}  // namespace pairrank::app
