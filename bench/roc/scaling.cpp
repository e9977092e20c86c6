// pair_roc beside itself: on two threads, and at ten times the rows.

#include <benchmark/benchmark.h>

#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/pair_roc.hpp>

#include "support/embeddings.hpp"
#include "support/ratio.hpp"

namespace pairrank::bench {
namespace {

auto counting(const Embeddings& data, double max_fpr, int threads) {
  return [&data, max_fpr, threads] {
    const RocCurve curve = pair_roc(data.rows, data.identities, Cosine{}, {.max_fpr = max_fpr, .threads = threads});
    benchmark::DoNotOptimize(curve.at_fpr(max_fpr).tpr);
  };
}

/// The ratio is the speed-up.
void one_thread_over_two(benchmark::State& state, double max_fpr) {
  const Embeddings data = synthetic_embeddings(16384, state.range(0));
  report_ratio(state, counting(data, max_fpr, 1), counting(data, max_fpr, 2));
}

/// The ratio is of the times per pair.
void ten_times_the_rows(benchmark::State& state, double max_fpr) {
  const Embeddings small = synthetic_embeddings(16384, state.range(0));
  const Embeddings large = synthetic_embeddings(163840, state.range(0));
  report_ratio(state, counting(large, max_fpr, 2), counting(small, max_fpr, 2), 10 * 163839. / 16383);
}

void by_dimension(benchmark::internal::Benchmark* run) { run->ArgName("dimension")->Arg(512)->Arg(128); }

}  // namespace

BENCHMARK_CAPTURE(one_thread_over_two, to_fpr_1e - 3, 1e-3)->Apply(by_dimension)->Apply(in_turns);
BENCHMARK_CAPTURE(one_thread_over_two, whole_curve, 1.0)->Apply(by_dimension)->Apply(in_turns);
BENCHMARK_CAPTURE(ten_times_the_rows, to_fpr_1e - 3, 1e-3)->Apply(by_dimension)->Apply(in_turns<1>);
BENCHMARK_CAPTURE(ten_times_the_rows, whole_curve, 1.0)->Apply(by_dimension)->Apply(in_turns<1>);

}  // namespace pairrank::bench
