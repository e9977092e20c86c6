#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/io/findings/detail/points.hpp>
#include <pairrank/io/findings/findings.hpp>
#include <pairrank/roc/choose_threshold.hpp>

namespace pairrank {

/// The curve of one set of trials, and how many more comparisons failed.
struct CurveWithFailures {
  const RocCurve& curve;
  std::int64_t failed = 0;
};

namespace detail {

/// Adds one set's errors at one threshold to `table`, and returns their JSON. With failures it also gives the rates of
/// whole attempts, as bob does: the share that failed is taken to be rejected, in both classes alike.
inline nlohmann::json add_set_errors(ReportTable& table, const std::string& name, const CurveWithFailures& set,
                                     const OperatingPoint& point, const ReportedPoints& points, bool shows_failures) {
  const std::int64_t genuine = set.curve.genuine_pairs();
  const std::int64_t impostor = set.curve.impostor_pairs();
  const double hter = (point.fpr + point.fnr) / 2;
  const double failed = double(set.failed) / double(set.failed + genuine + impostor);
  const double far = point.fpr * (1 - failed);
  const double frr = failed + point.fnr * (1 - failed);
  const auto out_of = [](double errors, std::int64_t trials) {
    return count_text(std::llround(errors)) + " of " + count_text(trials);
  };
  std::vector<std::string> row{name,
                               rate_text(point.fpr),
                               out_of(point.false_accepts, impostor),
                               rate_text(point.fnr),
                               out_of(point.false_rejects, genuine),
                               rate_text(hter)};
  nlohmann::json json = point_json(point, points);
  json.update({{"hter", hter}, {"genuine_pairs", genuine}, {"impostor_pairs", impostor}});
  if (shows_failures) {
    row.insert(row.end(), {rate_text(failed), rate_text(far), rate_text(frr), rate_text((far + frr) / 2)});
    json["with_failures"] = {{"failed", failed}, {"far", far}, {"frr", frr}, {"hter", (far + frr) / 2}};
  }
  table.rows.push_back(std::move(row));
  return json;
}

/// For the JSON, and in words.
inline std::pair<std::string, std::string> criterion_names(const ThresholdOptions& options) {
  if (options.criterion == ThresholdCriterion::eer) return {"eer", "the EER"};
  if (options.criterion == ThresholdCriterion::least_hter) return {"hter", "the least HTER"};
  return {"fpr", "FPR " + target_text(options.fpr)};
}

}  // namespace detail

/// Adds the errors on both sets at each threshold that is chosen on `development`. It comes after `add_curve`.
inline void add_transferred_thresholds(Findings& findings, const CurveWithFailures& development,
                                       const CurveWithFailures& evaluation, std::span<const ThresholdOptions> choices) {
  const ReportedPoints& points = findings.points;
  const bool failures = development.failed + evaluation.failed > 0;
  ReportSection section{"Thresholds from the development set"};
  for (const ThresholdOptions& choice : choices) {
    const TransferredThreshold found = transfer_threshold(development.curve, evaluation.curve, choice);
    const auto [criterion, in_words] = detail::criterion_names(choice);
    const auto threshold = detail::shown_threshold(points, found.development.threshold);
    ReportTable table{
        "At " + in_words + (threshold ? ", threshold " + detail::score_text(threshold) : ", rejecting all"),
        {"set", "FPR (FMR)", "false accepts", "FNR (FNMR)", "false rejects", "HTER"}};
    if (failures) table.header.insert(table.header.end(), {"failed", "FAR*", "FRR*", "HTER*"});
    nlohmann::json json{{"criterion", criterion}, {"threshold", detail::json_number(threshold)}};
    json["development"] =
        detail::add_set_errors(table, "development", development, found.development, points, failures);
    json["evaluation"] = detail::add_set_errors(table, "evaluation", evaluation, found.evaluation, points, failures);
    if (choice.criterion == ThresholdCriterion::fpr) json["target_fpr"] = choice.fpr;
    if (found.development.below_resolution && choice.fpr > 0)
      findings.warnings.push_back(detail::concatenate(
          "the development set's ", count_text(development.curve.impostor_pairs()), " impostor pairs cannot show ",
          in_words, ", so that threshold is the one with no false accept there"));
    findings.json["transferred_thresholds"].push_back(std::move(json));
    section.tables.push_back(std::move(table));
  }
  section.notes.emplace_back(
      "The HTER is the mean of the two error rates. The other sections are of the evaluation set.");
  if (failures) section.notes.emplace_back("* These count a failed comparison as a rejection.");
  findings.sections.push_back(std::move(section));
}

}  // namespace pairrank
