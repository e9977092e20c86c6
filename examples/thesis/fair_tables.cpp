// Table 10.5: scores for four public tables, with no constraint, an AUC constraint and a ROC constraint.

#include <algorithm>
#include <array>
#include <cmath>
#include <iostream>
#include <string>
#include <vector>

#include <pairrank/fairness/audit.hpp>
#include <pairrank/fairness/fit_fair_score.hpp>

#include "experiment.hpp"
#include "fair_data.hpp"

namespace pairrank::thesis {
namespace {

/// AUC, then the sizes of the AUC gap and of Delta_H and Delta_G at 1/8 and 1/4.
using FairFigures = std::array<double, 6>;

/// For each of `kFairDataSets`, under each constraint.
constexpr std::array<std::array<FairFigures, 3>, 4> kPrintedFairFigures{
    {{{{.76, .07, .01, .20, .13, .20}, {.75, .05, .05, .08, .01, .02}, {.75, .07, .03, .07, .04, .01}}},
     {{{.91, .16, .31, .36, .02, .06}, {.89, .02, .09, .17, .06, .14}, {.87, .07, .06, .01, .00, .02}}},
     {{{.72, .20, .26, .32, .29, .29}, {.71, .00, .06, .03, .02, .06}, {.70, .05, .01, .02, .00, .00}}},
     {{{.94, .13, .09, .18, .00, .04}, {.93, .05, .03, .11, .27, .37}, {.91, .14, .03, .05, .06, .21}}}}};

struct FairRow {
  FairFigures mean{};
  FairFigures error{};  ///< The test set's standard error, by the bootstrap.
  int unmet = 0;

  void add(const FairnessAudit& audit, AucParity parity, double share) {
    const PairAudit& pair = audit.pairs.front();
    const std::array figures{audit.auc,
                             pair.parities.at(std::size_t(parity)),
                             pair.negatives.gaps[0],
                             pair.negatives.gaps[1],
                             pair.positives.gaps[0],
                             pair.positives.gaps[1]};
    for (std::size_t k = 0; k < figures.size(); ++k) {
      mean[k] += share * std::abs(figures[k].value.value());
      error[k] += share * figures[k].standard_error.value();
    }
  }

  [[nodiscard]] bool matches(const FairFigures& printed, std::size_t k) const {
    return k == 0 ? printed[0] - mean[0] <= std::max(0.01, error[0]) : mean[k] - printed[k] <= std::max(0.02, error[k]);
  }
};

std::array<FairRow, 3> measure_fair_set(const FairDataSet& set, const Run& run) {
  const int seeds = run.size(1, 5);
  const std::array<FairConstraint, 3> constraints{NoConstraint{}, set.parity, RocLevels{}};
  std::array<FairRow, 3> rows;
  for (int k = 0; k < seeds; ++k) {
    FairOptions options{.refit = true, .seed = run.seed * seeds + k, .threads = run.threads};
    if (run.quick) {
      options.strengths = {1};
      options.weight_decays = {0.01};
    }
    const auto [fitting, test, encoding] = read_fair_split(set, run.data, options.seed);
    const TableEncoder encoder = fit_table_encoder(fitting.table, encoding).model;
    for (std::size_t kind = 0; kind < rows.size(); ++kind) {
      const auto fit = fit_fair_score(fitting.features(encoder), fitting.labels, constraints[kind], options);
      const AuditOptions resampling{.resamples = 100, .seed = options.seed, .threads = run.threads};
      const Eigen::VectorXd scores = item_scores(test.features(encoder), fit.model);
      rows[kind].add(audit_scores(scores, test.labels, resampling), set.parity, 1.0 / seeds);
      rows[kind].unmet += int(fit.status == FitStatus::constraint_unmet);
    }
  }
  return rows;
}

void report_fair_set(const std::array<FairRow, 3>& rows, const std::array<FairFigures, 3>& printed, const char* name) {
  TextTable table({name, "AUC", "AUC gap", "H 1/8", "H 1/4", "G 1/8", "G 1/4", "unmet"});
  for (std::size_t kind = 0; kind < rows.size(); ++kind) {
    std::vector<std::string> ours{std::array{"no constraint", "AUC constraint", "ROC constraint"}[kind]};
    std::vector<std::string> errors{"  standard error"};
    std::vector<std::string> theirs{"  thesis"};
    for (std::size_t k = 0; k < FairFigures{}.size(); ++k) {
      const bool aimed_at = k == 0 || kind == std::min<std::size_t>(k, 2);
      ours.push_back((aimed_at && !rows[kind].matches(printed[kind], k) ? "*" : "") + fixed(rows[kind].mean[k], 3));
      errors.push_back(fixed(rows[kind].error[k], 3));
      theirs.push_back(fixed(printed[kind][k], 2) + ' ');
    }
    ours.push_back(std::to_string(rows[kind].unmet));
    for (const auto& line : {ours, errors, theirs}) table.add(line);
  }
  std::cout << table << std::flush;
}

void run_fair_tables(Run& run) {
  std::cout << "  On test rows. A * is worse than the thesis by more than 0.01 in AUC or 0.02 in a constrained gap,\n"
               "  and by more than the standard error. Unmet: runs that ended as constraint_unmet.\n";
  for (std::size_t k = 0; k < kFairDataSets.size(); ++k) {
    const FairDataSet& set = kFairDataSets[k];
    if ((run.quick && set.parity != AucParity::fpr) || run.skipped_without(run.data / set.file)) continue;
    const std::array<FairRow, 3> rows = measure_fair_set(set, run);
    report_fair_set(rows, kPrintedFairFigures[k], set.name);
    const auto largest_roc_gap = [](const FairRow& row) {
      return *std::max_element(row.mean.begin() + 2, row.mean.end());
    };
    run.expect(rows[1].mean[1] < rows[0].mean[1] && largest_roc_gap(rows[2]) < largest_roc_gap(rows[0]),
               "each constraint narrows its own gaps");
  }
}

const Experiment fair_tables_experiment("fair-tables", "Table 10.5: fair scores for German, Adult, COMPAS and Bank",
                                        run_fair_tables);

}  // namespace
}  // namespace pairrank::thesis
