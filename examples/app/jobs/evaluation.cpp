#include <utility>

#include "app/append.hpp"
#include "app/jobs/evaluation.hpp"
#include "app/present/figures.hpp"
#include "app/wording.hpp"

namespace pairrank::app {
namespace {

EvaluateOptions evaluation_options(const EvaluationRequest& request, const CurvePlan& plan, const Context& context) {
  EvaluateOptions options{.fprs = plan.points.rates,
                          .confidence = plan.points.confidence,
                          .guard = request.guard,
                          .band = request.band || (request.intervals && context.wants_plots),
                          .worst_pairs = request.worst_pairs,
                          .fpr_weight = request.fpr_weight,
                          .threads = context.threads,
                          .progress = context.progress};
  for (const double threshold : plan.points.thresholds) options.thresholds.push_back(plan.points.oriented(threshold));
  if (request.intervals) options.costs = plan.costs;
  return options;
}

std::vector<Warning> evaluation_warnings(const Evaluated& evaluated, bool guarded) {
  std::vector<Warning> warnings;
  if (const Index count = evaluated.own.ungrouped_rows; count > 0)
    warnings.emplace_back(count_text(count), " rows have no group; they count in the pooled rates only");
  const bool rests_on_intervals =
      evaluated.shows_intervals || guarded || evaluated.grouped || !evaluated.rivals.empty() || evaluated.judgement;
  if (!rests_on_intervals) return warnings;
  for (const EvaluationWarning& caveat : evaluated.own.warnings) warnings.emplace_back(caveat.message);
  return warnings;
}

}  // namespace

bool has_requirements(const EvaluationRequest& request) {
  const Requirements& limits = request.requirements;
  return limits.min_tpr || limits.max_tpr_loss || limits.max_fpr_ratio;
}

bool needs_identities(const EvaluationRequest& request) {
  return request.intervals || request.band || request.worst_pairs != 0 || !request.reference_group.empty() ||
         has_requirements(request);
}

void check_requirements(const EvaluationRequest& request, const CurveRequest& curve) {
  validate_requirements(request.requirements);
  if (has_requirements(request) && curve.fprs.empty())
    refuse("a requirement is judged at a false positive rate", cure("pass ", option("fprs")));
}

std::shared_ptr<const Evaluated> evaluate_subject(const Subject& subject, const EvaluationRequest& request,
                                                  const CurvePlan& plan, const Context& context) {
  if (request.requirements.max_fpr_ratio && !subject.grouped)
    refuse(option("max_fpr_ratio"), " compares groups", cure("pass ", option("groups")));
  const EvaluateOptions shared = evaluation_options(request, plan, context);
  // A rival's groups and identity-weighted rates are not shown, and the latter would cost a pass.
  EvaluateOptions own = shared;
  own.identity_weighting = request.identity_weighting.value_or(IdentityWeighting::never);
  if (subject.grouped) own.reference_group = request.reference_group;
  append(own.thresholds, plan.unreported);

  Evaluated evaluated{subject.own(std::move(own)), request.intervals, subject.grouped};
  for (const auto& [name, evaluate] : subject.rivals) {
    Evaluation rival = evaluate(shared);
    MatcherComparison comparison = compare_matchers(evaluated.own, rival);
    evaluated.rivals.push_back({name, std::move(rival), std::move(comparison)});
  }
  if (request.worst_pairs > 0 && context.ranks.is_first()) evaluated.worst = subject.worst();
  if (has_requirements(request))
    evaluated.judgement = judge(evaluated.own, request.requirements,
                                evaluated.rivals.empty() ? nullptr : &evaluated.rivals[0].evaluation);
  evaluated.own.points.resize(shared.fprs.size() + shared.thresholds.size());
  evaluated.warnings = evaluation_warnings(evaluated, request.guard);
  return std::make_shared<const Evaluated>(std::move(evaluated));
}

Measurement with_evaluation(Measurement result, std::shared_ptr<const Evaluated> evaluated) {
  for (const EvaluatedPoint& point : evaluated->own.points)
    if (point.guard) result.guards.push_back(*point.guard);
  append(result.warnings, evaluated->warnings);
  result.evaluated = std::move(evaluated);
  return result;
}

}  // namespace pairrank::app
