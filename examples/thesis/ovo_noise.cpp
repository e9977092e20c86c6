// Thesis 8.4.1: label ranking by duels of stumps learns faster when the labels are less noisy. Some of the best duels
// are no stumps, so the errors do not tend to 0.

#include <algorithm>
#include <array>
#include <iostream>
#include <string>
#include <vector>

#include <pairrank/labelrank/ovo.hpp>
#include <pairrank/learn/stump.hpp>
#include <pairrank/synthetic/dyadic_tree.hpp>

#include "experiment.hpp"

namespace pairrank::thesis {
namespace {

/// The share of rows whose duels hold a cycle, the share whose ranking is not the true one, and the mean distance.
std::array<double, 3> stump_ranking_errors(const synthetic::DyadicTree& law, Index count, RandomStream& random) {
  constexpr Index kTestRows = 1000;
  const auto training = law.sample(count, random.bits());
  const RowMatrix<double> test = law.sample(kTestRows, random.bits()).rows;
  const auto model = fit_ovo(training.rows, training.labels, StumpLearner{}, {.threads = 1}).model;
  const auto ranked = rank_labels(test, model, {.threads = 1});
  std::array<double, 3> sums{};
  for (Index row = 0; row < kTestRows; ++row) {
    const Ranking truth = ranking_by_score(law.posterior(test(row, 0)));
    Ranking ours =
        take_entries(ranked.classes, std::vector<Index>(ranked.rankings[row].begin(), ranked.rankings[row].end()));
    for (int label = 0; label < std::ssize(truth); ++label)
      if (!std::ranges::binary_search(ranked.classes, label)) ours.push_back(label);  // never drawn, so last
    sums[0] += double(ranked.cyclic[row]);
    sums[1] += double(ours != truth);
    sums[2] += double(kendall_distance(ours, truth));
  }
  for (double& sum : sums) sum /= kTestRows;
  return sums;
}

void run_ovo_noise(Run& run) {
  const Index runs = run.size(15, 101);
  TextTable table({"alpha", "n", "rows with a cycle", "rankings missed", "Kendall distance"});
  Plot plot{.title = "Duels of stumps: median and quartiles of the runs",
            .x = {.label = "training rows", .scale = AxisScale::log},
            .y = {.label = "mean Kendall distance", .low = 0}};
  for (const double alpha : {0.2, 0.8}) {
    PlotSeries& series = plot.series.emplace_back(PlotSeries{.name = "alpha " + significant(alpha)});
    for (const Index count : run.size<std::vector<Index>>({100, 10'000}, {100, 1000, 10'000, 100'000})) {
      RandomStream random(run.seed, plot.series.size(), count);
      std::array<std::vector<double>, 3> errors;
      for (Index repeat = 0; repeat < runs; ++repeat)
        for (Index k = 0; const double error : stump_ranking_errors({.alpha = alpha}, count, random))
          errors[k++].push_back(error);
      for (std::vector<double>& values : errors) std::ranges::sort(values);
      table.add({significant(alpha), with_commas(count), fixed(errors[0][runs / 2], 3), fixed(errors[1][runs / 2], 2),
                 fixed(errors[2][runs / 2], 2)});
      series.x.push_back(double(count));
      series.y.push_back(errors[2][runs / 2]);
      series.low.push_back(errors[2][runs / 4]);
      series.high.push_back(errors[2][runs - 1 - runs / 4]);
    }
  }
  std::cout << "  medians of " << runs << " runs\n" << table;
  const std::vector<double>& noisy = plot.series[0].y;
  const std::vector<double>& clean = plot.series[1].y;
  run.expect(noisy.back() < noisy.front() && clean.back() < clean.front(), "the distance falls as the sample grows");
  run.expect(clean.front() < noisy.back(), "100 rows at alpha 0.8 rank better than the largest sample at 0.2");
  run.save_figure("ovo-noise", plot);
}

const Experiment ovo_noise_experiment("ovo-noise", "Label ranking by stumps under label noise (8.4.1)", run_ovo_noise);

}  // namespace
}  // namespace pairrank::thesis
