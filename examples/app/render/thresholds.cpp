// Thresholds for other trials than they were chosen on: saved, by folds, from a development set, or guarded.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <pairrank/io/csv.hpp>

#include "app/append.hpp"
#include "app/render/parts.hpp"
#include "app/render/points.hpp"

namespace pairrank::app {
namespace {

/// The rates of whole attempts, as bob has them: the share that failed is taken to be rejected, in both classes alike.
struct AttemptRates {
  AttemptRates(const OperatingPoint& point, const SetSize& size)
      : failed(double(size.failed) / double(size.failed + size.genuine + size.impostor)),
        far(point.fpr * (1 - failed)),
        frr(failed + point.fnr * (1 - failed)),
        hter((far + frr) / 2) {}

  double failed, far, frr, hter;
};

double hter_of(const OperatingPoint& point) { return (point.fpr + point.fnr) / 2; }

std::vector<std::string> set_error_cells(std::string name, const OperatingPoint& point, const SetSize& size,
                                         bool shows_failures) {
  const auto out_of = [](double errors, std::int64_t trials) {
    return count_text(std::llround(errors)) + " of " + count_text(trials);
  };
  std::vector<std::string> cells{std::move(name),
                                 rate_text(point.fpr),
                                 out_of(point.false_accepts, size.impostor),
                                 rate_text(point.fnr),
                                 out_of(point.false_rejects, size.genuine),
                                 rate_text(hter_of(point))};
  const AttemptRates rates(point, size);
  if (shows_failures)
    append(cells, {rate_text(rates.failed), rate_text(rates.far), rate_text(rates.frr), rate_text(rates.hter)});
  return cells;
}

Json set_errors_json(const OperatingPoint& point, const SetSize& size, const ReportedPoints& points,
                     bool shows_failures) {
  Json json = point_json(point, points);
  json.update({{"hter", hter_of(point)}, {"genuine_pairs", size.genuine}, {"impostor_pairs", size.impostor}});
  const AttemptRates rates(point, size);
  if (shows_failures)
    json["with_failures"] = {{"failed", rates.failed}, {"far", rates.far}, {"frr", rates.frr}, {"hter", rates.hter}};
  return json;
}

/// For the JSON, and in words.
std::pair<std::string, std::string> criterion_names(const ThresholdOptions& choice) {
  if (choice.criterion == ThresholdCriterion::eer) return {"eer", "the EER"};
  if (choice.criterion == ThresholdCriterion::least_hter) return {"hter", "the least HTER"};
  return {"fpr", "FPR " + target_text(choice.fpr)};
}

}  // namespace

Part saved_threshold_part(const Measurement& result) {
  if (!result.origin.saved) return {};
  const SavedThreshold& saved = *result.origin.saved;
  const OperatingPoint point = result.curve->at_threshold(saved.threshold);
  const std::optional<bool> holds = threshold_holds(*result.curve, saved);
  std::string verdict = " cannot be judged on so few pairs";
  if (holds) verdict = *holds ? " holds on these rows" : " does not hold on these rows";
  const Json json{{"threshold", json_number(saved.threshold)},
                  {"target_fpr", saved.target_fpr},
                  {"fpr", point.fpr},
                  {"tpr", point.tpr},
                  {"holds", holds ? Json(*holds) : Json()}};
  return {.json = {{"saved_threshold", json}},
          .opening = {concatenate("The model's saved threshold of ", score_text(saved.threshold), verdict,
                                  ": its FPR is ", rate_text(point.fpr), " for a target of ",
                                  target_text(saved.target_fpr), ", and its TPR is ", rate_text(point.tpr), ".")}};
}

Part folds_part(const Measurement& result) {
  if (!result.folds) return {};
  const FoldAccuracy& accuracy = *result.folds;
  Json json{{"mean", accuracy.mean}, {"standard_error", accuracy.standard_error}};
  for (const FoldResult& fold : accuracy.folds)
    json["folds"].push_back({{"accuracy", fold.accuracy}, {"threshold", json_number(fold.threshold)}});
  const ReportTable table{.rows = {{"folds", count_text(std::ssize(accuracy.folds))},
                                   {"mean accuracy", rate_text(accuracy.mean)},
                                   {"its standard error", fixed_text(accuracy.standard_error)}}};
  return {
      {"Accuracy over folds", {table}, {"Each fold is judged at the threshold that is most accurate on the others."}},
      {{"fold_accuracy", json}}};
}

Part transfers_part(const Measurement& result) {
  if (!result.transfers) return {};
  const auto& [development, evaluation, choices, thresholds] = *result.transfers;
  const bool failures = development.failed + evaluation.failed > 0;
  Part part{{"Thresholds from the development set"}};
  for (std::size_t k = 0; k < choices.size(); ++k) {
    const TransferredThreshold& found = thresholds[k];
    const auto [criterion, words] = criterion_names(choices[k]);
    const std::optional<double> threshold = result.points.shown(found.development.threshold);
    ReportTable table{"At " + words + (threshold ? ", threshold " + score_text(threshold) : ", rejecting all"),
                      {"set", "FPR (FMR)", "false accepts", "FNR (FNMR)", "false rejects", "HTER"},
                      {set_error_cells("development", found.development, development, failures),
                       set_error_cells("evaluation", found.evaluation, evaluation, failures)}};
    if (failures) append(table.header, {"failed", "FAR*", "FRR*", "HTER*"});
    part.section.tables.push_back(std::move(table));

    Json json{{"criterion", criterion},
              {"threshold", json_number(threshold)},
              {"development", set_errors_json(found.development, development, result.points, failures)},
              {"evaluation", set_errors_json(found.evaluation, evaluation, result.points, failures)}};
    if (choices[k].criterion == ThresholdCriterion::fpr) json["target_fpr"] = choices[k].fpr;
    part.json["transferred_thresholds"].push_back(std::move(json));
  }
  std::vector<std::string>& notes = part.section.notes;
  notes.emplace_back("The HTER is the mean of the two error rates. The other sections are of the evaluation set.");
  if (failures) notes.emplace_back("* These count a failed comparison as a rejection.");
  return part;
}

Part guards_part(const Measurement& result) {
  if (result.guards.empty()) return {};
  Part part{{"Guarded thresholds", {{.header = {"target", "threshold", "TPR (TAR)", "FPR (FAR)"}}}}};
  std::vector<std::string>& notes = part.section.notes;
  for (std::size_t k = 0; k < result.guards.size(); ++k) {
    const GuardedThreshold& guard = result.guards[k];
    const std::string name = point_name(result.points, k);
    const std::optional<double> threshold = result.points.shown(guard.threshold);
    const std::string& refusal = guard.refusal;
    part.at_points.push_back({{"guard",
                               {{"threshold", json_number(threshold)},
                                {"tpr", json_number(guard.tpr)},
                                {"fpr", json_number(guard.fpr)},
                                {"refusal", threshold ? Json() : Json(refusal)}}}});
    // The threshold is given in full, since rounding it could let in the impostor just below.
    part.section.tables[0].rows.push_back(
        {name, threshold ? csv_cell(*threshold) : "refused", rate_text(guard.tpr), rate_text(guard.fpr)});
    if (!threshold) notes.push_back(concatenate("Refused at ", name, ": ", refusal, "."));
  }
  const std::string confidence = percent_text(result.points.confidence) + " confidence";
  notes.push_back(result.evaluated
                      ? "On new identities the FPR is at most the target with about " + confidence + "."
                      : "With " + confidence +
                            " the true FPR is at most the target, but only if no two impostor scores share a person.");
  return part;
}

}  // namespace pairrank::app
