// A million rows of dimension 512 from a mapped file, to an FPR of 1e-6, beside 32,768 rows to 1e-4. It writes 2 GB
// to the temporary folder and takes about twenty minutes on two AVX2 cores.

#include <algorithm>
#include <filesystem>
#include <variant>
#include <vector>

#include <benchmark/benchmark.h>

#include <pairrank/io/npy.hpp>

#include "roc/counting.hpp"
#include "support/memory.hpp"
#include "support/ratio.hpp"

namespace pairrank::bench {
namespace {

constexpr int kThreads = 2;

double pairs_among(Index rows) { return double(rows) * double(rows - 1) / 2; }

double small_pairs_per_second() {
  const LabelledRows data = synthetic_embeddings(32768, 512);
  double best = HUGE_VAL;
  for (int turn = 0; turn < 5; ++turn)
    best = std::min(best, seconds_of(counting(data, {.max_fpr = 1e-4, .threads = kThreads})));
  return pairs_among(data.rows.rows()) / best;
}

std::vector<int> write_rows(const std::filesystem::path& path, Index rows) {
  const LabelledRows data = synthetic_embeddings(rows, 512);
  write_npy(path, data.rows);
  return data.identities;
}

void million_rows(benchmark::State& state) {
  const auto path = std::filesystem::temp_directory_path() / "pairrank_million_rows.npy";
  const std::vector<int> identities = write_rows(path, 1'000'000);
  const double file_megabytes = double(file_size(path)) / 1e6;
  const double small_rate = small_pairs_per_second();
  reset_peak_memory();
  const auto rows = std::get<SharedRows<float>>(map_npy(path));
  remove(path);  // The mapping keeps the data, and nothing is left behind if the run is stopped.
  for ([[maybe_unused]] auto turn : state) {
    const double seconds = seconds_of([&] {
      state.counters["tpr"] =
          pair_roc(rows, identities, Cosine{}, {.max_fpr = 1e-6, .threads = kThreads}).at_fpr(1e-6).tpr;
    });
    state.SetIterationTime(seconds);
    state.counters["pairs_per_s"] = pairs_among(rows.rows()) / seconds;
    state.counters["over_small_run"] = pairs_among(rows.rows()) / seconds / small_rate;
  }
  state.counters["peak_MB"] = peak_megabytes();
  state.counters["peak_over_file"] = peak_megabytes() / file_megabytes;
}

}  // namespace

BENCHMARK(million_rows)->Apply(in_turns<1>);

}  // namespace pairrank::bench
