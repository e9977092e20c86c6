#include <algorithm>
#include <cmath>
#include <cstddef>
#include <ostream>

#include <pairrank/backends/fit_llr.hpp>
#include <pairrank/io/atomic_write.hpp>
#include <pairrank/io/csv.hpp>
#include <pairrank/io/label_spelling.hpp>
#include <pairrank/io/models/llr_file.hpp>

#include "app/engine/ratios.hpp"
#include "app/present/figures.hpp"
#include "app/wording.hpp"

namespace pairrank::app {
namespace {

/// Position is in doubt if a name that both lists have stands at two places.
void refuse_moved_systems(const std::vector<std::string>& fitted, const std::vector<std::string>& given) {
  for (std::size_t place = 0; place < given.size(); ++place) {
    const auto is_alike = [&](const std::string& name) { return are_spelt_alike(name, given[place]); };
    const auto twin = std::ranges::find_if(fitted, is_alike);
    if (twin != fitted.end() && !is_alike(fitted[place]))
      refuse(excerpt(given[place]), " is system ", place + 1, " here, but was system ", twin - fitted.begin() + 1,
             " in the fit", cure("pass the systems in the order of the fit"),
             cure("with the names that they had there"));
  }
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

}  // namespace

LlrModel load_ratios(const std::string& path) { return load_llr(path); }

void save_ratios(const std::string& path, const LlrModel& model) { save_model(path, model); }

void match_systems_to(const LlrModel& model, const std::string& model_name, NamedSystems& systems) {
  std::vector<std::string> wanted;
  wanted.reserve(model.systems.size());
  for (const LlrSystem& system : model.systems) wanted.push_back(system.name);
  if (wanted.size() != systems.names.size())
    refuse(model_name, " takes the scores of ", wanted.size(), " systems but was given ", systems.names.size(),
           cure("pass the same systems in the same order", wanted.empty() ? "" : ", starting with " + wanted[0]));
  if (!std::ranges::is_permutation(wanted, systems.names)) {
    refuse_moved_systems(wanted, systems.names);
    return;
  }
  if (wanted == systems.names) return;
  const RowMatrix<double> given = systems.trials.scores;
  for (Index k = 0; k < given.cols(); ++k)
    systems.trials.scores.col(k) = given.col(std::ranges::find(systems.names, wanted[k]) - systems.names.begin());
  systems.names = wanted;
}

std::vector<Index> mark_failures(SystemScores& trials, std::optional<double> failed_score) {
  std::vector<Index> failed;
  for (Index trial = 0; trial < trials.scores.rows(); ++trial)
    for (double& score : trials.scores.row(trial)) {
      if (is_failed_score(score, failed_score)) score = NAN;
      if (std::isnan(score) && (failed.empty() || failed.back() != trial)) failed.push_back(trial);
    }
  return failed;
}

void fit_ratios(const SystemScores& trials, double fit_prior, CalibrateResult& result) {
  const LlrFit fit = naming_file(result.first_file(),
                                 [&] { return fit_llr(trials.scores, trials.genuine, {.fit_prior = fit_prior}); });
  if (fit.status != FitStatus::converged)
    refuse(in_file(result.first_file()), "the fit did not converge", cure("clip any scores far from all the others"));
  result.model = fit.model;
  result.fit = {std::string(to_string(fit.status)), fit.separable, fit_prior};
  for (std::size_t k = 0; k < result.systems.size(); ++k) result.model.systems[k].name = result.systems[k];
  if (fit.separable)
    result.warnings.emplace_back(
        "the scores are separable: a threshold makes no error, so they cannot show how large the ratios are. The "
        "model assumes about one error in each class",
        cure("fit it on more or harder trials"));
}

void apply_ratios(RowMatrix<double> scores, CalibrateResult& result) {
  question_score_ranges(scores, result);
  const Eigen::VectorXd llrs = result.model.llrs(scores);
  scores.resize(0, 0);
  result.llrs.assign(llrs.begin(), llrs.end());
}

void restore_failures(std::vector<double>& llrs, const std::vector<Index>& failed) {
  Index sound = std::ssize(llrs);
  llrs.resize(llrs.size() + failed.size());
  for (Index trial = std::ssize(llrs) - 1; trial >= sound; --trial)
    llrs[trial] = std::ranges::binary_search(failed, trial) ? NAN : llrs[--sound];
}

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

}  // namespace pairrank::app
