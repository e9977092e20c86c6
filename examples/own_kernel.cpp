// Any callable is a kernel. This one's mean is the chance that two draws lie within 1 of each other.

#include <cmath>
#include <iostream>

#include <pairrank/core/random.hpp>
#include <pairrank/ustat/complete.hpp>
#include <pairrank/ustat/distributed.hpp>
#include <pairrank/ustat/incomplete.hpp>
#include <pairrank/ustat/planner.hpp>

int main() try {
  pairrank::RandomStream random(1);
  const Eigen::VectorXd xs = Eigen::VectorXd::NullaryExpr(20'000, [&] { return random.normal(); });

  const auto close = [](double a, double b) { return std::abs(a - b) < 1 ? 1.0 : 0.0; };
  const auto all = pairrank::u_statistic(xs, close);
  const auto [low, high] = all.interval(0.95);

  const auto pilot = pairrank::incomplete_u_statistic(xs, close, {.tuples = 50'000});
  if (!pilot.components) return 1;
  const auto tuples = pairrank::plan_incomplete(*pilot.components, pilot.rows, 0.003);
  const auto some = pairrank::incomplete_u_statistic(xs, close, {.tuples = tuples, .seed = 1});

  const auto design = pairrank::plan_distributed(*pilot.components, pilot.rows, 100, 0.003, {.max_tuples = 200});
  const auto dealt = pairrank::distributed_u_statistic(xs, close, pairrank::LocalWorkers(design.workers),
                                                       {.rounds = design.rounds, .tuples = design.tuples});

  std::cout << "The truth is " << std::erf(0.5) << ", and the interval " << low << " to " << high << '\n';
  for (const pairrank::UStatistic& estimate : {all, some, dealt})
    std::cout << estimate.value << " +- " << estimate.standard_error.value_or(NAN) << " from " << estimate.tuples
              << " pairs\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
