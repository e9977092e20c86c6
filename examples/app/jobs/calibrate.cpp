#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <ostream>
#include <utility>

#include <pairrank/io/atomic_write.hpp>
#include <pairrank/io/csv.hpp>
#include <pairrank/io/models/llr_file.hpp>

#include "app/calibrate.hpp"
#include "app/checks/rates.hpp"
#include "app/engine/ratios.hpp"
#include "app/inputs/rows.hpp"
#include "app/inputs/scores.hpp"
#include "app/inputs/systems.hpp"
#include "app/jobs/curve.hpp"
#include "app/present/figures.hpp"

namespace pairrank::app {
namespace {

/// Systems that are named as the model's are put in its order. Any others go by position.
void match_systems_to(const LlrModel& model, const std::string& model_name, NamedSystems& systems) {
  std::vector<std::string> wanted;
  wanted.reserve(model.systems.size());
  for (const LlrSystem& system : model.systems) wanted.push_back(system.name);
  if (wanted.size() != systems.names.size())
    refuse(model_name, " takes the scores of ", wanted.size(), " systems but was given ", systems.names.size(),
           cure("pass the same systems in the same order", wanted.empty() ? "" : ", starting with " + wanted[0]));
  if (wanted == systems.names || !std::ranges::is_permutation(wanted, systems.names)) return;
  const RowMatrix<double> given = systems.trials.scores;
  for (Index k = 0; k < given.cols(); ++k)
    systems.trials.scores.col(k) = given.col(std::ranges::find(systems.names, wanted[k]) - systems.names.begin());
  systems.names = wanted;
}

std::string first_score_file(const CalibrateResult& result) { return result.in_memory ? "" : result.systems[0]; }

void fit_ratio_model(const SystemScores& trials, double fit_prior, CalibrateResult& result) {
  const auto [model, fit, converged] =
      naming_file(first_score_file(result), [&] { return fit_ratios(trials.scores, trials.genuine, fit_prior); });
  result.model = model;
  result.fit = fit;
  for (std::size_t k = 0; k < result.systems.size(); ++k) result.model.systems[k].name = result.systems[k];
  if (fit.separable)
    result.warnings.emplace_back(
        "the scores are separable: a threshold makes no error, so they cannot show how large the ratios are. The "
        "model assumes about one error in each class",
        cure("fit it on more or harder trials"));
  if (!converged)
    result.warnings.emplace_back("the fit did not converge", cure("look for scores far from all the others"));
}

void question_score_ranges(const RowMatrix<double>& scores, CalibrateResult& result) {
  // New trials pass the fitted range now and then, but so many of them only on another scale.
  constexpr double kMostOutside = 0.25;
  for (Index k = 0; k < scores.cols(); ++k) {
    const LlrSystem& system = result.model.systems[k];
    const auto [low, high] = system.fitted_range;
    const Index outside = (scores.col(k).array() < low || scores.col(k).array() > high).count();
    const bool are_many = double(outside) > kMostOutside * double(scores.rows());
    if (low < high && are_many)
      result.warnings.emplace_back(count_text(outside), " of the ", count_text(scores.rows()), " scores of ",
                                   result.systems[k], " lie outside the range ", low, " to ", high,
                                   " that the model saw in ", system.name,
                                   cure("check that they come from the same system"));
  }
}

void measure_ratios(Trials ratios, const CalibrateRequest& request, const Context& context, CalibrateResult& result) {
  constexpr double kRounding = 1e-9;  // scores that tell nothing have a Cllr of 1
  const auto curve =
      std::make_shared<const RocCurve>(curve_of(split_by_class(std::move(ratios), first_score_file(result))));
  const Measurement& measured =
      result.measured.emplace(measure_curve(curve, {.has_scores = true}, request.curve, context));
  result.warnings.insert(result.warnings.end(), measured.warnings.begin(), measured.warnings.end());
  if (cllr(*curve) > 1 + kRounding)
    result.warnings.emplace_back("the Cllr is above 1, so these ratios mislead",
                                 cure("fit the model on trials like these"));
}

/// A comparison that failed keeps its row, with NaN. The file can be read again as `TrialFormat::csv`.
void write_ratios(const SystemScores& trials, const CalibrateResult& result) {
  write_atomically(result.scores_out, [&](std::ostream& out) {
    for (const TextColumn& keys : trials.keys) out << csv_cell(keys.name) << ',';
    out << "llr,probability" << (trials.genuine.empty() ? "\n" : ",label\n");
    for (Index trial = 0; trial < std::ssize(result.llrs); ++trial) {
      for (const TextColumn& keys : trials.keys) out << csv_cell(keys[trial]) << ',';
      const double llr = result.llrs[trial];
      out << (std::isnan(llr) ? "nan,nan" : csv_cell(llr) + ',' + csv_cell(match_probability(llr, result.prior)));
      if (!trials.genuine.empty()) out << ',' << int(trials.genuine[trial]);
      out << '\n';
    }
  });
}

}  // namespace

CalibrateResult calibrate(const CalibrateRequest& request, const Context& context) {
  check_level("prior", request.prior);
  check_level("fit_prior", request.fit_prior);
  plan_curve(request.curve);  // only to refuse it before the work
  const std::optional<LlrModel> given = request.apply.empty() ? request.model : load_llr(request.apply);
  const bool in_memory = std::holds_alternative<SystemsInMemory>(request.systems);

  NamedSystems systems = read_systems(request.systems, !given, context.threads);
  const bool labelled = !systems.trials.genuine.empty();
  if (!labelled && !in_memory && !given)
    refuse(in_file(systems.names[0]), "its scores have no labels", cure("name the file of ", option("trials"), " too"));
  if (!labelled && !in_memory && request.scores_out.empty())
    refuse("these scores have no labels to be judged by", cure("pass ", option("scores_out")));
  if (given) match_systems_to(*given, request.apply.empty() ? "the model" : request.apply, systems);
  SystemScores sound = systems.trials;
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
  if (labelled)
    for (const Warning& warning : left_out_warnings(left_out)) result.warnings.push_back(warning);
  if (!given) fit_ratio_model(sound, request.fit_prior, result);
  question_score_ranges(sound.scores, result);

  const Eigen::VectorXd llrs = result.model.llrs(sound.scores);
  const RowMatrix<double>& all = systems.trials.scores;
  for (Index trial = 0, next = 0; trial < all.rows(); ++trial)
    result.llrs.push_back(all.row(trial).hasNaN() ? NAN : llrs[next++]);
  trials.scores.assign(llrs.begin(), llrs.end());
  if (labelled) measure_ratios(std::move(trials), request, context, result);
  if (result.measured) result.measured->left_out = left_out;

  if (!request.out.empty()) save_model(request.out, result.model);
  if (!request.scores_out.empty()) write_ratios(systems.trials, result);
  return result;
}

}  // namespace pairrank::app
