// Figs. 6.2 to 6.4: the variance that each distributed estimator reaches for the pairs that it evaluates. The kernel is
// x z on unit normal laws, so the means set the components: s0^2 = 1, s1^2 = (mean of Z)^2 and s2^2 = (mean of X)^2.

#include <array>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include <pairrank/ustat/distributed.hpp>
#include <pairrank/ustat/variance.hpp>

#include "experiment.hpp"
#include "simulated_samples.hpp"

namespace pairrank::thesis {
namespace {

constexpr int kPairWorkers = 100;
constexpr Index kRareRows = 200;
constexpr std::int64_t kFewTuples = 100;  // the B of the estimator that both samples and deals again

/// One panel of each figure.
struct ProductSetting {
  std::string name;
  double mean_x;
  double mean_z;
  Index common_rows;

  [[nodiscard]] HoeffdingComponents components() const { return {{1, 1}, {mean_z * mean_z, mean_x * mean_x}, 1}; }
  [[nodiscard]] double complete() const { return complete_variance(components(), {common_rows, kRareRows}); }
  [[nodiscard]] double variance(const DistributedDesign& design) const {
    return distributed_variance(components(), {common_rows, kRareRows}, design);
  }
  [[nodiscard]] double all_pairs() const { return double(common_rows * kRareRows); }
  [[nodiscard]] double pairs(const DistributedDesign& design) const {
    const double in_a_round = design.tuples ? double(*design.tuples * kPairWorkers) : all_pairs() / kPairWorkers;
    return in_a_round * double(design.rounds);
  }
};

struct EstimatorFamily {
  std::string name;
  std::vector<DistributedDesign> designs;
};

/// Equations 6.7, 6.8 and 6.9, each at `counts` times its least work. Equation 6.6 is the first point of 6.8.
std::array<EstimatorFamily, 3> estimator_families(PartitionScheme scheme, const std::vector<std::int64_t>& counts) {
  std::array<EstimatorFamily, 3> families{
      {{"one deal, B pairs", {}}, {"T deals, all pairs", {}}, {"T deals, B = 100", {}}}};
  for (const std::int64_t count : counts) {
    families[0].designs.push_back({kPairWorkers, 1, count * kFewTuples, scheme});
    families[1].designs.push_back({kPairWorkers, count, std::nullopt, scheme});
    families[2].designs.push_back({kPairWorkers, count, kFewTuples, scheme});
  }
  return families;
}

Plot closed_form_plot(const ProductSetting& setting, PartitionScheme scheme, const std::string& title) {
  Plot plot{.title = title + ", " + setting.name,
            .x = {.label = "pairs evaluated", .scale = AxisScale::log},
            .y = {.label = "variance", .scale = AxisScale::log}};
  for (const EstimatorFamily& family : estimator_families(scheme, {1, 2, 4, 8, 16, 32, 64, 128, 256})) {
    PlotSeries& series = plot.series.emplace_back(PlotSeries{.name = family.name});
    for (const DistributedDesign& design : family.designs) {
      series.x.push_back(setting.pairs(design));
      series.y.push_back(setting.variance(design));
    }
  }
  plot.series.push_back(
      {.name = "complete", .x = {setting.all_pairs()}, .y = {setting.complete()}, .style = SeriesStyle::points});
  return plot;
}

SimulatedMean simulated_product_variance(const Run& run, const ProductSetting& setting,
                                         const DistributedDesign& design) {
  Eigen::ArrayXd errors(run.size(100, 200));
  for (Index number = 0; number < errors.size(); ++number) {
    RandomStream random(run.seed, number);
    const Eigen::VectorXd xs = normal_draws(setting.common_rows, random, setting.mean_x);
    const Eigen::VectorXd zs = normal_draws(kRareRows, random, setting.mean_z);
    const DistributedOptions options{
        .rounds = design.rounds, .tuples = design.tuples, .scheme = design.scheme, .seed = random.bits(), .threads = 1};
    const double estimate = distributed_u_statistic(xs, zs, kProductKernel, LocalWorkers(kPairWorkers), options).value;
    errors[number] = estimate - setting.mean_x * setting.mean_z;
  }
  return SimulatedMean(errors.square());
}

/// Under SWOR the workers hold uneven shares of the rare rows, and weigh by them. The noise of their own draws then
/// grows by the mean square of a binomial share over its squared mean.
double expected_under_swor(const ProductSetting& setting, DistributedDesign design) {
  constexpr double kUnevenness = 1 + double(kPairWorkers - 1) / kRareRows;
  design.scheme = PartitionScheme::prop_swor;
  const double with_draws = setting.variance(design);
  design.tuples.reset();
  const double without_draws = setting.variance(design);
  return without_draws + kUnevenness * (with_draws - without_draws);
}

/// Prints the three schemes side by side, and draws the simulation over the closed forms of prop-SWOR.
void simulate_swor(Run& run, const ProductSetting& setting) {
  Plot plot = closed_form_plot(setting, PartitionScheme::prop_swor, "SWOR (points) and prop-SWOR (lines)");
  TextTable table({setting.name, "pairs", "prop-SWOR", "prop-SWR", "SWOR, simulated", "+-"});
  const auto relative = [&](double variance) { return fixed(variance / setting.complete(), 2); };
  bool all_agree = true;
  for (int colour = 0; const EstimatorFamily& family : estimator_families(PartitionScheme::swor, {1, 8})) {
    PlotSeries points{.style = SeriesStyle::points, .colour = colour++};
    for (const DistributedDesign& design : family.designs) {
      const auto closed = [&](PartitionScheme scheme) {
        return relative(setting.variance({design.workers, design.rounds, design.tuples, scheme}));
      };
      const SimulatedMean simulated = simulated_product_variance(run, setting, design);
      all_agree = all_agree && simulated.agrees_with(expected_under_swor(setting, design));
      points.x.push_back(setting.pairs(design));
      points.y.push_back(simulated.value);
      table.add({family.name, with_commas(Index(setting.pairs(design))), closed(PartitionScheme::prop_swor),
                 closed(PartitionScheme::prop_swr), relative(simulated.value), relative(simulated.error)});
    }
    plot.series.push_back(points);
  }
  std::cout << "  variance over that of the complete statistic\n" << table;
  run.expect(all_agree, "SWOR is within four standard errors of prop-SWOR, allowing for its uneven shares");
  run.save_figure("variance-by-pairs-swor-" + setting.name, plot);
}

void variance_by_pairs(Run& run) {
  const Index common_rows = run.size(4000, 100'000);
  const std::array<ProductSetting, 2> settings{
      {{"pairwise", 0, 0.1, common_rows}, {"rare-class", 0.1, 0.1, common_rows}}};
  std::vector<double> gains;
  for (const ProductSetting& setting : settings) {
    run.save_figure("variance-by-pairs-prop-swor-" + setting.name,
                    closed_form_plot(setting, PartitionScheme::prop_swor, "prop-SWOR"));
    run.save_figure("variance-by-pairs-prop-swr-" + setting.name,
                    closed_form_plot(setting, PartitionScheme::prop_swr, "prop-SWR"));
    simulate_swor(run, setting);
    gains.push_back(setting.variance({kPairWorkers, 1}) / setting.variance({kPairWorkers, 8}));
  }
  run.expect(gains[0] > 2 * gains[1], "dealing again gains far more where the pairwise term dominates");
}

const Experiment variance_by_pairs_experiment("variance-by-pairs", "6.3, each estimator's variance against its work",
                                              variance_by_pairs);

}  // namespace
}  // namespace pairrank::thesis
