// How often the stated errors of a sampled body hold the figures of an exact count, over many seeds.

#include <cstdint>
#include <string>

#include <benchmark/benchmark.h>

#include <pairrank/roc/sampling_intervals.hpp>

#include "roc/counting.hpp"
#include "support/grown_rows.hpp"

namespace pairrank::bench {
namespace {

void sampled_body_coverage(benchmark::State& state, const std::string& name, Index rows) {
  const auto real = real_embeddings(state, name);
  if (!real) return;
  const LabelledRows data = rows > 0 ? grown_from(*real, rows) : *real;
  const RocCurve exact = pair_roc(data.rows, data.identities, Cosine{});
  const DetectionCostOptions costs{.target_prior = 0.05};
  const auto tally = [&](const char* figure, Interval limits, double truth) {
    state.counters[figure].value += limits.contains(truth) ? 1 / double(state.max_iterations) : 0;
  };
  std::uint64_t seed = 0;
  for ([[maybe_unused]] auto turn : state) {
    const RocCurve curve = pair_roc(data.rows, data.identities, Cosine{}, {.seed = seed++, .exact_fpr = 1e-4});
    const SummaryIntervals limits = summary_sampling_intervals(curve).value();
    tally("auc", limits.auc, exact.auc());
    tally("eer", limits.eer, exact.eer().value());
    tally("min_cllr", limits.min_cllr, min_cllr(exact));
    tally("min_dcf", cost_sampling_interval(curve, min_dcf(curve, costs), costs), min_dcf(exact, costs).value);
    tally("tpr_at_1e-3", tpr_sampling_interval(curve, 1e-3), exact.at_fpr(1e-3).tpr);
    tally("tpr_at_0.1", tpr_sampling_interval(curve, 0.1), exact.at_fpr(0.1).tpr);
  }
}

}  // namespace

BENCHMARK_CAPTURE(sampled_body_coverage, xvectors, "voxceleb1-xvectors", 8192)->Iterations(100);
BENCHMARK_CAPTURE(sampled_body_coverage, lfw, "lfw", 0)->Iterations(100);

}  // namespace pairrank::bench
