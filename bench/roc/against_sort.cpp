// Where the counting costs more than the scores: beside std::sort on ten million floats.

#include <algorithm>
#include <span>
#include <vector>

#include <benchmark/benchmark.h>

#include <pairrank/core/random.hpp>
#include <pairrank/roc/roc_curve.hpp>

#include "roc/counting.hpp"
#include "support/ratio.hpp"

namespace pairrank::bench {
namespace {

constexpr Index kScores = 10'000'000;

/// Standard normal, with the first `genuine` of them raised by 2.
std::vector<float> normal_scores(Index genuine) {
  RandomStream random(1);
  std::vector<float> scores(kScores);
  for (Index i = 0; i < kScores; ++i) scores[i] = float(random.normal() + (i < genuine ? 2 : 0));
  return scores;
}

auto sorting(const std::vector<float>& scores) {
  return [&scores] {
    std::vector<float> copy = scores;
    std::sort(copy.begin(), copy.end());
    benchmark::DoNotOptimize(copy.data());
  };
}

void score_curve_against_sort(benchmark::State& state) {
  const Index genuine = kScores * state.range(0) / 100;
  const std::vector<float> scores = normal_scores(genuine);
  const std::span all(scores);
  report_ratio(
      state, [&] { benchmark::DoNotOptimize(roc_curve(all.first(genuine), all.subspan(genuine)).auc()); },
      sorting(scores));
}

/// The ratio is of the time for one pair to the time for one sorted score.
void letter_against_sort(benchmark::State& state) {
  const LabelledRows letter = letter_rows();
  const std::vector<float> scores = normal_scores(0);
  const auto rows = double(letter.rows.rows());
  report_ratio(state, counting(letter, {.threads = 1}), sorting(scores), rows * (rows - 1) / 2 / kScores);
}

}  // namespace

BENCHMARK(score_curve_against_sort)->ArgName("percent_genuine")->Arg(1)->Arg(50)->Apply(in_turns);
BENCHMARK(letter_against_sort)->Apply(in_turns);

}  // namespace pairrank::bench
