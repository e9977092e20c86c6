// Thesis 7.2.2: gradient descent finds, for each false-positive rate, another linear score.

#include <algorithm>
#include <cmath>
#include <iostream>
#include <string>

#include <pairrank/proc/fit_proc_score.hpp>

#include "distributions.hpp"
#include "experiment.hpp"

namespace pairrank::thesis {
namespace {

void run_proc_quarter_circle(Run& run) {
  using synthetic::QuarterCircle;
  const auto training = QuarterCircle::sample(run.size(20'000, 400'000), 2 * run.seed);
  const auto test = QuarterCircle::sample(run.size(100'000, 1'000'000), 2 * run.seed + 1);
  TextTable table({"target FPR", "test FPR", "test TPR", "optimal TPR", "logistic start"});
  Plot plot{.title = "Linear scores on the quarter-circle", .x = {"FPR"}, .y = {"TPR"}};
  const auto draw = [&](const std::string& name, auto tpr_at) {
    PlotSeries& line = plot.series.emplace_back(PlotSeries{.name = name});
    for (int step = 0; step <= 200; ++step) line.y.push_back(tpr_at(line.x.emplace_back(step / 200.0)));
  };
  double fpr_gap = 0;
  double tpr_gap = 0;
  for (const double fpr : {0.05, 0.25, 0.5}) {
    ScoreFitOptions options{.fpr = fpr, .seed = run.seed};
    if (run.quick) options.steps = 200;
    const auto fit = fit_proc_score(training.rows, training.labels, 1, options);
    const RocCurve curve = labelled_roc_curve(item_scores(test.rows, fit.model), test.labels, 1);
    const OperatingPoint point = curve.at_threshold(fit.validation.threshold.value_or(HUGE_VAL));
    table.add({fixed(fpr, 2), fixed(point.fpr), fixed(point.tpr), fixed(QuarterCircle::optimal_tpr(fpr)),
               fixed(fit.start_validation.tpr)});
    fpr_gap = std::max(fpr_gap, std::abs(point.fpr - fpr));
    tpr_gap = std::max(tpr_gap, std::abs(point.tpr - QuarterCircle::optimal_tpr(fpr)));
    draw("for FPR " + fixed(fpr, 2), [&](double rate) { return curve.at_fpr(rate).tpr; });
  }
  draw("optimal", QuarterCircle::optimal_tpr);
  plot.series.back().style = SeriesStyle::dashed;
  std::cout << table;
  // The quick run sets its thresholds on 2,000 negatives, where a rate's standard error is up to 0.011.
  const double allowed = run.size(0.04, 0.01);
  run.expect(fpr_gap <= allowed, "each threshold's FPR is within " + fixed(allowed, 2) + " of its target");
  run.expect(tpr_gap <= 2 * allowed, "its TPR is within " + fixed(2 * allowed, 2) + " of the optimum");
  run.save_figure("proc-quarter-circle", plot);
}

const Experiment proc_quarter_circle_experiment("proc-quarter-circle", "7.2.2: a linear score for each target FPR",
                                                run_proc_quarter_circle);

}  // namespace
}  // namespace pairrank::thesis
