// Theorems 6.5, 6.6, 6.8 and 6.9: the closed forms of the distributed estimators' variances, against simulation.

#include <array>
#include <cstdint>
#include <iostream>
#include <optional>
#include <string>
#include <utility>

#include <pairrank/ustat/distributed.hpp>
#include <pairrank/ustat/variance.hpp>

#include "experiment.hpp"
#include "simulated_samples.hpp"

namespace pairrank::thesis {
namespace {

/// Of h = x z on 12 draws of N(1, 1) and 8 of N(0.5, 1.5^2), whose mean is 0.5.
SimulatedMean simulated_variance(const DistributedDesign& design, Index runs, std::uint64_t seed) {
  Eigen::ArrayXd errors(runs);
  for (Index number = 0; number < runs; ++number) {
    RandomStream random(seed, number);
    const Eigen::VectorXd xs = normal_draws(12, random, 1, 1);
    const Eigen::VectorXd zs = normal_draws(8, random, 0.5, 1.5);
    const DistributedOptions options{
        .rounds = design.rounds, .tuples = design.tuples, .scheme = design.scheme, .seed = random.bits(), .threads = 1};
    errors[number] = distributed_u_statistic(xs, zs, kProductKernel, LocalWorkers(design.workers), options).value - 0.5;
  }
  return SimulatedMean(errors.square());
}

void estimator_variances(Run& run) {
  const Index runs = run.size(4000, 400'000);
  const HoeffdingComponents components{.degrees = {1, 1}, .single = {0.25, 2.25}, .interaction = 2.25};
  // The thesis's formulas for these two estimators, evaluated as they are printed.
  const auto as_printed = [](const DistributedDesign& design) -> std::optional<double> {
    if (design.scheme != PartitionScheme::prop_swr || !design.tuples) return std::nullopt;
    return design.rounds == 1 ? 0.956 : 0.536;
  };
  TextTable table({"4 workers, " + with_commas(runs) + " runs", "T", "B", "closed form", "simulated", "+-", "thesis"});
  bool all_agree = true;
  for (const auto& [name, scheme] :
       {std::pair("prop-SWOR", PartitionScheme::prop_swor), std::pair("prop-SWR", PartitionScheme::prop_swr)}) {
    for (const DistributedDesign& design : std::array<DistributedDesign, 4>{
             {{4, 1, {}, scheme}, {4, 1, 2, scheme}, {4, 3, {}, scheme}, {4, 3, 2, scheme}}}) {
      const double closed = distributed_variance(components, {12, 8}, design);
      const SimulatedMean simulated = simulated_variance(design, runs, run.seed);
      const std::optional<double> printed = as_printed(design);
      all_agree = all_agree && simulated.agrees_with(closed);
      table.add({name, std::to_string(design.rounds), design.tuples ? std::to_string(*design.tuples) : "all",
                 fixed(closed), fixed(simulated.value), fixed(simulated.error), printed ? fixed(*printed, 3) : "same"});
    }
  }
  std::cout << table << "  the complete statistic has variance " << fixed(complete_variance(components, {12, 8}))
            << '\n';
  run.expect(all_agree, "each closed form is within four standard errors of its simulation");
}

const Experiment estimator_variances_experiment("estimator-variances",
                                                "6.3, the variances of the distributed estimators",
                                                estimator_variances);

}  // namespace
}  // namespace pairrank::thesis
