// Thesis 9.5.1: a threshold learned where the classes have other shares is wrong however many rows it sees, unless the
// rows are weighted.

#include <algorithm>
#include <cmath>
#include <iostream>
#include <vector>

#include <pairrank/learn/stump.hpp>
#include <pairrank/synthetic/power_densities.hpp>
#include <pairrank/weighting/shares.hpp>

#include "experiment.hpp"

namespace pairrank::thesis {
namespace {

void run_class_shift(Run& run) {
  constexpr double kTrainingShare = 0.8;
  constexpr double kTargetShare = 0.3;
  const Index count = run.size(20'000, 200'000);
  TextTable table({"alpha = beta", "best threshold", "Table 9.1", "excess risk: limit", "unweighted", "weighted"});
  Plot plot{.title = "Excess risk without weights, where 30% of the target is positive",
            .x = {.label = "share of positives in training"},
            .y = {.label = "excess risk"}};
  bool matches_table = true;
  bool weights_cure = true;
  for (const double power : {0.5, 1.0, 2.0}) {
    const synthetic::PowerDensities target{power, power, kTargetShare};
    const double best = target.optimal_threshold();
    const double in_table = 1 / (1 + std::pow(kTargetShare / (1 - kTargetShare), 1 / power));
    const auto excess = [&](double threshold) { return target.risk(threshold) - target.risk(best); };
    const auto limit = [&](double share) {
      return excess(synthetic::PowerDensities{power, power, share}.optimal_threshold());
    };

    const auto sample = synthetic::PowerDensities{power, power, kTrainingShare}.sample(count, run.seed);
    const auto learned = [&](const std::vector<double>& weights) {
      return excess(std::max(fit_binary(sample.rows, sample.labels, weights, StumpLearner{}).model.threshold, 0.0));
    };
    const double plain = learned(std::vector(count, 1.0));
    const double weighted = learned(class_weights(sample.labels, {{0, 1 - kTargetShare}, {1, kTargetShare}}));
    table.add({significant(power), fixed(best), fixed(in_table), fixed(limit(kTrainingShare)), fixed(plain),
               fixed(weighted, 5)});
    matches_table = matches_table && std::abs(best - in_table) < 1e-12;
    weights_cure = weights_cure && weighted < plain / 20;

    PlotSeries& series = plot.series.emplace_back(PlotSeries{.name = "alpha = beta = " + significant(power)});
    for (int percent = 1; percent < 100; ++percent) {
      series.x.push_back(percent / 100.0);
      series.y.push_back(limit(series.x.back()));
    }
  }
  std::cout << "  " << with_commas(count) << " rows, 80% positive, for a target of 30%\n" << table;
  run.expect(matches_table, "the best thresholds are those of Table 9.1");
  run.expect(weights_cure, "weights remove over 95% of the excess risk");
  run.save_figure("class-shift", plot);
}

const Experiment class_shift_experiment("class-shift", "A threshold learned under other class shares (9.5.1)",
                                        run_class_shift);

}  // namespace
}  // namespace pairrank::thesis
