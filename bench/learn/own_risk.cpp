// fit_u_statistic against the loop that a user would write for one machine, and what dealing again costs it.

#include <tuple>

#include <benchmark/benchmark.h>

#include <pairrank/core/random.hpp>
#include <pairrank/learn/fit_u_statistic.hpp>

#include "support/ratio.hpp"

namespace pairrank::bench {
namespace {

struct DiagonalMetric {
  using Scalar = double;
  Eigen::VectorXd weights;
  Eigen::VectorXd& parameters() { return weights; }
};

void triplets_against_hand_loop(benchmark::State& state) {
  constexpr Index kRows = 2000;
  const Index width = state.range(0);
  const UStatisticFitOptions options{.steps = 500, .tuples = 1000, .learning_rate = 1e-4, .momentum = 0, .threads = 1};
  RandomStream random(1);
  const auto draw_rows = [&] {
    return RowMatrix<double>::NullaryExpr(kRows, width, [&] { return random.normal(); }).eval();
  };
  const RowMatrix<double> xs = draw_rows();
  const RowMatrix<double> zs = draw_rows();
  const DiagonalMetric start{Eigen::VectorXd::Ones(width)};
  const auto hinge = [](const Row<double>& a, const Row<double>& b, const Row<double>& other,
                        const DiagonalMetric& metric, Eigen::VectorXd& gradient) {
    const auto excess = 2 * (a - b).cwiseAbs2() - (a - other).cwiseAbs2() - (b - other).cwiseAbs2();
    const double loss = 1 + metric.weights.dot(excess);
    if (loss <= 0) return 0.0;
    gradient += excess;
    return loss;
  };
  const auto ours = [&] {
    auto fit = fit_u_statistic(std::tuple{with_degree<2>(xs), with_degree<1>(zs)}, start, hinge, options);
    benchmark::DoNotOptimize(fit);
  };
  const auto by_hand = [&] {
    DiagonalMetric metric = start;
    Eigen::VectorXd gradient(width);
    const auto row_of = [&](const RowMatrix<double>& rows, Index row) { return Row<double>(&rows(row, 0), width); };
    for (Index step = 0; step < options.steps; ++step) {
      gradient.setZero();
      double loss = 0;
      for (Index tuple = 0; tuple < options.tuples; ++tuple) {
        const Index first = random.below(kRows);
        const Index second = (first + 1 + random.below(kRows - 1)) % kRows;
        loss += hinge(row_of(xs, first), row_of(xs, second), row_of(zs, random.below(kRows)), metric, gradient);
      }
      metric.weights -= options.learning_rate / double(options.tuples) * gradient;
      benchmark::DoNotOptimize(loss);
    }
  };
  report_ratio(state, ours, by_hand);
}
BENCHMARK(triplets_against_hand_loop)->Arg(4)->Arg(16)->Arg(128)->Apply(in_turns);

/// A million rows on four workers: the default 40 deals, against one.
void many_deals_against_one(benchmark::State& state) {
  const RowMatrix<double> rows = RowMatrix<double>::Random(1'000'000, state.range(0));
  const auto gap = [](const Row<double>& a, const Row<double>& b, const DiagonalMetric& metric,
                      Eigen::VectorXd& gradient) {
    gradient += metric.weights - (a - b).cwiseAbs2();
    return (metric.weights - (a - b).cwiseAbs2()).squaredNorm() / 2;
  };
  const auto fit = [&](const UStatisticFitOptions& options) {
    const DiagonalMetric start{Eigen::VectorXd::Ones(rows.cols())};
    benchmark::DoNotOptimize(fit_u_statistic(std::tuple{with_degree<2>(rows)}, start, gap, LocalWorkers(4), options));
  };
  report_ratio(state, [&] { fit({.threads = 1}); }, [&] { fit({.repartition_every = 0, .threads = 1}); });
}
BENCHMARK(many_deals_against_one)->Arg(16)->Apply(in_turns<3>);

}  // namespace
}  // namespace pairrank::bench
