// pair_roc beside itself: on two threads, and at ten times the rows.

#include <benchmark/benchmark.h>

#include "roc/counting.hpp"
#include "support/embeddings.hpp"
#include "support/ratio.hpp"

namespace pairrank::bench {
namespace {

/// The ratio is the speed-up.
void one_thread_over_two(benchmark::State& state, double max_fpr) {
  const LabelledRows data = synthetic_embeddings(16384, state.range(0));
  report_ratio(state, counting(data, {.max_fpr = max_fpr, .threads = 1}),
               counting(data, {.max_fpr = max_fpr, .threads = 2}));
}

/// The ratio is of the times per pair.
void ten_times_the_rows(benchmark::State& state, double max_fpr) {
  const LabelledRows small = synthetic_embeddings(16384, state.range(0));
  const LabelledRows large = synthetic_embeddings(163840, state.range(0));
  const PairRocOptions options{.max_fpr = max_fpr, .threads = 2};
  report_ratio(state, counting(large, options), counting(small, options), 10 * 163839. / 16383);
}

void by_dimension(benchmark::internal::Benchmark* run) { run->ArgName("dimension")->Arg(512)->Arg(128); }

}  // namespace

BENCHMARK_CAPTURE(one_thread_over_two, to_one_in_1000, 1e-3)->Apply(by_dimension)->Apply(in_turns);
BENCHMARK_CAPTURE(one_thread_over_two, whole_curve, 1.0)->Apply(by_dimension)->Apply(in_turns);
BENCHMARK_CAPTURE(ten_times_the_rows, to_one_in_1000, 1e-3)->Apply(by_dimension)->Apply(in_turns<1>);
BENCHMARK_CAPTURE(ten_times_the_rows, whole_curve, 1.0)->Apply(by_dimension)->Apply(in_turns<1>);

}  // namespace pairrank::bench
