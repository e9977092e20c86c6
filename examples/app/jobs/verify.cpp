#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>
#include <variant>
#include <vector>

#include "app/append.hpp"
#include "app/checks/direction.hpp"
#include "app/checks/labels.hpp"
#include "app/checks/rates.hpp"
#include "app/engine/measuring.hpp"
#include "app/engine/pair_lists.hpp"
#include "app/engine/stored_model.hpp"
#include "app/inputs/pairs.hpp"
#include "app/inputs/rows.hpp"
#include "app/jobs/checkpoint.hpp"
#include "app/jobs/evaluation.hpp"
#include "app/jobs/long_run_notice.hpp"
#include "app/present/figures.hpp"
#include "app/verify.hpp"

namespace pairrank::app {
namespace {

/// One matcher's samples, and where its counts are saved.
struct Entrant {
  Entrant(Samples read, const std::string& path) : samples(std::move(read)), checkpoint(path, samples) {}

  Samples samples;
  CheckpointFile checkpoint;
};

struct Entrants {
  Entrant own;
  std::vector<Entrant> rivals{};
};

bool is_listed(const VerifyRequest& request) { return !request.pairs.path.empty(); }

/// Whether the request asks for more than the curve.
bool evaluates(const VerifyRequest& request) {
  return needs_identities(request.evaluation) || request.evaluation.guard || request.curve.confidence ||
         request.rival.given() || !request.samples.reading.group.empty() || request.choice.max_rows_per_identity != 0;
}

void check_verify_request(const VerifyRequest& request) {
  const double max_fpr = request.choice.max_fpr.value_or(1);
  check_rates("max_fpr", {&max_fpr, 1});
  for (const double fpr : request.curve.fprs)
    if (fpr > max_fpr)
      refuse(option("fprs"), " ", fpr, " is beyond ", option("max_fpr"), " ", max_fpr,
             cure("raise ", option("max_fpr")));
  if (request.evaluation.requirements.max_tpr_loss && !request.rival.given())
    refuse(option("max_tpr_loss"), " needs a second matcher", cure("pass ", option("versus")),
           cure(option("versus_similarity")), cure(option("versus_model")));
  check_requirements(request.evaluation, request.curve);
  const bool chooses_pairs =
      request.samples.gallery || !request.samples.reading.session.empty() || request.choice.max_rows_per_identity != 0;
  if (is_listed(request) && chooses_pairs)
    refuse(option("pairs"), " says which pairs count",
           cure("leave out ", option("gallery"), ", ", option("sessions"), " and ", option("max_rows_per_identity")));
  if (!request.gallery_sizes.empty() && (request.samples.gallery || is_listed(request)))
    refuse(option("sizes"), " draws its galleries from all the rows of one set",
           cure("leave out any gallery and list of pairs"));
  if (request.samples.gallery && request.choice.max_rows_per_identity != 0)
    refuse(option("gallery"), " takes no cap on rows", cure("leave out ", option("max_rows_per_identity")));
  if (request.weights && request.samples.gallery)
    refuse("a weighted curve takes no ", option("gallery"), cure("leave one of them out"));
}

Samples with_any_weights(Samples samples, const VerifyRequest& request) {
  if ((request.weights || !samples.weights.empty()) && (is_listed(request) || !request.gallery_sizes.empty()))
    refuse(option(is_listed(request) ? "pairs" : "sizes"), " takes no weights for another population",
           cure("leave one of them out"));
  if (!request.weights) return samples;
  if (!samples.weights.empty())
    refuse(option("weights"), " and ", option("target_shares"), " both weigh the rows", cure("leave one of them out"));
  const std::span<const double> given = *request.weights;
  const KeptRows& kept = samples.kept;
  check_label_count("weights", given.size(), kept.drops() ? kept.given : samples.rows.rows());
  for (Index row = 0; row < samples.rows.rows(); ++row) samples.weights.push_back(given[kept.as_given(row)]);
  samples.weights_of = request.weights_of;
  return samples;
}

Entrants read_entrants(const VerifyRequest& request, std::span<const RivalSource> sources) {
  Samples own = read_samples(request.samples,
                             {.labelled = !is_listed(request) || evaluates(request), .has_rival = !sources.empty()});
  check_reachable("thresholds", request.curve.thresholds, own);
  std::vector<Entrant> rivals;
  rivals.reserve(sources.size());
  std::string checkpoint = request.checkpoint;
  for (const RivalSource& source : sources) {
    if (!checkpoint.empty()) checkpoint += ".versus";
    rivals.emplace_back(with_any_weights(read_rival(own, request.samples, source), request), checkpoint);
  }
  return {{with_any_weights(std::move(own), request), request.checkpoint}, std::move(rivals)};
}

std::optional<SavedThreshold> saved_threshold_of(const Samples& samples) {
  return samples.model ? saved_threshold(*samples.model) : std::nullopt;
}

RowNames names_as_given(const Embeddings& rows, const KeptRows& kept) {
  const auto scattered = [&](const std::vector<std::string>& names) {
    if (!kept.drops() || names.empty()) return names;
    std::vector<std::string> all(kept.given);
    for (std::size_t row = 0; row < names.size(); ++row) all[kept.rows[row]] = names[row];
    return all;
  };
  return {scattered(rows.identities), scattered(rows.keys)};
}

/// Finds the suspects, and numbers them and the worst pairs as the user does, whatever rows were dropped.
Worst worst_as_given(Evaluation& evaluation, const Samples& samples, const Pooling& pooling,
                     const SuspectOptions& options) {
  const KeptRows first = pooling.pools_probes() ? KeptRows{} : samples.kept;
  const KeptRows of_gallery = pooling.pools_gallery() ? KeptRows{} : samples.gallery_kept;
  const KeptRows& second = samples.gallery ? of_gallery : first;
  Suspects suspects = suspects_among(samples, options);
  for (auto* const pairs : {&evaluation.highest_impostors, &evaluation.lowest_genuine, &suspects.identities})
    for (ScoredPair& pair : *pairs) pair = {first.as_given(pair.first), second.as_given(pair.second), pair.score};
  for (SuspectRow& suspect : suspects.rows) {
    suspect.row = first.as_given(suspect.row);
    suspect.nearest_row = second.as_given(suspect.nearest_row);
  }
  Worst worst{.rows = names_as_given(samples.rows, first), .suspects = std::move(suspects)};
  if (samples.gallery) worst.gallery = names_as_given(*samples.gallery, second);
  return worst;
}

/// `evaluate` takes an `Entrant` and the options.
std::shared_ptr<const Evaluated> evaluate_entrants(const Entrants& entrants, const auto& evaluate,
                                                   const VerifyRequest& whole, const CurvePlan& plan,
                                                   const Context& context) {
  const Samples& samples = entrants.own.samples;
  EvaluationRequest request = whole.evaluation;

  Subject subject{.grouped = !samples.rows.groups.empty()};
  subject.own = [&](EvaluateOptions options) { return evaluate(entrants.own, std::move(options)); };
  for (const Entrant& rival : entrants.rivals)
    subject.rivals.push_back(
        {rival.samples.matcher_name, [&](EvaluateOptions options) { return evaluate(rival, std::move(options)); }});
  subject.worst = [&](Evaluation& evaluation) {
    return worst_as_given(evaluation, samples, whole.samples.pooling,
                          {request.worst_pairs, context.threads, context.progress});
  };
  if (request.intervals && !request.identity_weighting)
    request.identity_weighting = IdentityWeighting::where_few_dominate;
  return evaluate_subject(subject, request, plan, context);
}

/// The target FPRs if none is asked for, where they must be known before the curve is.
std::vector<double> default_targets(const PairChoice& choice, double pairs) {
  // `false_accepts` serves the lowest FPR, and at the lowest that a large set can show it would save nothing.
  constexpr double kInverseOfLowestSampledFpr = 1e6;
  if (choice.impostor_pairs > 0) pairs = std::min(pairs, double(choice.impostor_pairs));
  if (choice.false_accepts > 0) pairs = std::min(pairs, kInverseOfLowestSampledFpr);
  return usual_rates(pairs, choice.max_fpr.value_or(1));
}

/// None if the whole curve is to be exact.
std::optional<double> exact_fpr_for(const Entrant& own, const std::vector<Index>& rows, const PairChoice& choice,
                                    std::vector<double> named_fprs) {
  constexpr double kManyPairs = 1e9;
  constexpr double kUsualExactFpr = 1e-4;
  // An earlier release counted everything, and its checkpoint is of use only to a run that does so too.
  const bool is_settled = choice.max_fpr || choice.samples_pairs() || own.checkpoint.is_of_earlier_version();
  const Index columns = own.samples.gallery ? own.samples.gallery->rows() : std::ssize(rows);
  const bool has_few_rows = double(rows.size()) * double(columns) <= kManyPairs;
  if (!choice.exact_fpr && (is_settled || has_few_rows || impostor_pairs_of(own.samples, rows) <= kManyPairs))
    return std::nullopt;
  named_fprs.push_back(choice.exact_fpr.value_or(kUsualExactFpr));
  return std::ranges::max(named_fprs);
}

/// For `PairRocOptions` and `EvaluateOptions` alike.
void choose_pairs(auto& options, const PairChoice& choice, const Samples& samples) {
  options.max_fpr = choice.max_fpr.value_or(1);
  options.exact_fpr = choice.exact_fpr;
  options.weights = samples.weights;
  options.weights_of = samples.weights_of;
  options.false_accepts = choice.false_accepts;
  options.impostor_pairs = choice.impostor_pairs;
  options.seed = choice.seed;
  options.memory_limit = choice.memory_limit;
  options.max_genuine_pairs = choice.max_genuine_pairs;
}

Context with_long_run_notice(Context context) {
  context.progress = [draw = context.progress, say = context.say,
                      notice = std::make_shared<LongRunNotice>()](const Progress& progress) {
    if (const auto warning = notice->after(progress)) say(*warning);
    return draw ? draw(progress) : Flow::proceed;
  };
  return context;
}

RocCurve count_all_pairs(const Entrant& own, const PairChoice& choice, const CurvePlan& plan, const Context& context) {
  PairRocOptions options{.thresholds = plan.points.thresholds, .lowest_fpr = choice.lowest_fpr};
  append(options.thresholds, plan.unreported);
  choose_pairs(options, choice, own.samples);
  own.checkpoint.prepare(options, own.samples, context);
  if (choice.samples_pairs() && !options.lowest_fpr) options.lowest_fpr = std::ranges::min(plan.points.rates);
  return count_pairs(own.samples, options);
}

/// A point that has no threshold rejects every pair.
std::vector<double> thresholds_of(const RocCurve& curve, const ReportedPoints& points) {
  std::vector<double> thresholds;
  thresholds.reserve(points.rates.size() + points.thresholds.size());
  for (const double target : points.rates) thresholds.push_back(curve.at_fpr(target).threshold.value_or(HUGE_VAL));
  append(thresholds, points.thresholds);
  return thresholds;
}

CurveOrigin all_pairs_origin(const SamplesSource& source, const Samples& samples, Index used_rows, bool is_sampled) {
  const auto named = [](const RowsSource& rows) {
    return (std::holds_alternative<RowsInMemory>(rows) ? "the " : "") + name_of(rows);
  };
  CurveOrigin origin{.title = is_sampled ? "Sampled pairs of " : "All pairs of ",
                     .similarity = samples.matcher_name,
                     .rows = used_rows,
                     .unused_rows = samples.rows.rows() - used_rows,
                     .dimension = samples.rows.columns(),
                     .identities = samples.identity_count,
                     .gallery_rows = samples.gallery ? samples.gallery->rows() : 0};
  origin.title += named(source.rows) + (source.gallery ? " with " + named(*source.gallery) : "");
  origin.title += ", " + samples.matcher_name;
  const std::string session = source.reading.session.empty() ? "session" : source.reading.session;
  if (!samples.rows.sessions.empty())
    origin.opening.push_back("Pairs with one identity and one " + session + " are left out.");
  return origin;
}

Measurement measure_all_pairs(const Entrants& entrants, const VerifyRequest& request, CurvePlan plan,
                              const Context& given) {
  PairChoice choice = request.choice;
  const Context context = choice.samples_pairs() ? given : with_long_run_notice(given);
  const Samples& samples = entrants.own.samples;
  const std::vector<Index> rows = rows_in_use(samples, choice.max_rows_per_identity, choice.seed);
  choice.exact_fpr = exact_fpr_for(entrants.own, rows, choice, plan.points.rates);
  const bool needs_targets = evaluates(request) || (choice.samples_pairs() && !choice.lowest_fpr);
  if (needs_targets && plan.points.rates.empty())
    plan.points.rates = default_targets(choice, impostor_pairs_of(samples, rows));

  const auto evaluate = [&](const Entrant& entrant, EvaluateOptions options) {
    choose_pairs(options, choice, entrant.samples);
    options.max_rows_per_identity = choice.max_rows_per_identity;
    // The band is saved so that a rerun with plots can resume. Earlier versions did not save it unasked.
    if (request.evaluation.intervals && !request.checkpoint.empty() && !entrant.checkpoint.is_of_earlier_version())
      options.band = true;
    entrant.checkpoint.prepare(options, entrant.samples, context);
    return evaluate_pairs(entrant.samples, std::move(options));
  };
  std::shared_ptr<const Evaluated> evaluated;
  std::shared_ptr<const RocCurve> curve;
  if (evaluates(request)) {
    evaluated = evaluate_entrants(entrants, evaluate, request, plan, context);
    curve = {evaluated, &evaluated->own.curve};
  } else {
    curve = std::make_shared<const RocCurve>(count_all_pairs(entrants.own, choice, plan, context));
  }
  if (!context.ranks.is_first()) return {};

  const bool is_sampled = curve->sampling().has_value();
  Measurement result =
      read_curve(curve, all_pairs_origin(request.samples, samples, std::ssize(rows), is_sampled), plan);
  result.checkpoint = request.checkpoint;
  result.resumed = entrants.own.checkpoint.resumed();
  const bool counts_plain_pairs = !samples.gallery && samples.rows.sessions.empty() && samples.weights.empty();
  if (context.wants_plots && counts_plain_pairs)
    result.random_pairs = curve_of_random_pairs(samples, rows, choice.seed, context.threads);
  if (!request.gallery_sizes.empty())
    result.galleries = fpirs_of_galleries(samples, {request.gallery_sizes, thresholds_of(*curve, result.points),
                                                    plan.points.confidence, context.threads, given.progress});
  if (evaluated) return with_evaluation(std::move(result), evaluated);
  return result;
}

void refuse_any_rates(const VerifyRequest& request) {
  const CurveRequest& curve = request.curve;
  if (evaluates(request) || !curve.fprs.empty() || !curve.thresholds.empty() || !curve.costs.empty() ||
      !curve.curve_file.empty())
    refuse(in_file(request.pairs.path), "it does not label both genuine and impostor pairs, so it has no rates",
           cure("label them"), cure("ask only for ", option("scores_out")));
}

Measurement read_listed_curve(const PairList& list, const Eigen::VectorXd& scores, const std::string& path,
                              CurveOrigin origin, const CurvePlan& plan) {
  RocCurve curve = naming_file(path, [&] { return curve_of_list(list, scores); });
  Measurement result = read_curve(std::make_shared<const RocCurve>(std::move(curve)), std::move(origin), plan);
  result.folds = naming_file(path, [&] { return accuracy_over_folds(list, scores); });
  return result;
}

Measurement measure_listed_pairs(const Entrants& entrants, PairList& list, const VerifyRequest& request, CurvePlan plan,
                                 const Context& context) {
  const Samples& samples = entrants.own.samples;
  // Some lists hold only one kind of pair, or put one label on all in place of the secret ones.
  const bool is_only_scored = !request.scores_out.empty() && !has_both_labels(list);
  if (is_only_scored) refuse_any_rates(request);
  if (evaluates(request)) check_pair_identities(list, samples);
  const auto scores_of = [&](const Entrant& entrant) {
    return score_pairs(entrant.samples, list.pairs, {.threads = context.threads});
  };
  const Eigen::VectorXd scores = scores_of(entrants.own);
  std::optional<WrittenScores> written;
  if (!request.scores_out.empty()) {
    write_pair_scores(request.scores_out, list, {scores.data(), std::size_t(scores.size())});
    written = WrittenScores{request.scores_out, scores.size()};
  }
  CurveOrigin origin{.title = "The pairs " + request.pairs.path + " of " + samples.files + ", " + samples.matcher_name,
                     .similarity = samples.matcher_name,
                     .rows = samples.rows.rows(),
                     .dimension = samples.rows.columns(),
                     .has_scores = true};
  if (is_only_scored) return {.origin = std::move(origin), .written_scores = written};

  if (!evaluates(request)) list.pairs = std::vector<RowPair>();  // makes room for sorting the scores
  Measurement result = read_listed_curve(list, scores, request.pairs.path, std::move(origin), plan);
  result.written_scores = written;
  if (!evaluates(request)) return result;

  const auto evaluate = [&](const Entrant& entrant, const EvaluateOptions& options) {
    const Samples& its = entrant.samples;
    const Eigen::VectorXd its_scores = scores_of(entrant);
    return naming_file(its.files, [&] {
      return evaluate_listed({its_scores.data(), list.pairs.size()}, list.pairs, its.identities, its.rows.groups,
                             options);
    });
  };
  plan.points = result.points;
  return with_evaluation(std::move(result), evaluate_entrants(entrants, evaluate, request, plan, context));
}

/// Whoever made a list's labels, or a matrix of scores, may have meant them the other way round.
std::vector<Warning> check_given_direction(const RocCurve& curve, const Samples& samples,
                                           const VerifyRequest& request) {
  Diagnostic mend;
  if (samples.matcher_name.ends_with(kPrecomputed)) {
    mend = cure("if the numbers are distances, negate them");
    mend.file = samples.files;
  } else if (is_listed(request)) {
    mend = cure("if 0 marks a pair of one person, swap the labels");
    mend.file = request.pairs.path;
  } else {
    return {};
  }
  return check_direction(curve, mend, request.samples.reading.as_listed);
}

std::vector<Warning> check_scores_of(const Entrants& entrants, const Measurement& result,
                                     const VerifyRequest& request) {
  std::vector<Warning> warnings = check_given_direction(*result.curve, entrants.own.samples, request);
  for (std::size_t k = 0; k < entrants.rivals.size(); ++k)
    append(warnings,
           check_given_direction(result.evaluated->rivals[k].evaluation.curve, entrants.rivals[k].samples, request));
  const std::optional<SavedThreshold>& saved = result.origin.saved;
  if (saved && !threshold_holds(*result.curve, *saved).value_or(true))
    warnings.emplace_back("the model's saved threshold gives these rows an FPR of ",
                          rate_text(result.curve->at_threshold(saved->threshold).fpr), ", where its target is ",
                          saved->target_fpr, cure("choose a threshold on rows like these"));
  return warnings;
}

Measurement measure_entrants(const Entrants& entrants, const VerifyRequest& request, CurvePlan plan,
                             const Context& context) {
  const Samples& own = entrants.own.samples;
  const std::optional<SavedThreshold> saved = saved_threshold_of(own);
  if (saved) plan.unreported.push_back(saved->threshold);
  plan = with_certified(std::move(plan), request.evaluation, saved);
  if (plan.certified) check_reachable("certify", {&*plan.certified, 1}, own);
  PairList list = is_listed(request) ? read_pairs(request.pairs, own, !request.scores_out.empty()) : PairList{};
  Measurement result = is_listed(request) ? measure_listed_pairs(entrants, list, request, plan, context)
                                          : measure_all_pairs(entrants, request, plan, context);
  result.inputs = own.inputs;
  std::vector<Warning> of_reading = own.warnings;
  for (const Entrant& rival : entrants.rivals) {
    append(result.inputs, rival.samples.inputs);
    append(of_reading, rival.samples.warnings);
  }
  append(result.inputs, list.inputs);
  append(of_reading, warnings_of(list.inputs));
  if (!result.curve) return with_data_warnings(std::move(result), of_reading, {});
  result.origin.saved = saved;
  const std::vector<Warning> of_scores = check_scores_of(entrants, result, request);
  return with_data_warnings(std::move(result), of_reading, of_scores);
}

}  // namespace

Measurement verify(const VerifyRequest& request, const Context& context) {
  return verify_against(request, {&request.rival, request.rival.given() ? 1U : 0U}, context);
}

Measurement verify_against(const VerifyRequest& request, std::span<const RivalSource> rivals, const Context& context) {
  const CurvePlan plan = plan_curve(request.curve);
  check_verify_request(request);
  std::optional<Entrants> entrants;
  context.ranks.together([&] { entrants.emplace(read_entrants(request, rivals)); });
  Measurement result = measure_entrants(*entrants, request, plan, context);
  if (result.curve) write_any_curve(result, request.curve, context);
  return result;
}

}  // namespace pairrank::app
