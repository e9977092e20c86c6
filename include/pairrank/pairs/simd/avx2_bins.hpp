#pragma once
// The search for each score's bin among the edges, in AVX2.

#if defined(__x86_64__)

#include <algorithm>
#include <bit>
#include <cstdint>

#include <immintrin.h>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/simd/avx2_steps.hpp>
#include <pairrank/pairs/simd/jobs.hpp>

#define PAIRRANK_AVX2 [[gnu::target("avx2,fma,popcnt")]]
#define PAIRRANK_AVX2_STEP PAIRRANK_AVX2 [[gnu::always_inline]] inline

namespace pairrank::detail::simd::avx2 {

PAIRRANK_AVX2_STEP void store_cells(std::uint32_t* to, __m256 coarse, __m256 fine, float last) {
  const __m256 clamped = _mm256_min_ps(_mm256_max_ps(_mm256_max_ps(coarse, fine), splat(0.F)), splat(last));
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), _mm256_cvttps_epi32(clamped));
}
PAIRRANK_AVX2_STEP void store_cells(std::uint32_t* to, __m256d coarse, __m256d fine, double last) {
  const __m256d clamped = _mm256_min_pd(_mm256_max_pd(_mm256_max_pd(coarse, fine), splat(0.)), splat(last));
  _mm_storeu_si128(reinterpret_cast<__m128i*>(to), _mm256_cvttpd_epi32(clamped));
}

/// Counts the edges under the score in a fixed window, since the branches of a search cannot be predicted.
template <Real T>
PAIRRANK_AVX2_STEP std::uint32_t bin_in_window(const EdgeSearch<T>& search, T score, std::uint32_t first_edge) {
  int below = 0;
  int reached = 0;
#pragma GCC unroll 2
  for (Index lane = 0; lane < kEdgeWindow; lane += kLanes<T>) {
    const auto edges = load(search.edges + first_edge + lane);
    below += __builtin_popcount(compare<_CMP_LT_OQ>(edges, splat(score)));
    reached += __builtin_popcount(compare<_CMP_LE_OQ>(edges, splat(score)));
  }
  if (below == kEdgeWindow) [[unlikely]]
    return search.bin_by_bisection(score, search.cell_of(score));
  return 2 * first_edge + std::uint32_t(below + reached);
}

/// A bit for each of up to 64 entries.
PAIRRANK_AVX2_STEP std::uint64_t odd_entries(const std::uint32_t* entries, Index count) {
  std::uint64_t odd = 0;
  Index i = 0;
#pragma GCC unroll 8
  for (; i + 8 <= count; i += 8) {
    const __m256i lowest_bits =
        _mm256_slli_epi32(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(entries + i)), 31);
    odd |= std::uint64_t(_mm256_movemask_ps(_mm256_castsi256_ps(lowest_bits))) << i;
  }
  for (; i < count; ++i) odd |= std::uint64_t(entries[i] & 1U) << i;
  return odd;
}

/// Most impostors fall where genuine scores are sparse, in a cell with no edge, and need only the grid.
template <Real T>
PAIRRANK_AVX2 void find_bins(const EdgeSearch<T>& given, const T* scores, Index count, std::uint32_t* bins) {
  const EdgeSearch<T> search = given;
  Index i = 0;
  for (; i + kLanes<T> <= count; i += kLanes<T>) {
    const auto values = load(scores + i);
    store_cells(bins + i, (values - splat(search.coarse.origin)) * splat(search.coarse.cells_per_unit),
                (values - splat(search.fine.origin)) * splat(search.fine.cells_per_unit), search.last_cell);
  }
  for (; i < count; ++i) bins[i] = search.cell_of(scores[i]);
#pragma GCC unroll 8
  for (i = 0; i < count; ++i) bins[i] = search.grid[bins[i]];
  for (Index first = 0; first < count; first += 64) {
    for (std::uint64_t odd = odd_entries(bins + first, std::min<Index>(64, count - first)); odd != 0; odd &= odd - 1) {
      const Index at = first + std::countr_zero(odd);
      bins[at] = bin_in_window(given, scores[at], bins[at] / 2);
    }
  }
}

}  // namespace pairrank::detail::simd::avx2

#undef PAIRRANK_AVX2_STEP
#undef PAIRRANK_AVX2

#endif
