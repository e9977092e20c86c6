// What the choice of a coding gives the fair scores of Table 10.5, on one split of each table.

#include <algorithm>
#include <array>
#include <cmath>
#include <iostream>
#include <string>
#include <utility>
#include <variant>

#include <pairrank/io/models/fit_fair_table_score.hpp>

#include "experiment.hpp"
#include "fair_data.hpp"

namespace pairrank::thesis {
namespace {

struct TestedScore {
  double auc = 0;
  double gap = 0;  ///< The largest in size of those that the constraint names.
};

TestedScore on_test_rows(const FairTableFit& fit, const FairRows& test, const FairConstraint& constraint) {
  const GroupedScores scores = grouped_scores(item_scores(test.features(fit.encoder), fit.score.model), test.labels);
  TestedScore tested{.auc = scores.auc().value()};
  for (const auto gap : scores.gaps(constraint)) tested.gap = std::max(tested.gap, std::abs(gap.value()));
  return tested;
}

void compare_codings(const FairDataSet& set, Run& run) {
  const FairSplit split = read_fair_split(set, run.data, run.seed);
  FairTableOptions options{
      .encoding = split.encoding,
      .training = {.steps = run.size(300, 2000), .refit = true, .seed = run.seed, .threads = run.threads}};
  const auto fit = [&](const FairConstraint& constraint) {
    return fit_fair_table_score(split.fitting.table, split.fitting.labels, constraint, options);
  };
  // The choice does not depend on the constraint, so it is made once.
  const FairTableFit unconstrained = fit(NoConstraint{});
  std::cout << "  " << set.name << " takes " << unconstrained.ramps << " ramps. Validation AUCs:";
  for (const CodingTrial& trial : unconstrained.codings) std::cout << ' ' << fixed(trial.auc, 4);
  std::cout << '\n' << std::flush;
  if (unconstrained.ramps == 0) return;

  const std::array<std::pair<const char*, FairConstraint>, 3> constraints{
      {{"no constraint", NoConstraint{}}, {"AUC constraint", set.parity}, {"ROC constraint", RocLevels{}}}};
  TextTable table({set.name, "AUC", "gap", "AUC with ramps", "gap with ramps"});
  bool gains = true;
  for (const auto& [name, constraint] : constraints) {
    const bool is_free = std::holds_alternative<NoConstraint>(constraint);
    const FairConstraint measured = is_free ? FairConstraint(set.parity) : constraint;
    options.ramps = {0};
    const TestedScore plain = on_test_rows(fit(constraint), split.test, measured);
    options.ramps = {unconstrained.ramps};
    const TestedScore ramped = on_test_rows(is_free ? unconstrained : fit(constraint), split.test, measured);
    table.add({name, fixed(plain.auc, 4), fixed(plain.gap, 3), fixed(ramped.auc, 4), fixed(ramped.gap, 3)});
    gains = gains && ramped.auc > plain.auc;
  }
  std::cout << table << std::flush;
  run.expect(gains, "the ramps chosen raise the test AUC under each constraint");
}

void run_fair_ramps(Run& run) {
  for (const FairDataSet& set : kFairDataSets) {
    const bool is_smallest = &set == &kFairDataSets.front();
    if ((run.quick && !is_smallest) || run.skipped_without(run.data / set.file)) continue;
    compare_codings(set, run);
  }
}

const Experiment fair_ramps_experiment("fair-ramps", "The fair scores of Table 10.5, with numbers coded as ramps",
                                       run_fair_ramps);

}  // namespace
}  // namespace pairrank::thesis
