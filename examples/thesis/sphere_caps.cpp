// Thesis 7.2.1 and Figure 7.1: the level of the bilinear problem moves the best part of the ROC curve.

#include <cmath>
#include <iostream>
#include <vector>

#include <pairrank/proc/fit_bilinear.hpp>
#include <pairrank/roc/pair_roc.hpp>
#include <pairrank/synthetic/sphere_caps.hpp>

#include "experiment.hpp"

namespace pairrank::thesis {
namespace {

void run_sphere_caps(Run& run) {
  const auto training = synthetic::SphereCaps::sample(100'000, 2 * run.seed);
  const auto test = synthetic::SphereCaps::sample(run.size(900, 4000), 2 * run.seed + 1);
  TextTable table({"level", "mean impostor score", "FPR at score 1/2", "TPR at 0.01", "TPR at 0.1", "TPR at 0.4"});
  Plot plot{.title = "Bilinear similarities on the sphere", .x = {"FPR"}, .y = {"TPR"}};
  std::vector<RocCurve> curves;
  for (const double level : {0.32, 0.54}) {
    const auto fit = fit_bilinear(training.rows, training.labels, {.level = level, .threads = run.threads});
    const RocCurve& curve =
        curves.emplace_back(pair_roc(test.rows, test.labels, fit.model, {.thresholds = {0}, .threads = run.threads}));
    table.add({fixed(level, 2), fixed(fit.impostor_risk, 3), fixed(curve.at_threshold(0).fpr, 3),
               fixed(curve.at_fpr(0.01).tpr, 3), fixed(curve.at_fpr(0.1).tpr, 3), fixed(curve.at_fpr(0.4).tpr, 3)});
    PlotSeries& line = plot.series.emplace_back(PlotSeries{.name = "level " + fixed(level, 2)});
    for (int step = 0; step <= 200; ++step) line.y.push_back(curve.at_fpr(line.x.emplace_back(step / 200.0)).tpr);
  }
  std::cout << table;
  const auto slack = fit_bilinear(training.rows, training.labels, {.level = 1, .threads = run.threads});
  run.compare("smallest feasible level", fixed(slack.smallest_level, 3), "0.299 (derived)");
  run.compare("level above which the constraint is slack", fixed(slack.impostor_risk, 3), "0.599 (derived)");
  run.expect(std::abs(slack.smallest_level - 0.299) < 0.005 && std::abs(slack.impostor_risk - 0.599) < 0.005,
             "both are within 0.005 of the population's");
  run.expect(curves[0].at_fpr(0.1).tpr > curves[1].at_fpr(0.1).tpr, "the low level is better at FPR 0.1");
  run.expect(curves[1].at_fpr(0.4).tpr > curves[0].at_fpr(0.4).tpr, "the high level is better at FPR 0.4");
  run.save_figure("sphere-caps", plot);
}

const Experiment sphere_caps_experiment("sphere-caps", "Fig. 7.1: bilinear similarities in closed form",
                                        run_sphere_caps);

}  // namespace
}  // namespace pairrank::thesis
