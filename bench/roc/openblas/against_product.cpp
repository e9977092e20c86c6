// pair_roc beside OpenBLAS computing only the float products of the upper triangle, and counting nothing.
// OPENBLAS_CORETYPE chooses its kernel. For AVX2 on both sides set that to Haswell, and PAIRRANK_BENCH_AVX2 to 1.

#include <algorithm>
#include <cstdlib>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>
#include <cblas.h>

#include <pairrank/core/threads.hpp>

#include "roc/counting.hpp"
#include "support/embeddings.hpp"
#include "support/grown_rows.hpp"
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

int fastest_tile(const RowMatrix<float>& all_rows, int threads) {
  // These already overflow the caches.
  const RowMatrix<float> rows = all_rows.topRows(std::min<Index>(all_rows.rows(), 16384));
  int best = 0;
  double best_seconds = HUGE_VAL;
  for (const int tile : {256, 512, 1024, 2048}) {
    const double seconds = seconds_of([&] { upper_triangle_products(rows, tile, threads); });
    if (seconds < best_seconds) best = tile;
    best_seconds = std::min(seconds, best_seconds);
  }
  return best;
}

void compare_with_product(benchmark::State& state, const LabelledRows& data, const PairRocOptions& options) {
  openblas_set_num_threads(1);
  using detail::simd::InstructionSet;
  const std::string core = openblas_get_corename();
  const InstructionSet best = detail::simd::best_instruction_set();
  const bool only_avx2 = std::getenv("PAIRRANK_BENCH_AVX2") != nullptr;
  const InstructionSet ours = only_avx2 ? std::min(best, InstructionSet::avx2) : best;
  if (ours == InstructionSet::avx512 && core != "SkylakeX" && core != "Cooperlake" && core != "SapphireRapids") {
    state.SkipWithError("OpenBLAS is not on its AVX-512 kernel; set OPENBLAS_CORETYPE=SkylakeX");
    return;
  }
  detail::simd::chosen_instruction_set() = ours;
  const int tile = fastest_tile(data.rows, options.threads);
  report_ratio(state, counting(data, options), [&] { upper_triangle_products(data.rows, tile, options.threads); });
  detail::simd::chosen_instruction_set() = best;
  state.SetLabel(concatenate(name_of(ours), " beside OpenBLAS ", core, ", tile ", tile));
}

void against_product(benchmark::State& state, Index rows, double max_fpr) {
  compare_with_product(state, synthetic_embeddings(rows, state.range(0)),
                       {.max_fpr = max_fpr, .threads = int(state.range(1))});
}

void lfw_against_product(benchmark::State& state) {
  if (const auto lfw = lfw_embeddings(state))
    compare_with_product(state, *lfw, {.max_fpr = 1e-4, .threads = int(state.range(0))});
}

void grown_against_product(benchmark::State& state, const std::string& name) {
  if (const auto real = real_embeddings(state, name))
    compare_with_product(state, grown_from(*real, 65536), {.max_fpr = 1e-5, .threads = int(state.range(0))});
}

void by_threads(benchmark::internal::Benchmark* run) { in_turns<3>(run->ArgName("threads")->Arg(1)->Arg(2)); }

void by_dimension_and_threads(benchmark::internal::Benchmark* run) {
  in_turns(run->ArgNames({"dimension", "threads"})->ArgsProduct({{512, 128}, {1, 2}}));
}

}  // namespace

BENCHMARK_CAPTURE(against_product, whole_curve, 16384, 1.0)->Apply(by_dimension_and_threads);
BENCHMARK_CAPTURE(against_product, to_one_in_1000, 16384, 1e-3)->Apply(by_dimension_and_threads);
BENCHMARK_CAPTURE(against_product, to_one_in_10000, 32768, 1e-4)->Apply(by_dimension_and_threads);
BENCHMARK(lfw_against_product)->ArgName("threads")->Arg(1)->Arg(2)->Apply(in_turns);
BENCHMARK_CAPTURE(grown_against_product, xvectors, "voxceleb1-xvectors")->Apply(by_threads);
BENCHMARK_CAPTURE(grown_against_product, lfw, "lfw")->Apply(by_threads);
BENCHMARK_CAPTURE(grown_against_product, ecapa, "voxceleb1-ecapa")->Apply(by_threads);

}  // namespace pairrank::bench
