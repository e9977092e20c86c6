

#include <memory>
#include <utility>
#include <variant>

#include "app/append.hpp"
#include "app/checks/direction.hpp"
#include "app/engine/measuring.hpp"
#include "app/engine/pair_lists.hpp"
#include "app/inputs/rows.hpp"
#include "app/inputs/scores.hpp"
#include "app/jobs/evaluation.hpp"
#include "app/present/figures.hpp"
#include "app/scores.hpp"
#include "app/wording.hpp"

namespace pairrank::app {
namespace {

bool has_second_system(const ScoresSource& source) {
  if (const auto* const file = std::get_if<TrialFile>(&source))
    return !file->versus.empty() || !file->versus_column.empty();
  const auto* const trials = std::get_if<TrialsInMemory>(&source);
  return trials != nullptr && trials->versus;
}

bool wants_identities(const ScoresRequest& request) {
  const ScoresSource& source = *request.scores;
  const auto* const file = std::get_if<TrialFile>(&source);
  return needs_identities(request.evaluation) || has_second_system(source) ||
         std::holds_alternative<TrialsInMemory>(source) || (file != nullptr && !file->labels.empty());
}

void check_scores_request(const ScoresRequest& request) {
  if (!request.scores)
    refuse("pass ", option("genuine"), " FILE ", option("impostor"), " FILE, or FILE ", option("format"), " NAME");
  if (request.curve.confidence && !request.evaluation.guard && !wants_identities(request))
    refuse(option("confidence"), " requires ", option("guard"), " or ", option("intervals"));
  if (request.evaluation.requirements.max_tpr_loss && !has_second_system(*request.scores))
    refuse(option("max_tpr_loss"), " needs a second system", cure("pass ", option("versus")),
           cure(option("versus_column")));
  check_requirements(request.evaluation, request.curve);
  const DevelopmentRequest& development = request.development;
  if (!development.criteria.empty() && !development.scores)
    refuse(option("criterion"), " needs development scores", cure("pass ", option("dev")));
  for (const std::string& criterion : development.criteria)
    if (criterion != "eer" && criterion != "hter" && criterion != "fpr")
      refuse(option("criterion"), " '", criterion, "' is unknown", cure("pass eer, hter or fpr"));
}

/// Refuses what needs the groups' intervals where they can have none.
std::vector<Warning> split_group_warnings(const ScoreSet& set, const ScoresRequest& request) {
  if (!set.samples || set.trials.groups.empty() || !set.samples->groups.empty()) return {};
  const Phrase cause =
      phrase(option("group"), " ", request.reading.group, " puts the trials of one key in several groups");
  const Requirements& limits = request.evaluation.requirements;
  if (limits.max_fpr_ratio || limits.max_tpr_loss || limits.each_group || !request.evaluation.reference_group.empty())
    refuse(cause, ", so they cannot be compared with intervals",
           cure("pass a table of each key's identity and group as ", option("labels")));
  return {Warning(cause, ", so their rates have no intervals", cure("give each key's group in ", option("labels")))};
}

/// `name` is that of the scores' file, or of a second system.
std::vector<Warning> check_scores_direction(const RocCurve& curve, const std::string& name,
                                            const ScoresRequest& request) {
  const Phrase turn_round = path_of(*request.scores).empty()
                                ? phrase("negate the scores")
                                : phrase(request.distances ? "leave out " : "pass ", option("distance"));
  Diagnostic mend = cure("if a ", request.distances ? "higher" : "lower", " number is the better match, ", turn_round);
  mend.file = name;
  return check_direction(curve, mend, request.reading.as_listed);
}

std::vector<ThresholdOptions> threshold_choices(const ScoresRequest& request, const std::vector<double>& targets) {
  std::vector<std::string> criteria = request.development.criteria;
  if (criteria.empty()) criteria.emplace_back(request.curve.fprs.empty() ? "eer" : "fpr");
  std::vector<ThresholdOptions> choices;
  for (const std::string& criterion : criteria) {
    if (criterion == "eer") choices.push_back({ThresholdCriterion::eer});
    if (criterion == "hter") choices.push_back({ThresholdCriterion::least_hter});
    if (criterion != "fpr") continue;
    for (const double target : targets) choices.push_back({ThresholdCriterion::fpr, target});
  }
  return choices;
}

SetSize size_of_set(const ScoreSet& set, const RocCurve& curve) {
  return {curve.genuine_pairs(), curve.impostor_pairs(), set.trials.failed_genuine + set.trials.failed_impostor};
}

Measurement with_transfers(Measurement result, const ScoreSet& evaluation, const ScoresRequest& request) {
  const DevelopmentRequest& asked = request.development;
  ScoreReading reading = request.reading;
  reading.trials = asked.trials;
  reading.group.clear();
  if (!asked.subset.empty()) reading.subset = asked.subset;
  const ScoreSet set = read_scores(*asked.scores, reading, {.distances = request.distances});
  if (set.files == evaluation.files && reading.subset == request.reading.subset)
    result.warnings.emplace_back("the development and the evaluation scores are the same, so the errors are flattered");
  for (InputRecord input : set.trials.inputs) {
    input.role = "development " + input.role;
    result.inputs.push_back(std::move(input));
  }
  append(result.warnings, warnings_of(set.trials.inputs));

  const RocCurve curve = naming_file(set.files, [&] { return curve_of(set); });
  append(result.warnings, check_scores_direction(curve, set.files, request));
  Transfers transfers{size_of_set(set, curve), size_of_set(evaluation, *result.curve),
                      threshold_choices(request, result.points.rates)};
  for (const ThresholdOptions& choice : transfers.choices) {
    transfers.thresholds.push_back(transfer_threshold(curve, *result.curve, choice));
    if (transfers.thresholds.back().development.below_resolution && choice.fpr > 0)
      result.warnings.emplace_back("the development set's ", count_text(curve.impostor_pairs()),
                                   " impostor pairs cannot show FPR ", target_text(choice.fpr),
                                   ", so that threshold is the one with no false accept there");
  }
  result.transfers = std::move(transfers);
  return result;
}

Measurement with_trial_groups(Measurement result, const Trials& trials) {
  for (const double target : result.points.rates)
    result.trial_groups.push_back(groups_at(trials, result.curve->at_fpr(target).threshold));
  for (const double threshold : result.points.thresholds)
    result.trial_groups.push_back(groups_at(trials, result.points.oriented(threshold)));
  if (const Index count = result.trial_groups.at(0).ungrouped_trials; count > 0)
    result.warnings.emplace_back(count_text(count), " trials have no group; they count in the pooled rates only");
  return result;
}

std::shared_ptr<const Evaluated> evaluate_systems(const ScoreSet& set, const EvaluationRequest& request,
                                                  const CurvePlan& plan, const Context& context) {
  const TrialSamples& samples = *set.samples;
  const std::vector<int> identities = identity_codes(samples.identities);
  Subject subject{.grouped = !samples.groups.empty()};
  subject.own = [&](const EvaluateOptions& options) {
    return evaluate_listed(set.trials.scores, samples.pairs, identities, samples.groups, options);
  };
  const auto evaluate_rival = [&](const EvaluateOptions& options) {
    return evaluate_listed(*set.rival, samples.pairs, identities, samples.groups, options);
  };
  if (set.rival) subject.rivals.push_back({set.rival_name, evaluate_rival});
  subject.worst = [&](const Evaluation&) { return Worst{{samples.identities, samples.keys}}; };
  return evaluate_subject(subject, request, plan, context);
}

CurveOrigin scores_origin(const ScoreSet& set, bool distances) {
  if (!set.files.empty())
    return {.title = (distances ? "Distances of " : "Scores of ") + set.files, .has_scores = true};
  if (!set.samples) return {.title = "Listed scores", .has_scores = true};
  return {.title = "Listed trials", .rows = std::ssize(set.samples->identities), .has_scores = true};
}

}  // namespace

Measurement scores(const ScoresRequest& request, const Context& context) {
  CurvePlan plan = with_certified(plan_curve(request.curve, request.distances), request.evaluation, std::nullopt);
  check_scores_request(request);
  const ScoreSet set = read_scores(*request.scores, request.reading,
                                   {.distances = request.distances, .identities = wants_identities(request)});
  const Trials& trials = set.trials;
  const LeftOut left_out{trials.failed_genuine, trials.failed_impostor, trials.spoofs};
  std::vector<Warning> of_reading = split_group_warnings(set, request);
  append(of_reading, warnings_of(trials.inputs));
  append(of_reading, left_out_warnings(left_out));

  if (std::holds_alternative<ScoresInMemory>(*request.scores) && !request.reading.as_listed)
    check_not_labels(set.scores);
  RocCurve curve = naming_file(set.files, [&] { return curve_of(set); });
  const std::vector<Warning> of_direction = check_scores_direction(curve, set.files, request);
  Measurement result =
      read_curve(std::make_shared<const RocCurve>(std::move(curve)), scores_origin(set, request.distances), plan);
  result.inputs = trials.inputs;
  if (!std::holds_alternative<TrialsInMemory>(*request.scores)) result.left_out = left_out;
  if (request.development.scores) result = with_transfers(std::move(result), set, request);
  const bool groups_have_intervals = set.samples && !set.samples->groups.empty();
  if (!trials.groups.empty() && !groups_have_intervals) result = with_trial_groups(std::move(result), trials);

  result = with_data_warnings(std::move(result), of_reading, of_direction);

  if (set.samples) {
    plan.points = result.points;
    result.identities_from = set.samples->source;
    result = with_evaluation(std::move(result), evaluate_systems(set, request.evaluation, plan, context));
    for (const Rival& rival : result.evaluated->rivals)
      append(result.warnings, check_scores_direction(rival.evaluation.curve, rival.name, request));
  } else if (request.evaluation.guard) {
    result.guards = independent_guards(set.scores.impostor, *result.curve, result.points);
  }
  write_any_curve(result, request.curve, context);
  return result;
}

}  // namespace pairrank::app
