// Section 6.5, Fig. 6.5: the better a scoring function, the more a distributed estimate of its AUC gains by
// repartition.

#include <array>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <string>
#include <vector>

#include <pairrank/ustat/distributed.hpp>
#include <pairrank/ustat/variance.hpp>

#include "experiment.hpp"
#include "simulated_samples.hpp"

namespace pairrank::thesis {
namespace {

constexpr Index kScoredPositives = 5000;
constexpr Index kScoredNegatives = 50;

double chance_of_a_stray(Index count, double epsilon) { return -std::expm1(double(count) * std::log1p(-epsilon)); }

/// Scores that are each `stray` with chance `epsilon`, given that at least one is.
Eigen::VectorXd scores_with_a_stray(Index count, double usual, double stray, double epsilon, RandomStream& random) {
  Eigen::VectorXd scores = Eigen::VectorXd::Constant(count, usual);
  const auto gap = [&](double uniform) { return Index(std::log1p(-uniform) / std::log1p(-epsilon)); };
  for (Index at = gap(random.uniform() * chance_of_a_stray(count, epsilon)); at < count;
       at += 1 + gap(random.uniform()))
    scores[at] = stray;
  return scores;
}

/// Each run's share in the variance of the estimate. Unless both classes have a stray score the estimate is exactly 1,
/// so only the other samples are simulated: at the least epsilon they are 1 in 230.
Eigen::ArrayXd variance_terms(double epsilon, const DistributedDesign& design, Index runs, std::uint64_t seed) {
  const auto wins = [](double z, double x) { return z < x ? 1.0 : 0.0; };
  const double chance = chance_of_a_stray(kScoredPositives, epsilon) * chance_of_a_stray(kScoredNegatives, epsilon);
  const double lost = epsilon * epsilon;
  Eigen::ArrayXd terms(runs);
  for (Index number = 0; number < runs; ++number) {
    RandomStream random(seed, number);
    const Eigen::VectorXd xs = scores_with_a_stray(kScoredPositives, 2, 0, epsilon, random);
    const Eigen::VectorXd zs = scores_with_a_stray(kScoredNegatives, -1, 1, epsilon, random);
    const DistributedOptions options{.rounds = design.rounds, .seed = random.bits(), .threads = 1};
    const double auc = distributed_u_statistic(zs, xs, wins, LocalWorkers(design.workers), options).value;
    terms[number] = chance * std::pow(auc - (1 - lost), 2) + (1 - chance) * lost * lost;
  }
  return terms;
}

void repartitioned_auc(Run& run) {
  const Index runs = run.size(500, 10'000);
  const std::array<DistributedDesign, 2> designs{{{.workers = 10}, {.workers = 10, .rounds = 4}}};
  Plot plot{.title = "Variance of the distributed AUC",
            .x = {.label = "epsilon", .scale = AxisScale::log},
            .y = {.label = "variance over that of the complete statistic"},
            .series = {{.name = "one partition", .colour = 0},
                       {.style = SeriesStyle::points, .colour = 0},
                       {.name = "four partitions", .colour = 1},
                       {.style = SeriesStyle::points, .colour = 1}}};
  TextTable table({"epsilon", "T = 1: closed form", "simulated", "T = 4: closed form", "simulated"});
  bool all_agree = true;
  for (const double epsilon : {0.00016, 0.0008, 0.004, 0.02, 0.1, 0.5}) {
    const double single = std::pow(epsilon, 3) * (1 - epsilon);  // equation 6.22 with p = 1 - q = epsilon
    const HoeffdingComponents components{{1, 1}, {single, single}, std::pow(epsilon * (1 - epsilon), 2)};
    const std::vector<Index> rows{kScoredPositives, kScoredNegatives};
    const double complete = complete_variance(components, rows);
    std::vector<std::string> cells{fixed(epsilon, 5)};
    for (auto series = plot.series.begin(); const DistributedDesign& design : designs) {
      const double closed = distributed_variance(components, rows, design) / complete;
      const SimulatedMean simulated(variance_terms(epsilon, design, runs, run.seed) / complete);
      all_agree = all_agree && simulated.agrees_with(closed);
      cells.push_back(fixed(closed, 2));
      cells.push_back(fixed(simulated.value, 2) + " +- " + fixed(simulated.error, 2));
      for (const double ratio : {closed, simulated.value}) {
        series->x.push_back(epsilon);
        (series++)->y.push_back(ratio);
      }
    }
    table.add(cells);
  }
  std::cout << "  variance over that of the complete statistic, from " << with_commas(runs) << " runs\n" << table;
  run.expect(all_agree, "each closed form is within four standard errors of its simulation");
  run.save_figure("repartitioned-auc", plot);
}

const Experiment repartitioned_auc_experiment("repartitioned-auc", "6.5, the variance of a distributed AUC",
                                              repartitioned_auc);

}  // namespace
}  // namespace pairrank::thesis
