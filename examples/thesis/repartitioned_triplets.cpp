// Section 6.4 on a risk of degree 3: where a worker holds few tuples, dealing the rows again lowers the risk.

#include <cstdint>
#include <filesystem>
#include <iostream>
#include <numeric>
#include <string>
#include <tuple>
#include <vector>

#include <pairrank/io/table.hpp>
#include <pairrank/learn/fit_u_statistic.hpp>
#include <pairrank/learn/standardise.hpp>
#include <pairrank/ustat/complete.hpp>

#include "experiment.hpp"
#include "simulated_samples.hpp"

namespace pairrank::thesis {
namespace {

/// The squared distance is the sum of (scale * difference)^2.
struct DiagonalMetric {
  using Scalar = double;
  Eigen::VectorXd scales;
  Eigen::VectorXd& parameters() { return scales; }
};

/// The last entry of a row is its class. The loss is 0 unless the anchor shares it with the mate alone.
double anchored_hinge(const Row<double>& anchor, const Row<double>& mate, const Row<double>& other,
                      const DiagonalMetric& metric, Eigen::VectorXd& gradient) {
  const Index width = metric.scales.size();
  if (anchor[width] != mate[width] || anchor[width] == other[width]) return 0;
  const auto excess = [&](Index k) { return (other[k] - mate[k]) * (2 * anchor[k] - mate[k] - other[k]); };
  double loss = 1;
  for (Index k = 0; k < width; ++k) loss += metric.scales[k] * metric.scales[k] * excess(k);
  if (loss <= 0) return 0;
  for (Index k = 0; k < width; ++k) gradient[k] += 2 * metric.scales[k] * excess(k);
  return loss;
}

/// A kernel is symmetric, so this sums over the six orders of the rows.
double triplet_hinge(const Row<double>& a, const Row<double>& b, const Row<double>& c, const DiagonalMetric& metric,
                     Eigen::VectorXd& gradient) {
  double sum = 0;
  for (const auto& [x, y, z] : {std::tie(a, b, c), std::tie(b, c, a), std::tie(c, a, b)}) {
    sum += anchored_hinge(x, y, z, metric, gradient);
    sum += anchored_hinge(y, x, z, metric, gradient);
  }
  return sum;
}

/// All the columns, standardised. The last is the cultivar, whose equal values stay equal.
RowMatrix<double> read_wine(const std::filesystem::path& path) {
  const Table table = read_table(path);
  std::vector<Index> columns(table.columns());
  std::iota(columns.begin(), columns.end(), 0);
  std::erase(columns, table.column("cultivar"));
  columns.push_back(table.column("cultivar"));
  const RowMatrix<double> raw = table.matrix(columns);
  return fit_standardiser(raw).model.transform(raw);
}

double risk_after_learning(const RowMatrix<double>& rows, Index repartition_every, std::uint64_t seed) {
  constexpr int kWorkers = 44;  // about four rows each
  const std::tuple triplets{with_degree<3>(rows)};
  const DiagonalMetric start{Eigen::VectorXd::Ones(rows.cols() - 1)};
  const UStatisticFitOptions options{
      .steps = 500, .tuples = 4, .repartition_every = repartition_every, .seed = seed, .threads = 1};
  const DiagonalMetric metric = fit_u_statistic(triplets, start, &triplet_hinge, LocalWorkers(kWorkers), options).model;
  Eigen::VectorXd unused = start.scales;
  const auto loss = [&](const auto&... three) { return triplet_hinge(three..., metric, unused); };
  return u_statistic(triplets, loss, {.threads = 1}).value;
}

void repartitioned_triplets(Run& run) {
  const std::filesystem::path path = run.data / "wine" / "wine.csv";
  if (run.skipped_without(path)) return;
  const RowMatrix<double> rows = read_wine(path);
  const Index runs = run.size(4, 20);
  TextTable table({"n_r, over " + std::to_string(runs) + " runs", "risk over all triplets", "+-"});
  std::vector<double> means;
  for (const Index every : {0, 25, 1}) {
    Eigen::ArrayXd risks(runs);
    for (Index number = 0; number < runs; ++number)
      risks[number] = risk_after_learning(rows, every, RandomStream(run.seed, number).bits());
    const SimulatedMean risk(risks);
    table.add({every == 0 ? "never" : std::to_string(every), fixed(risk.value, 3), fixed(risk.error, 3)});
    means.push_back(risk.value);
  }
  std::cout << table;
  run.expect(means[0] > means[1] && means[1] > means[2], "the more often the rows are dealt, the lower the risk");
}

const Experiment repartitioned_triplets_experiment("repartitioned-triplets", "6.4, a metric learned on 44 workers",
                                                   repartitioned_triplets);

}  // namespace
}  // namespace pairrank::thesis
