// How a forest's fit grows with its pairs, what histograms and threads save, and how fast it scores.

#include <cstdint>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/treerank/fit_forest.hpp>
#include <pairrank/treerank/stumps.hpp>

#include "support/memory.hpp"
#include "support/ratio.hpp"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace pairrank::bench {
namespace {

/// Ten overlapping classes in 16 dimensions.
struct Clusters {
  RowMatrix<float> rows;
  std::vector<int> identities;

  explicit Clusters(Index count) : rows(count, 16), identities(count) {
    RandomStream noise(1);
    for (Index row = 0; row < count; ++row) {
      identities[row] = int(row % 10);
      RandomStream centre(2, identities[row]);
      for (float& value : rows.row(row)) value = float(0.7 * centre.normal() + noise.normal());
    }
  }

  [[nodiscard]] SimilarityForest forest(const ForestOptions& options) const {
    return fit_similarity_forest(rows, identities, options).model;
  }
};

/// One fit on a million pairs against ten on 100,000, so 1 is linear. At the default depth the larger trees have about
/// a quarter more levels; at depth 10 both sizes have the same.
void fit_of_ten_times_the_pairs(benchmark::State& state) {
  const Clusters data(60'000);
  const auto fit = [&](std::int64_t pairs, std::uint64_t fits) {
    for (std::uint64_t seed = 0; seed < fits; ++seed)
      benchmark::DoNotOptimize(
          data.forest({.trees = 5, .depth = int(state.range(0)), .max_pairs = pairs, .seed = seed, .threads = 1})
              .columns());
  };
  report_ratio(state, [&] { fit(1'000'000, 1); }, [&] { fit(100'000, 10); });
}
BENCHMARK(fit_of_ten_times_the_pairs)->ArgName("depth")->Arg(10)->Arg(ForestOptions{}.depth)->Apply(in_turns<3>);

void fit_by_histograms_against_sorting(benchmark::State& state) {
  const Clusters data(60'000);
  const ForestOptions options{.trees = 5, .threads = 1};
  report_ratio(
      state, [&] { benchmark::DoNotOptimize(data.forest(options).columns()); },
      [&] {
        benchmark::DoNotOptimize(
            fit_similarity_forest(data.rows, data.identities, StockMap::combined, StumpLeafRank{}, options).status);
      });
}
BENCHMARK(fit_by_histograms_against_sorting)->Apply(in_turns<2>);

void fit_on_two_threads_against_one(benchmark::State& state) {
  const Clusters data(60'000);
  const auto fit = [&](int threads) {
    benchmark::DoNotOptimize(data.forest({.trees = 20, .threads = threads}).columns());
  };
  report_ratio(state, [&] { fit(2); }, [&] { fit(1); });
}
BENCHMARK(fit_on_two_threads_against_one)->Apply(in_turns<3>);

void default_forest_on_all_pairs(benchmark::State& state) {
  const Clusters data(60'000);
  const SimilarityForest forest = data.forest({});
  RowMatrix<double> scores(256, 256);
  for ([[maybe_unused]] auto turn : state)
    forest.score_tile<float>(data.rows.topRows(256), data.rows.bottomRows(256), scores);
  state.SetItemsProcessed(state.iterations() * scores.size());
}
BENCHMARK(default_forest_on_all_pairs)->Iterations(3)->Unit(benchmark::kMillisecond);

/// The peak of resident memory that a fit adds, its model included.
double fit_megabytes(Index rows, std::int64_t pairs) {
  const Clusters data(rows);
#ifdef __GLIBC__
  malloc_trim(0);  // or the pages that earlier fits freed would hide this one's
#endif
  return megabytes_of(
      [&] { benchmark::DoNotOptimize(data.forest({.trees = 5, .max_pairs = pairs, .threads = 1}).columns()); });
}

/// Ten times the rows make a hundred times the pairs to sample from.
void memory_at_ten_times_the_size(benchmark::State& state) {
  for ([[maybe_unused]] auto turn : state) {
    const double base = fit_megabytes(60'000, 100'000);
    state.counters["base_MB"] = base;
    state.counters["pairs_x10"] = fit_megabytes(60'000, 1'000'000) / base;
    state.counters["rows_x10"] = fit_megabytes(600'000, 100'000) / base;
  }
}
BENCHMARK(memory_at_ten_times_the_size)->Iterations(1)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace pairrank::bench
