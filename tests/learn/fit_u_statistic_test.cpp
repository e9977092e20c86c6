#include <cmath>
#include <tuple>
#include <vector>

#include <pairrank/io/table.hpp>
#include <pairrank/learn/fit_u_statistic.hpp>
#include <pairrank/ustat/complete.hpp>

#include "support/catch.hpp"
#include "support/random_data.hpp"
#include "support/real_data.hpp"

namespace pairrank::testing {
namespace {

struct RiskParameters {
  using Scalar = double;
  Eigen::VectorXd values;
  Eigen::VectorXd& parameters() { return values; }
};

/// The hinge of a diagonal metric on three rows whose last entry is their class; 0 unless exactly two share it.
double labelled_triplet_loss(const Row<double>& a, const Row<double>& b, const Row<double>& c,
                             const RiskParameters& metric, Eigen::VectorXd& gradient) {
  const Index width = metric.values.size();
  double sum = 0;
  const auto add = [&](const Row<double>& anchor, const Row<double>& mate, const Row<double>& other) {
    if (anchor[width] != mate[width] || anchor[width] == other[width]) return;
    double loss = 1;
    const auto excess = [&](Index k) { return (other[k] - mate[k]) * (2 * anchor[k] - mate[k] - other[k]); };
    for (Index k = 0; k < width; ++k) loss += metric.values[k] * metric.values[k] * excess(k);
    if (loss <= 0) return;
    for (Index k = 0; k < width; ++k) gradient[k] += 2 * metric.values[k] * excess(k);
    sum += loss;
  };
  for (const auto& [x, y, z] : {std::tie(a, b, c), std::tie(b, c, a), std::tie(c, a, b)}) {
    add(x, y, z);
    add(y, x, z);
  }
  return sum;
}

}  // namespace

TEST_CASE("fit_u_statistic: a squared loss ends at the complete U-statistic, under every scheme") {
  const Eigen::VectorXd xs = normal_rows<double>(24, 1, 1).col(0);
  const std::vector<double> zs{1, 2, 3, 4, 5, 6, 7, 8};
  const std::tuple samples{with_degree<2>(xs), with_degree<1>(zs)};
  const auto target = [](double x, double y, double z) { return (x - y) * (x - y) + z; };
  const auto loss = [&](double x, double y, double z, const RiskParameters& model, Eigen::VectorXd& gradient) {
    const double error = model.values[0] - target(x, y, z);
    gradient[0] += error;
    return error * error / 2;
  };
  UStatisticFitOptions options{
      .steps = 1500,
      .tuples = 20,
      .repartition_every = 1,
      .scheme = GENERATE(PartitionScheme::prop_swor, PartitionScheme::prop_swr, PartitionScheme::swor),
      .schedule = RateSchedule::cosine,
      .momentum = 0.5,
      .threads = 1};
  const auto fit = [&] {
    return fit_u_statistic(samples, RiskParameters{Eigen::VectorXd::Zero(1)}, loss, LocalWorkers(3), options);
  };
  // The last hundreds of steps average out a deviation of under 1 in each.
  CHECK_THAT(fit().model.values[0], WithinAbs(u_statistic(samples, target).value, 0.15));
  options.steps = 20;
  const auto alone = fit();
  options.threads = 3;
  CHECK(fit().model.values == alone.model.values);
}

TEST_CASE("fit_u_statistic: too few rows are refused, and a loss that is not finite is reported") {
  const std::vector<double> xs{1, 2, 3};
  const RiskParameters start{Eigen::VectorXd::Zero(1)};
  const auto endless = [](double, double, const RiskParameters&, Eigen::VectorXd&) { return HUGE_VAL; };
  const std::tuple pairs{with_degree<2>(xs)};
  CHECK_THROWS_WITH(fit_u_statistic(std::tuple{with_degree<2>(std::vector{1.0})}, start, endless), says("degree 2"));
  CHECK_THROWS_WITH(fit_u_statistic(pairs, start, endless, LocalWorkers(3)), says("none of the 3 workers"));
  CHECK_THROWS_WITH(fit_u_statistic(pairs, start, endless, {.tuples = 0}), says("`tuples` is 0"));
  CHECK(fit_u_statistic(pairs, start, endless).status == FitStatus::diverged);
}

TEST_CASE("fit_u_statistic: on the wine data, with four rows a worker, dealing again lowers the risk") {
  if (skipped_without(data_file("wine"))) return;
  const Table table = read_table(data_file("wine/wine.csv"));
  RowMatrix<double> rows(table.rows(), table.columns());
  for (Index column = 0; column < rows.cols(); ++column) {
    const Eigen::ArrayXd centred = table.numbers(column).array() - table.numbers(column).mean();
    rows.col(column) = centred / std::sqrt(centred.square().mean());
  }
  const std::tuple triplets{with_degree<3>(rows)};
  const auto mean_risk = [&](Index repartition_every) {
    double sum = 0;
    for (const unsigned seed : {0, 1, 2}) {
      const RiskParameters metric =
          fit_u_statistic(
              triplets, RiskParameters{Eigen::VectorXd::Ones(13)}, &labelled_triplet_loss, LocalWorkers(44),
              {.steps = 500, .tuples = 4, .repartition_every = repartition_every, .seed = seed, .threads = 1})
              .model;
      Eigen::VectorXd unused = Eigen::VectorXd::Zero(13);
      const auto loss = [&](const auto&... three) { return labelled_triplet_loss(three..., metric, unused); };
      sum += u_statistic(triplets, loss, {.threads = 1}).value;
    }
    return sum / 3;
  };
  const double once = mean_risk(0);
  const double sometimes = mean_risk(25);
  const double always = mean_risk(1);
  CHECK(sometimes < once);
  CHECK(always < sometimes);
}

}  // namespace pairrank::testing
