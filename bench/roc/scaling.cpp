// pair_roc beside itself, on two threads and at ten times the rows, and its memory beside that of its input.

#include <benchmark/benchmark.h>

#include "roc/counting.hpp"
#include "support/embeddings.hpp"
#include "support/memory.hpp"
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
  constexpr int kRepeats = 10;
  const auto small_runs = [&] {
    for (int run = 0; run < kRepeats; ++run) counting(small, options)();
  };
  report_ratio(state, counting(large, options), small_runs, 10 * 163839. / 16383 / kRepeats);
}

/// Run one of these in a process of its own.
void memory(benchmark::State& state, LabelledRows (*make)(), double max_fpr) {
  const LabelledRows data = make();
  for ([[maybe_unused]] auto turn : state)
    state.counters["beyond_rows_MB"] = megabytes_of(counting(data, {.max_fpr = max_fpr, .threads = 2}));
  state.counters["rows_MB"] = double(data.rows.size()) * sizeof(float) / 1e6;
}

LabelledRows many_rows() { return synthetic_embeddings(163840, 128); }

}  // namespace

BENCHMARK_CAPTURE(one_thread_over_two, to_one_in_1000, 1e-3)->Apply(by_dimension)->Apply(in_turns);
BENCHMARK_CAPTURE(one_thread_over_two, whole_curve, 1.0)->Apply(by_dimension)->Apply(in_turns);
BENCHMARK_CAPTURE(ten_times_the_rows, to_one_in_1000, 1e-3)->Apply(by_dimension)->Apply(in_turns<1>);
BENCHMARK_CAPTURE(ten_times_the_rows, whole_curve, 1.0)->Apply(by_dimension)->Apply(in_turns<1>);
BENCHMARK_CAPTURE(memory, to_one_in_1000, many_rows, 1e-3)->Iterations(1)->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(memory, whole_curve, many_rows, 1.0)->Iterations(1)->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(memory, letter, letter_rows, 1.0)->Iterations(1)->Unit(benchmark::kSecond);

}  // namespace pairrank::bench
