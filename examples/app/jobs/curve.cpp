#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "app/append.hpp"
#include "app/checks/rates.hpp"
#include "app/engine/curves.hpp"
#include "app/engine/ratios.hpp"
#include "app/jobs/curve.hpp"
#include "app/present/figures.hpp"

namespace pairrank::app {
namespace {

LlrModel llr_of_scores(const std::string& path, bool distances) {
  LlrModel model = load_ratios(path);
  if (model.systems.size() > 1)
    refuse(path, " fuses ", model.systems.size(), " systems", cure("give them all to pairrank calibrate --apply"));
  double& weight = model.systems[0].weight;
  if (distances) weight = -weight;
  if (weight <= 0)
    refuse(path, " was fitted on scores whose better matches lie at the other end", cure("fit it on these ones"));
  return model;
}

}  // namespace

std::vector<double> usual_rates(double trials, double most) {
  // Rates down to one in a million are quoted so widely that they are given as soon as one error can show them.
  constexpr double kQuotedInverse = 1e6;
  constexpr double kErrorsForRarerRates = 100;
  std::vector<double> rates;
  for (double inverse = 10; inverse <= trials; inverse *= 10) {
    if (inverse > kQuotedInverse && trials < kErrorsForRarerRates * inverse) break;
    if (1 / inverse <= most) rates.push_back(1 / inverse);
  }
  if (rates.empty()) rates.push_back(std::min(0.1, most));
  return rates;
}

std::optional<bool> threshold_holds(const RocCurve& curve, const SavedThreshold& saved) {
  constexpr double kTolerated = 2;  // `learn` calls a threshold supported within this factor
  const auto pairs = double(curve.impostor_pairs());
  const double seen = curve.at_threshold(saved.threshold).fpr * pairs;
  const double expected = saved.target_fpr * pairs;
  if (seen <= kTolerated * expected) return expected >= 1 ? std::optional(true) : std::nullopt;
  const bool is_beyond_luck = seen - 2 * std::sqrt(seen) > expected;
  return is_beyond_luck ? std::optional(false) : std::nullopt;
}

CurvePlan plan_curve(const CurveRequest& request, bool distances) {
  check_rates("fprs", request.fprs);
  check_thresholds(request.thresholds);
  CurvePlan plan{{request.fprs, request.thresholds, distances, request.confidence.value_or(kUsualConfidence)},
                 request.costs};
  check_level("confidence", plan.points.confidence);
  if (!request.llr_model.empty()) plan.llr = llr_of_scores(request.llr_model, distances);
  for (const DetectionCostOptions& setting : plan.costs) {
    const double ratio = bayes_threshold(setting);  // which refuses a bad cost
    if (plan.llr) plan.points.thresholds.push_back(plan.points.oriented(plan.llr->threshold_for(ratio)));
  }
  return plan;
}

Measurement read_curve(std::shared_ptr<const RocCurve> curve, CurveOrigin origin, const CurvePlan& plan) {
  Measurement result{std::move(origin), std::move(curve), plan.points};
  const RocCurve& counted = *result.curve;
  if (counted.sampled_body()) result.points.sampled_from = counted.sampled_body()->exact_fpr;
  result.exact_summary = exact_summary(counted, plan.points.confidence);
  std::vector<double>& targets = result.points.rates;
  if (targets.empty()) targets = usual_rates(double(counted.impostor_pairs()), counted.max_fpr());
  for (const double target : targets)
    if (counted.at_fpr(target).below_resolution && target > 0)
      result.warnings.emplace_back(count_text(counted.impostor_pairs()), " impostor pairs cannot show an FPR of ",
                                   target, ", so that row gives the TPR with no false accept");
  if (plan.costs.empty()) return result;

  std::optional<LlrModel> to_llr = plan.llr;
  const bool may_be_ratios = result.origin.has_scores && !plan.points.distances;
  if (!to_llr && may_be_ratios) to_llr = LlrModel{.systems = {{.weight = 1}}};
  result.costs = costs_of(counted, result.origin.has_scores, plan.costs, to_llr);
  result.costs->through_model = plan.llr.has_value();
  return result;
}

Measurement with_data_warnings(Measurement result, const std::vector<Warning>& of_reading,
                               const std::vector<Warning>& of_scores) {
  result.origin.warnings = of_reading;
  append(result.origin.warnings, of_scores);
  result.warnings.insert(result.warnings.begin(), of_reading.begin(), of_reading.end());
  append(result.warnings, of_scores);
  return result;
}

void write_any_curve(const Measurement& result, const CurveRequest& request, const Context& context) {
  constexpr std::int64_t kManyPoints = 1'000'000;  // about as many rows as a spreadsheet opens
  constexpr std::int64_t kPointsPerMegabyte = 14'000;
  if (request.curve_file.empty()) return;
  const std::vector<RocPoint> vertices = vertices_of(*result.curve, request.curve_points);
  const std::int64_t count = std::ssize(vertices);
  if (!request.curve_points && count > kManyPoints)
    context.say(Warning("writing ", count_text(count), " points, about ", count_text(count / kPointsPerMegabyte),
                        " MB, to ", request.curve_file, cure(option("curve_points"), " 1000 would thin them")));
  write_vertices(request.curve_file, vertices, result.points, result.curve->sampled_body());
}

std::vector<Warning> left_out_warnings(const LeftOut& left_out) {
  std::vector<Warning> warnings;
  if (left_out.failed_genuine + left_out.failed_impostor > 0)
    warnings.emplace_back("failed comparisons are left out of every rate: ", left_out.failed_genuine, " genuine and ",
                          left_out.failed_impostor, " impostor");
  if (left_out.spoofs > 0)
    warnings.emplace_back(count_text(left_out.spoofs),
                          " presentation attacks (probe_attack_type, or the label spoof) are left out");
  return warnings;
}

Measurement measure_curve(std::shared_ptr<const RocCurve> curve, const CurveOrigin& origin, const CurveRequest& request,
                          const Context& context) {
  Measurement result = read_curve(std::move(curve), origin, plan_curve(request));
  if (origin.has_scores) result.left_out = LeftOut{};
  append(result.warnings, origin.warnings);
  write_any_curve(result, request, context);
  return result;
}

}  // namespace pairrank::app
