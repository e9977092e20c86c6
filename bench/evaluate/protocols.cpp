// What sessions, and the intervals of listed trials, cost beside the plain curve.

#include <vector>

#include <benchmark/benchmark.h>

#include <pairrank/roc/evaluate_trials.hpp>
#include <pairrank/roc/roc_curve.hpp>

#include "roc/counting.hpp"
#include "support/ratio.hpp"

namespace pairrank::bench {
namespace {

/// Each identity's eight rows come from four sessions.
void sessions_against_curve(benchmark::State& state) {
  const LabelledRows data = synthetic_embeddings(32768, 128);
  std::vector<Index> videos(data.identities.size());
  for (Index row = 0; row < std::ssize(videos); ++row) videos[row] = row / 2;
  const auto with_sessions = [&] { counting(data, {.max_fpr = 1e-4, .sessions = videos})(); };
  report_ratio(state, with_sessions, counting(data, {.max_fpr = 1e-4}));
}

/// 15 million trials among 23,000 rows, of which one in `state.range(0)` is genuine. IJB-C has one in 800.
void trial_intervals_against_curve(benchmark::State& state) {
  constexpr Index kTrials = 15'000'000;
  constexpr Index kRows = 23'000;
  std::vector<Index> identities(kRows);
  for (Index row = 0; row < kRows; ++row) identities[row] = row / 8;
  std::vector<RowPair> pairs(kTrials);
  std::vector<double> scores(kTrials);
  std::vector<bool> genuine(kTrials);
  RandomStream random(1);
  for (Index k = 0; k < kTrials; ++k) {
    const Index row = random.below(kRows);
    pairs[k] = {row, k % state.range(0) == 0 ? row ^ (1 + random.below(7)) : random.below(kRows)};
    genuine[k] = identities[row] == identities[pairs[k].second];
    scores[k] = float(random.normal() + (genuine[k] ? 5 : 0));
  }
  const EvaluateOptions options{.fprs = {1e-6, 1e-5, 1e-4, 1e-3}};
  report_ratio(
      state, [&] { benchmark::DoNotOptimize(evaluate_trials(scores, pairs, identities, options).points.data()); },
      [&] { benchmark::DoNotOptimize(labelled_roc_curve(scores, genuine, true).auc()); });
}

}  // namespace

BENCHMARK(sessions_against_curve)->Apply(in_turns<9>);
BENCHMARK(trial_intervals_against_curve)->ArgName("genuine_one_in")->Arg(800)->Arg(2)->Apply(in_turns<2>);

}  // namespace pairrank::bench
