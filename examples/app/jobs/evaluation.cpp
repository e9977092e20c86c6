#include <locale>
#include <sstream>
#include <utility>

#include "app/append.hpp"
#include "app/jobs/evaluation.hpp"
#include "app/present/figures.hpp"
#include "app/wording.hpp"

namespace pairrank::app {
namespace {

constexpr const char* kSaved = "saved";

double threshold_written_as(const std::string& text) {
  std::istringstream stream(text);
  stream.imbue(std::locale::classic());
  double threshold = 0;
  if (!(stream >> threshold) || !stream.eof())
    refuse(option("certify"), " is ", excerpt(text), cure("pass a threshold, such as 0.95, or saved"));
  return threshold;
}

EvaluateOptions evaluation_options(const EvaluationRequest& request, const CurvePlan& plan, const Context& context) {
  EvaluateOptions options{.fprs = plan.points.rates,
                          .confidence = plan.points.confidence,
                          .guard = request.guard || has_requirements(request),
                          .band = request.band || (request.intervals && context.wants_plots),
                          .worst_pairs = request.worst_pairs,
                          .fpr_weight = request.fpr_weight,
                          .threads = context.threads,
                          .progress = context.progress};
  for (const double threshold : plan.points.thresholds) options.thresholds.push_back(plan.points.oriented(threshold));
  if (request.intervals) options.costs = plan.costs;
  return options;
}

std::vector<Warning> evaluation_warnings(const Evaluated& evaluated) {
  std::vector<Warning> warnings;
  if (const Index count = evaluated.own.ungrouped_rows; count > 0)
    warnings.emplace_back(count_text(count), " rows have no group; they count in the pooled rates only");
  const bool rests_on_intervals = evaluated.shows_intervals || evaluated.shows_guards || evaluated.grouped ||
                                  !evaluated.rivals.empty() || evaluated.judgement;
  if (!rests_on_intervals) return warnings;
  for (const EvaluationWarning& caveat : evaluated.own.warnings) warnings.emplace_back(caveat.message);
  return warnings;
}

}  // namespace

bool has_requirements(const EvaluationRequest& request) {
  const Requirements& limits = request.requirements;
  return limits.min_tpr || limits.max_tpr_loss || limits.max_fpr_ratio || !request.certify.empty();
}

bool needs_identities(const EvaluationRequest& request) {
  return request.intervals || request.band || request.worst_pairs != 0 || !request.reference_group.empty() ||
         has_requirements(request);
}

void check_requirements(const EvaluationRequest& request, const CurveRequest& curve) {
  validate_requirements(request.requirements);
  if (request.requirements.each_group && !has_requirements(request))
    refuse(option("each_group"), " has no requirement to judge", cure("pass one, such as ", option("min_tpr")));
  if (has_requirements(request) && curve.fprs.empty() && request.certify != kSaved)
    refuse("a requirement is judged at a false positive rate", cure("pass ", option("fprs")));
}

CurvePlan with_certified(CurvePlan plan, const EvaluationRequest& request, const std::optional<SavedThreshold>& saved) {
  if (request.certify.empty()) return plan;
  const bool is_saved = request.certify == kSaved;
  if (is_saved && !saved)
    refuse(option("certify"), " is saved, but there is no model that holds a threshold",
           cure("pass the threshold itself"));
  plan.certified = is_saved ? saved->threshold : plan.points.oriented(threshold_written_as(request.certify));
  plan.unreported.push_back(*plan.certified);
  if (is_saved && plan.points.rates.empty()) plan.points.rates = {saved->target_fpr};
  return plan;
}

std::shared_ptr<const Evaluated> evaluate_subject(const Subject& subject, const EvaluationRequest& request,
                                                  const CurvePlan& plan, const Context& context) {
  Requirements requirements = request.requirements;
  requirements.certify = plan.certified;
  if ((requirements.max_fpr_ratio || requirements.each_group) && !subject.grouped)
    refuse(option(requirements.each_group ? "each_group" : "max_fpr_ratio"), " is about groups",
           cure("pass ", option("groups")));
  const EvaluateOptions shared = evaluation_options(request, plan, context);
  // A rival's identity-weighted curve would cost a pass, and not be shown.
  EvaluateOptions own = shared;
  own.identity_weighting = request.identity_weighting.value_or(IdentityWeighting::never);
  if (subject.grouped) own.reference_group = request.reference_group;
  append(own.thresholds, plan.unreported);

  Evaluated evaluated{subject.own(std::move(own)), request.intervals, request.guard, subject.grouped};
  for (const auto& [name, evaluate] : subject.rivals) {
    Evaluation rival = evaluate(shared);
    MatcherComparison comparison = compare_matchers(evaluated.own, rival);
    evaluated.rivals.push_back({name, std::move(rival), std::move(comparison)});
  }
  if (request.worst_pairs > 0 && context.ranks.is_first()) evaluated.worst = subject.worst(evaluated.own);
  if (has_requirements(request))
    evaluated.judgement =
        judge(evaluated.own, requirements, evaluated.rivals.empty() ? nullptr : &evaluated.rivals[0].evaluation);
  evaluated.own.points.resize(shared.fprs.size() + shared.thresholds.size());
  evaluated.warnings = evaluation_warnings(evaluated);
  return std::make_shared<const Evaluated>(std::move(evaluated));
}

Measurement with_evaluation(Measurement result, std::shared_ptr<const Evaluated> evaluated) {
  for (const EvaluatedPoint& point : evaluated->own.points)
    if (point.guard && evaluated->shows_guards) result.guards.push_back(*point.guard);
  append(result.warnings, evaluated->warnings);
  result.evaluated = std::move(evaluated);
  return result;
}

}  // namespace pairrank::app
