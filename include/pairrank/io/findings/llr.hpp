#pragma once
// What is said of a likelihood ratio that was fitted or applied.

#include <cmath>
#include <filesystem>
#include <ostream>
#include <span>
#include <string>
#include <utility>

#include <pairrank/backends/fit_llr.hpp>
#include <pairrank/backends/llr.hpp>
#include <pairrank/core/checks.hpp>
#include <pairrank/io/atomic_write.hpp>
#include <pairrank/io/csv.hpp>
#include <pairrank/io/findings/detail/figures.hpp>
#include <pairrank/io/findings/findings.hpp>
#include <pairrank/io/system_scores.hpp>
#include <pairrank/roc/costs.hpp>
#include <pairrank/roc/curve.hpp>

namespace pairrank {

/// Adds how the fit ended, with a warning if its ratios are in doubt. `options` are those that it was given.
inline void add_llr_fit(Findings& findings, const LlrFit& fit, const LlrOptions& options = {}) {
  findings.json["separable"] = fit.separable;
  findings.json["status"] = to_string(fit.status);
  findings.json["fit_prior"] = options.fit_prior;
  if (fit.separable)
    findings.warnings.emplace_back(
        "the scores are separable: a threshold makes no error, so they cannot show how large the ratios are. The "
        "model assumes about one error in each class; fit it on more or harder trials");
  if (fit.status != FitStatus::converged)
    findings.warnings.emplace_back("the fit did not converge; look for scores far from all the others");
}

/// Warns if the log-likelihood ratios that `curve` holds are worse than none.
inline void warn_of_misleading_ratios(Findings& findings, const RocCurve& curve) {
  constexpr double kRounding = 1e-9;  // scores that tell nothing have a Cllr of 1
  if (cllr(curve) > 1 + kRounding)
    findings.warnings.emplace_back("the Cllr is above 1, so these ratios mislead; fit the model on trials like these");
}

/// Adds the model's terms. `scores` has a column for each system, which `names` names. A warning says if they look
/// unlike the scores that the model was fitted on.
inline void add_llr_model(Findings& findings, const LlrModel& model, const RowMatrix<double>& scores,
                          std::span<const std::string> names) {
  // New trials pass the fitted range now and then, but so many of them only on another scale.
  constexpr double kMostOutside = 0.25;
  ReportTable table{.header = {"scores", "weight", "fitted on"}};
  for (Index k = 0; k < std::ssize(model.systems); ++k) {
    const LlrSystem& system = model.systems[k];
    const auto [low, high] = system.fitted_range;
    table.rows.push_back({names[k], detail::general_text(system.weight, 6), system.name});
    findings.json["weights"].push_back(system.weight);
    findings.json["systems"].push_back(names[k]);
    const Index outside = (scores.col(k).array() < low || scores.col(k).array() > high).count();
    if (low<high&& double(outside)> kMostOutside * double(scores.rows()))
      findings.warnings.push_back(detail::concatenate(count_text(outside), " of the ", count_text(scores.rows()),
                                                      " scores of ", names[k], " lie outside the range ", low, " to ",
                                                      high, " that the model saw in ", system.name,
                                                      "; check that they come from the same system"));
  }
  table.rows.push_back({"offset", detail::general_text(model.offset, 6), ""});
  findings.json["offset"] = model.offset;
  findings.sections.push_back({"Log-likelihood ratio",
                               {std::move(table)},
                               {},
                               {"The LLR is the sum of each score times its weight, plus the offset."}});
}

/// Writes a row for each trial: its keys, its `llr`, the `probability` that it is genuine under `prior`, and any
/// `label`. A comparison that failed keeps its row, with NaN. `read_trials` reads the file as `TrialFormat::csv`.
inline void write_llr_csv(const std::filesystem::path& path, const SystemScores& trials, const LlrModel& model,
                          double prior) {
  const RowMatrix<double> without_nan = trials.scores.array().isNaN().select(0, trials.scores);
  const Eigen::VectorXd llrs = model.llrs(without_nan);
  write_atomically(path, [&](std::ostream& out) {
    for (const TextColumn& keys : trials.keys) out << csv_cell(keys.name) << ',';
    out << "llr,probability" << (trials.genuine.empty() ? "\n" : ",label\n");
    for (Index trial = 0; trial < llrs.size(); ++trial) {
      for (const TextColumn& keys : trials.keys) out << csv_cell(keys[trial]) << ',';
      if (trials.scores.row(trial).hasNaN()) {
        out << "nan,nan";
      } else {
        out << csv_cell(llrs[trial]) << ',' << csv_cell(match_probability(llrs[trial], prior));
      }
      if (!trials.genuine.empty()) out << ',' << int(trials.genuine[trial]);
      out << '\n';
    }
  });
}

}  // namespace pairrank
