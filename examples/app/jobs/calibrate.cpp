#include <memory>
#include <utility>

#include "app/append.hpp"
#include "app/calibrate.hpp"
#include "app/checks/rates.hpp"
#include "app/engine/ratios.hpp"
#include "app/inputs/rows.hpp"
#include "app/inputs/scores.hpp"
#include "app/inputs/systems.hpp"
#include "app/jobs/curve.hpp"

namespace pairrank::app {
namespace {

/// The ratios pass through `trials` and back, since they may be too many to copy.
void measure_ratios(Trials trials, const CalibrateRequest& request, const Context& context, CalibrateResult& result) {
  constexpr double kRounding = 1e-9;  // scores that tell nothing have a Cllr of 1
  trials.scores = std::move(result.llrs);
  ScoreSet set = split_by_class(std::move(trials), result.first_file());
  const auto curve = std::make_shared<const RocCurve>(curve_of(set));
  result.llrs = std::move(set.trials.scores);
  const Measurement& measured =
      result.measured.emplace(measure_curve(curve, {.has_scores = true}, request.curve, context));
  append(result.warnings, measured.warnings);
  if ((measured.costs ? measured.costs->cllr : cllr(*curve)) > 1 + kRounding)
    result.warnings.emplace_back("the Cllr is above 1, so these ratios mislead",
                                 cure("fit the model on trials like these"));
}

}  // namespace

CalibrateResult calibrate(const CalibrateRequest& request, const Context& context) {
  check_level("prior", request.prior);
  check_level("fit_prior", request.fit_prior);
  plan_curve(request.curve);  // only to refuse it before the work
  const std::optional<LlrModel> given = request.apply.empty() ? request.model : load_ratios(request.apply);
  const bool in_memory = std::holds_alternative<SystemsInMemory>(request.systems);

  NamedSystems systems = read_systems(request.systems, !given, context.threads);
  const bool labelled = !systems.trials.genuine.empty();
  if (!labelled && !in_memory && !given)
    refuse(in_file(systems.names[0]), "its scores have no labels", cure("name the file of ", option("trials"), " too"));
  if (!labelled && !in_memory && request.scores_out.empty())
    refuse("these scores have no labels to be judged by", cure("pass ", option("scores_out")));
  if (given) match_systems_to(*given, request.apply.empty() ? "the model" : request.apply, systems);
  SystemScores& sound = systems.trials;
  const std::vector<Index> failed = mark_failures(sound, request.failed_score);
  const SystemScores listed = request.scores_out.empty() ? SystemScores{} : SystemScores{{}, sound.genuine, sound.keys};
  Trials trials = drop_failed_trials(sound);
  const LeftOut left_out{trials.failed_genuine, trials.failed_impostor, trials.spoofs};

  CalibrateResult result{.systems = systems.names,
                         .in_memory = in_memory,
                         .remarks = systems.remarks,
                         .model = given.value_or(LlrModel{}),
                         .out = request.out,
                         .scores_out = request.scores_out,
                         .prior = request.prior,
                         .inputs = trials.inputs,
                         .warnings = warnings_of(trials.inputs)};
  if (labelled) append(result.warnings, left_out_warnings(left_out));
  if (!given) fit_ratios(sound, request.fit_prior, result);
  apply_ratios(std::move(sound.scores), result);
  if (labelled) measure_ratios(std::move(trials), request, context, result);
  if (result.measured) result.measured->left_out = left_out;
  restore_failures(result.llrs, failed);

  if (!request.out.empty()) save_ratios(request.out, result.model);
  if (!request.scores_out.empty()) write_ratios(listed, result);
  return result;
}

}  // namespace pairrank::app
