#pragma once
// The exact products of whole rows, where one instruction multiplies and adds 32 coordinates.

#if defined(__x86_64__)

#include <immintrin.h>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/simd/avx512.hpp>
#include <pairrank/pairs/simd/jobs.hpp>

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would drop the vector types' attributes
namespace pairrank::detail::simd::vnni {

[[gnu::target("avx512f"), gnu::always_inline]] inline void store_sums(float* to, __m512i sums) {
  _mm512_storeu_ps(to, _mm512_maskz_cvtepi32_ps(0xffff, sums));
}
[[gnu::target("avx512f"), gnu::always_inline]] inline void store_sums(double* to, __m512i sums) {
  _mm512_storeu_pd(to, _mm512_maskz_cvtepi32_pd(0xff, _mm512_maskz_extracti64x4_epi64(0xf, sums, 0)));
  _mm512_storeu_pd(to + 8, _mm512_maskz_cvtepi32_pd(0xff, _mm512_maskz_extracti64x4_epi64(0xf, sums, 1)));
}

template <Index Panels, Real T>
[[gnu::target("avx512f,avx512bw,avx512vnni")]] void multiply_word_panels(const WordJob<T> job) {
  __m512i sums[kBlockRows][Panels] = {};
  for (Index k = 0; k < job.words; ++k) {
    __m512i columns[Panels];
#pragma GCC unroll 4
    for (Index v = 0; v < Panels; ++v) columns[v] = _mm512_load_si512(job.of_panel(v).panel + k * kWordColumns);
#pragma GCC unroll 6
    for (Index row = 0; row < kBlockRows; ++row) {
      const __m512i word = _mm512_set1_epi32(job.left[row * job.words + k]);
      // With the intrinsic, GCC 12 copies and spills each sum around it. Braces hold {AT&T|Intel} syntax.
#pragma GCC unroll 4
      for (Index v = 0; v < Panels; ++v)
        asm("vpdpwssd {%2, %1, %0|%0, %1, %2}" : "+v"(sums[row][v]) : "v"(word), "v"(columns[v]));
    }
  }
#pragma GCC unroll 6
  for (Index row = 0; row < kBlockRows; ++row) {
    if (row >= job.rows) break;
#pragma GCC unroll 4
    for (Index v = 0; v < Panels; ++v) store_sums(job.of_panel(v).out + row * job.out_stride, sums[row][v]);
  }
}

template <Real T>
void multiply_words(const WordJob<T>& job) {
  if (job.panels == kWordPanels) return multiply_word_panels<kWordPanels>(job);
  for (Index k = 0; k < job.panels; ++k) multiply_word_panels<1>(job.of_panel(k));
}

template <Real T>
inline constexpr Kernels<T> kKernels = [] {
  Kernels<T> kernels = avx512::kKernels<T>;
  kernels.multiply_words = multiply_words<T>;
  return kernels;
}();

}  // namespace pairrank::detail::simd::vnni
// NOLINTEND(modernize-avoid-c-arrays)

#endif
