// Thesis 5.3.3 and Figure 5.6: how fast the regret of the exact solver falls, by the noise exponent.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <iterator>
#include <vector>

#include <pairrank/proc/fit_family.hpp>
#include <pairrank/roc/pair_roc.hpp>
#include <pairrank/roc/roc_curve.hpp>
#include <pairrank/synthetic/noise_margin.hpp>

#include "experiment.hpp"

namespace pairrank::thesis {
namespace {

using synthetic::NoiseMargin;

/// The pairs that join S_t as t grows, with -t as their score. There are only 2n such values of t, one each time a
/// point comes into [0, t] or [1 - t, 1], so they are counted in O(n log n).
struct NestedCounts {
  std::vector<double> scores;
  std::vector<std::int64_t> genuine, impostor;

  explicit NestedCounts(const synthetic::LabelledSample& sample) {
    struct Arrival {
      double t;
      int side;
      int label;
    };
    std::vector<Arrival> arrivals;
    for (Index row = 0; row < sample.rows.rows(); ++row) {
      arrivals.push_back({sample.rows(row, 0), 0, sample.labels[row]});
      arrivals.push_back({1 - sample.rows(row, 0), 1, sample.labels[row]});
    }
    std::ranges::sort(arrivals, {}, &Arrival::t);
    std::array<std::array<std::int64_t, 2>, 2> inside{};
    std::array<std::int64_t, 2> in_both{};
    for (const Arrival& arrival : arrivals) {
      const double t = arrival.t;
      const int side = arrival.side;
      const int label = arrival.label;
      // Past 1/2 the point is already on the other side, and so paired with those that are on both.
      const auto partners = [&](int of) { return inside[side][of] - (t > 0.5 ? in_both[of] : 0); };
      if (partners(0) + partners(1) > 0) {
        scores.push_back(-t);
        genuine.push_back(partners(label));
        impostor.push_back(partners(1 - label));
      }
      ++inside[side][label];
      if (t > 0.5) ++in_both[label];
    }
  }

  [[nodiscard]] RocCurve curve() const { return roc_curve(scores, scores, genuine, impostor); }

  /// Midway between the last t of the best set and the next one.
  [[nodiscard]] double best_cut() const {
    const double last = fit_nested_family(curve(), {.level = NoiseMargin::kLevel}).model.value_or(0);
    return -(last + *std::ranges::find_if(scores, [&](double score) { return score < last; })) / 2;
  }
};

double regret_quantile(const NoiseMargin& law, Index count, Index runs, std::uint64_t seed) {
  std::vector<double> regrets(runs);
  for (Index i = 0; i < runs; ++i)
    regrets[i] = law.tpr(0.5) - law.tpr(NestedCounts(law.sample(count, RandomStream(seed, i).bits())).best_cut());
  std::ranges::sort(regrets);
  return regrets[runs * 9 / 10];
}

void run_fast_rates(Run& run) {
  const auto sample = NoiseMargin(0.5).sample(200, run.seed);
  const auto entry = [](const Row<double>& a, const Row<double>& b) { return -NoiseMargin::entry(a[0], b[0]); };
  run.expect(NestedCounts(sample).curve().auc() == pair_roc(sample.rows, sample.labels, entry).auc(),
             "counting points gives the curve of all pairs");

  const Index runs = run.size(200, 4000);
  TextTable table({"a", "n = 64", "128", "256", "512", "slope", "bound's slope"});
  PlotSeries slopes{.name = "measured"};
  for (int tenths = 1; tenths <= 9; ++tenths) {
    const double exponent = tenths / 10.0;
    std::vector row{fixed(exponent, 1)};
    double slope = 0;  // least squares of log regret on log n
    for (int doubling = 0; doubling < 4; ++doubling) {
      const double regret = regret_quantile(NoiseMargin(exponent), 64 << doubling, runs, 10 * run.seed + tenths);
      slope += (doubling - 1.5) * std::log2(regret) / 5;
      row.push_back(fixed(regret));
    }
    row.insert(row.end(), {fixed(slope, 2), fixed(-(2 + exponent) / 4, 2)});
    table.add(row);
    slopes.x.push_back(exponent);
    slopes.y.push_back(slope);
  }
  std::cout << "  0.9-quantile of the regret over " << runs << " runs\n" << table;
  const auto mean_of_three = [&](Index first) {
    return (slopes.y[first] + slopes.y[first + 1] + slopes.y[first + 2]) / 3;
  };
  run.compare("mean slope for a up to 0.3", fixed(mean_of_three(0), 2), "a plot only");
  run.compare("mean slope for a from 0.7", fixed(mean_of_three(6), 2), "a plot only");
  run.expect(std::abs(mean_of_three(3) + 0.5) < 0.15, "the regret falls about as the root of n");
  if (!run.quick) run.expect(mean_of_three(6) < mean_of_three(0), "it falls faster where there is less noise");
  run.save_figure("fast-rates", {"Slope of log regret on log n", {"noise exponent a"}, {"slope"}, {slopes}});
}

const Experiment fast_rates_experiment("fast-rates", "Fig. 5.6: learning speed by noise exponent", run_fast_rates);

}  // namespace
}  // namespace pairrank::thesis
