// fit_auc against the loop that a user would write for a linear score on one machine.

#include <benchmark/benchmark.h>

#include <pairrank/core/random.hpp>
#include <pairrank/learn/fit_auc.hpp>
#include <pairrank/learn/network.hpp>

#include "support/ratio.hpp"

namespace pairrank::bench {
namespace {

void auc_against_hand_loop(benchmark::State& state) {
  constexpr Index kRows = 10'000;
  constexpr Index kWidth = 16;
  constexpr Index kPairsInAStep = 10'000;
  const int workers = int(state.range(0));
  const UStatisticFitOptions options{.steps = 100, .pairs = kPairsInAStep / workers, .momentum = 0, .threads = 1};
  RandomStream random(1);
  const auto draw_rows = [&](double mean) {
    return RowMatrix<double>::NullaryExpr(kRows, kWidth, [&] { return mean + random.normal(); }).eval();
  };
  const RowMatrix<double> positives = draw_rows(0.2);
  const RowMatrix<double> negatives = draw_rows(0);
  const auto ours = [&] {
    auto fit =
        fit_auc(positives, negatives, Network<double>({.inputs = kWidth}), HingeLoss{}, LocalWorkers(workers), options);
    benchmark::DoNotOptimize(fit);
  };
  const auto by_hand = [&] {
    Eigen::RowVectorXd weights = Eigen::RowVectorXd::Zero(kWidth);
    Eigen::RowVectorXd ascent(kWidth);
    for (Index step = 0; step < options.steps; ++step) {
      ascent.setZero();
      for (Index pair = 0; pair < kPairsInAStep; ++pair) {
        const auto gap = positives.row(random.below(kRows)) - negatives.row(random.below(kRows));
        if (weights.dot(gap) < 1) ascent += gap;
      }
      weights += options.learning_rate / double(kPairsInAStep) * ascent;
    }
    benchmark::DoNotOptimize(weights);
  };
  report_ratio(state, ours, by_hand);
}
BENCHMARK(auc_against_hand_loop)->Arg(1)->Arg(100)->Apply(in_turns);

}  // namespace
}  // namespace pairrank::bench
