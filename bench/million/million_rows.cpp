// Millions of rows from a mapped file, to an FPR of 1e-6, beside the exact curve of 32,768 rows to 1e-4. The rows are
// written to the temporary folder, up to 5 GB. The exact run takes up to twenty minutes; the sampled ones, seconds.

#include <algorithm>
#include <filesystem>
#include <variant>
#include <vector>

#include <benchmark/benchmark.h>

#include <pairrank/io/npy.hpp>
#include <pairrank/roc/sampling_intervals.hpp>

#include "roc/counting.hpp"
#include "support/memory.hpp"
#include "support/ratio.hpp"

namespace pairrank::bench {
namespace {

constexpr int kThreads = 2;

double pairs_among(Index rows) { return double(rows) * double(rows - 1) / 2; }

double small_pairs_per_second(Index depth) {
  const LabelledRows data = synthetic_embeddings(32768, depth);
  double best = HUGE_VAL;
  for (int turn = 0; turn < 5; ++turn)
    best = std::min(best, seconds_of(counting(data, {.max_fpr = 1e-4, .threads = kThreads})));
  return pairs_among(data.rows.rows()) / best;
}

std::vector<int> write_rows(const std::filesystem::path& path, Index rows, Index depth, Index rows_each) {
  const LabelledRows data = synthetic_embeddings(rows, depth, rows_each);
  write_npy(path, data.rows);
  return data.identities;
}

/// With no `false_accepts` the run is exact. `over_small_run` is how many times faster than the small run it gets
/// through all the pairs.
void large_run(benchmark::State& state, Index count, Index depth, Index rows_each, std::int64_t false_accepts) {
  const auto path = std::filesystem::temp_directory_path() / "pairrank_million_rows.npy";
  const std::vector<int> identities = write_rows(path, count, depth, rows_each);
  const double file_megabytes = double(file_size(path)) / 1e6;
  const double small_rate = small_pairs_per_second(depth);
  reset_peak_memory();
  const auto rows = std::get<SharedRows<float>>(map_npy(path));
  remove(path);  // The mapping keeps the data, and nothing is left behind if the run is stopped.
  for ([[maybe_unused]] auto turn : state) {
    const double seconds = seconds_of([&] {
      const RocCurve curve =
          pair_roc(rows, identities, Cosine{}, {.max_fpr = 1e-6, .threads = kThreads, .false_accepts = false_accepts});
      const Interval limits = tpr_sampling_interval(curve, 1e-6);
      state.counters["tpr"] = curve.at_fpr(1e-6).tpr;
      state.counters["interval_width"] = limits.high - limits.low;
    });
    state.SetIterationTime(seconds);
    state.counters["pairs_per_s"] = pairs_among(count) / seconds;
    state.counters["over_small_run"] = pairs_among(count) / seconds / small_rate;
  }
  state.counters["peak_MB"] = peak_megabytes();
  state.counters["peak_over_file"] = peak_megabytes() / file_megabytes;
}

}  // namespace

BENCHMARK_CAPTURE(large_run, million_exact, 1'000'000, 512, 8, 0)->Apply(in_turns<1>);
BENCHMARK_CAPTURE(large_run, million_sampled, 1'000'000, 512, 8, 2500)->Apply(in_turns<1>);
BENCHMARK_CAPTURE(large_run, ten_million_sampled, 10'000'000, 128, 4, 2500)->Apply(in_turns<1>);

}  // namespace pairrank::bench
