// pair_roc beside OpenBLAS computing only the float products of the upper triangle, and counting nothing.

#include <algorithm>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>
#include <cblas.h>

#include <pairrank/core/threads.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/pair_roc.hpp>

#include "support/embeddings.hpp"
#include "support/ratio.hpp"

namespace pairrank::bench {
namespace {

/// In square tiles, a strip of them to a task, with the symmetric routine on the diagonal.
void upper_triangle_products(const RowMatrix<float>& rows, int tile, int threads) {
  const auto count = int(rows.rows());
  const auto depth = int(rows.cols());
  detail::ThreadTeam team("bench", threads);
  std::vector<RowMatrix<float>> products(threads, RowMatrix<float>(tile, tile));
  team.for_each(detail::divide_up(count, tile), [&](Index strip, int thread) {
    const int top = int(strip) * tile;
    const int height = std::min(tile, count - top);
    float* out = products[thread].data();
    cblas_ssyrk(CblasRowMajor, CblasUpper, CblasNoTrans, height, depth, 1, &rows(top, 0), depth, 0, out, tile);
    for (int left = top + tile; left < count; left += tile)
      cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, height, std::min(tile, count - left), depth, 1,
                  &rows(top, 0), depth, &rows(left, 0), depth, 0, out, tile);
  });
}

int fastest_tile(const RowMatrix<float>& rows, int threads) {
  int best = 0;
  double best_seconds = HUGE_VAL;
  for (const int tile : {256, 512, 1024, 2048}) {
    const double seconds = seconds_of([&] { upper_triangle_products(rows, tile, threads); });
    if (seconds < best_seconds) best = tile;
    best_seconds = std::min(seconds, best_seconds);
  }
  return best;
}

void against_product(benchmark::State& state, double max_fpr) {
  const Embeddings data = synthetic_embeddings(16384, state.range(0));
  const PairRocOptions options{.max_fpr = max_fpr, .threads = int(state.range(1))};
  openblas_set_num_threads(1);
  const int tile = fastest_tile(data.rows, options.threads);
  report_ratio(
      state,
      [&] {
        const RocCurve curve = pair_roc(data.rows, data.identities, Cosine{}, options);
        benchmark::DoNotOptimize(max_fpr < 1 ? curve.at_fpr(max_fpr).tpr : curve.auc());
      },
      [&] { upper_triangle_products(data.rows, tile, options.threads); });
  state.SetLabel(detail::concatenate(name_of(detail::simd::chosen_instruction_set().load()), " beside OpenBLAS ",
                                     openblas_get_corename(), ", tile ", tile));
}

void by_dimension_and_threads(benchmark::internal::Benchmark* run) {
  in_turns(run->ArgNames({"dimension", "threads"})->ArgsProduct({{512, 128}, {1, 2}}));
}

}  // namespace

BENCHMARK_CAPTURE(against_product, to_fpr_1e - 3, 1e-3)->Apply(by_dimension_and_threads);
BENCHMARK_CAPTURE(against_product, whole_curve, 1.0)->Apply(by_dimension_and_threads);

}  // namespace pairrank::bench
