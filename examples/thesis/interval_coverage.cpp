// Chapters 4 and 6: how often the 95% interval of each U-statistic holds the truth.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <iostream>
#include <numbers>
#include <string>
#include <vector>

#include <pairrank/core/normal.hpp>
#include <pairrank/ustat/auc.hpp>
#include <pairrank/ustat/complete.hpp>
#include <pairrank/ustat/distributed.hpp>
#include <pairrank/ustat/incomplete.hpp>
#include <pairrank/ustat/kendall.hpp>
#include <pairrank/ustat/spread.hpp>

#include "experiment.hpp"
#include "simulated_samples.hpp"

namespace pairrank::thesis {
namespace {

struct CoverageCase {
  std::string name;
  double truth;
  std::function<UStatistic(RandomStream&)> estimate;
};

/// Of h = x z on 200 and 150 normal values with this mean. At 0 the kernel is degenerate.
void add_product_cases(std::vector<CoverageCase>& cases, const std::string& regime, double mean) {
  using Values = const Eigen::VectorXd&;
  const auto add = [&](const std::string& name, const std::function<UStatistic(Values, Values, std::uint64_t)>& of) {
    cases.push_back({regime + ", " + name, mean * mean, [of, mean](RandomStream& random) {
                       const Eigen::VectorXd xs = normal_draws(200, random, mean);
                       const Eigen::VectorXd zs = normal_draws(150, random, mean);
                       return of(xs, zs, random.bits());
                     }});
  };
  add("complete",
      [](Values xs, Values zs, std::uint64_t) { return u_statistic(xs, zs, kProductKernel, {.threads = 1}); });
  add("B = 1,000", [](Values xs, Values zs, std::uint64_t seed) {
    return incomplete_u_statistic(xs, zs, kProductKernel, {.tuples = 1000, .seed = seed, .threads = 1});
  });
  add("N = 7, T = 3, SWOR", [](Values xs, Values zs, std::uint64_t seed) {
    return distributed_u_statistic(xs, zs, kProductKernel, LocalWorkers(7),
                                   {.rounds = 3, .scheme = PartitionScheme::swor, .seed = seed, .threads = 1});
  });
}

std::vector<CoverageCase> coverage_cases() {
  std::vector<CoverageCase> cases;
  add_product_cases(cases, "x z, mean 1", 1);
  add_product_cases(cases, "x z, mean 0.1", 0.1);
  add_product_cases(cases, "x z, mean 0", 0);
  cases.push_back({"variance", 1, [](RandomStream& random) { return sample_variance(normal_draws(200, random)); }});
  cases.push_back({"Gini mean difference", 2 * std::numbers::inv_sqrtpi,
                   [](RandomStream& random) { return gini_mean_difference(normal_draws(200, random)); }});
  cases.push_back({"Kendall's tau of 0.5", 0.5, [](RandomStream& random) {
                     const Eigen::VectorXd xs = normal_draws(200, random);
                     return kendall_tau(xs, Eigen::VectorXd(xs + normal_draws(200, random))).tau_a;
                   }});
  for (const double auc : {0.75, 0.99})
    cases.push_back({"AUC of " + fixed(auc, 2), auc, [auc](RandomStream& random) {
                       const Eigen::VectorXd positives =
                           normal_draws(200, random, std::numbers::sqrt2 * normal_quantile(auc));
                       return auc_statistic(positives, normal_draws(150, random));
                     }});
  return cases;
}

void interval_coverage(Run& run) {
  const Index runs = run.size(1000, 20'000);
  TextTable table({with_commas(runs) + " runs", "coverage", "reported / true variance"});
  double least = 1;
  for (const CoverageCase& one : coverage_cases()) {
    Index covered = 0;
    double reported = 0;
    double squared_errors = 0;
    for (Index number = 0; number < runs; ++number) {
      RandomStream random(run.seed, number);
      const UStatistic estimate = one.estimate(random);
      covered += Index(estimate.interval().contains(one.truth));
      reported += std::pow(estimate.standard_error.value_or(NAN), 2);
      squared_errors += std::pow(estimate.value - one.truth, 2);
    }
    least = std::min(least, double(covered) / double(runs));
    table.add({one.name, fixed(double(covered) / double(runs), 3), fixed(reported / squared_errors, 2)});
  }
  std::cout << table;
  run.expect(least > 0.9, "every 95% interval covers in over 90% of the runs");
}

const Experiment interval_coverage_experiment("interval-coverage", "4 and 6, the coverage of U-statistics' intervals",
                                              interval_coverage);

}  // namespace
}  // namespace pairrank::thesis
