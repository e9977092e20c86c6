// Started by mpirun. Each rank makes its own shard; together they learn a score, with a loss of our own, and measure
// it.

#include <algorithm>
#include <cmath>
#include <iostream>

#include <pairrank/core/mpi.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/learn/fit_auc.hpp>
#include <pairrank/learn/network.hpp>
#include <pairrank/ustat/distributed.hpp>

int main() try {
  const pairrank::MpiSession session;
  const pairrank::MpiWorkers workers;

  pairrank::RandomStream random(workers.process());
  const auto shard = [&](double mean) -> pairrank::RowMatrix<double> {
    return pairrank::RowMatrix<double>::NullaryExpr(1000, 4, [&] { return mean + random.normal(); });
  };
  const auto positives = shard(1);
  const auto negatives = shard(0);

  const auto squared_hinge = [](double margin) {
    const double gap = std::max(1 - margin, 0.0);
    return pairrank::LossAndSlope{gap * gap, -2 * gap};
  };
  const auto fit = pairrank::fit_auc(positives, negatives, pairrank::Network<double>({.inputs = 4}), squared_hinge,
                                     workers, {.steps = 200, .repartition_every = 25, .threads = 1});

  const Eigen::VectorXd high = pairrank::item_scores(shard(1), fit.model);
  const Eigen::VectorXd low = pairrank::item_scores(shard(0), fit.model);
  const auto wins = [](double x, double z) { return x > z ? 1.0 : 0.0; };
  const auto auc = pairrank::distributed_u_statistic(high, low, wins, workers, {.rounds = 4, .threads = 1});
  if (workers.process() == 0)
    std::cout << "AUC " << auc.value << " +- " << auc.standard_error.value_or(NAN) << " on fresh rows; the best is "
              << std::erfc(-1) / 2 << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
