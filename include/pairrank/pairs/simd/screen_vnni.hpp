#pragma once

#if defined(__x86_64__)

#include <cstdint>
#include <cstring>

#include <immintrin.h>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/simd/jobs.hpp>
#include <pairrank/pairs/simd/screen_job.hpp>

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would drop the vector types' attributes
namespace pairrank::detail::simd::vnni {

template <bool WithTerms>
[[gnu::target("avx512f,avx512bw,avx512vnni")]] void screen(const ScreenJob& given) {
  const ScreenJob job = given;
  const ScreenedColumns& columns = *job.columns;
  const Index stride = 4 * job.quads;
  for (Index block = 0; block < job.blocks; ++block) {
    const std::uint8_t* left = job.bytes + block * kBlockRows * stride;
    const ScreenedRow* rows = job.rows + block * kBlockRows;
    __m512i sums[kBlockRows][4];
#pragma GCC unroll 6
    for (Index row = 0; row < kBlockRows; ++row) {
#pragma GCC unroll 4
      for (Index v = 0; v < 4; ++v)
        sums[row][v] =
            _mm512_add_epi32(_mm512_load_si512(&columns.margin[16 * v]), _mm512_set1_epi32(rows[row].margin));
    }
    const std::uint8_t* next_rows = left + kBlockRows * stride;
    const char* ahead = job.ahead[block];
    const std::int8_t* panel = job.panel;
    for (const std::uint8_t* end = left + stride; left != end; left += 4, panel += 4 * kScreenColumns) {
      __builtin_prefetch(next_rows += 4 * Index(kBlockRows));
      __builtin_prefetch(ahead += job.ahead_step, 0, 2);
      __m512i b[4];
#pragma GCC unroll 4
      for (Index v = 0; v < 4; ++v) b[v] = _mm512_load_si512(panel + 64 * v);
#pragma GCC unroll 6
      for (Index row = 0; row < kBlockRows; ++row) {
        std::int32_t quad = 0;
        std::memcpy(&quad, left + row * stride, sizeof quad);
        const __m512i a = _mm512_set1_epi32(quad);
        // With the intrinsic, GCC 12 copies and spills each sum around it. Braces hold {AT&T|Intel} syntax.
#pragma GCC unroll 4
        for (Index v = 0; v < 4; ++v) asm("vpdpbusd {%2, %1, %0|%0, %1, %2}" : "+v"(sums[row][v]) : "v"(a), "v"(b[v]));
      }
    }
#pragma GCC unroll 6
    for (Index row = 0; row < kBlockRows; ++row) {
      __mmask16 masks[4];
#pragma GCC unroll 4
      for (Index v = 0; v < 4; ++v) {
        const __m512 scaled = _mm512_maskz_cvtepi32_ps(0xffff, sums[row][v]) * _mm512_load_ps(&columns.step[16 * v]);
        __m512 most = _mm512_fmadd_ps(_mm512_set1_ps(rows[row].step), scaled, _mm512_load_ps(&columns.offset[16 * v]));
        if constexpr (WithTerms)
          most = _mm512_fmadd_ps(rows[row].gain + _mm512_load_ps(&columns.gain[16 * v]), most + rows[row].offset,
                                 _mm512_load_ps(&columns.shift[16 * v]));
        masks[v] = _mm512_cmp_ps_mask(most, _mm512_set1_ps(rows[row].bar), _CMP_GE_OQ);
      }
      job.survivors[block * kBlockRows + row] =
          _mm512_kunpackd(_mm512_kunpackw(masks[3], masks[2]), _mm512_kunpackw(masks[1], masks[0]));
    }
  }
}

inline constexpr ScreenKernel kScreenKernel{screen<false>, screen<true>, 127, 128, 1. / 128, 0.45};

}  // namespace pairrank::detail::simd::vnni
// NOLINTEND(modernize-avoid-c-arrays)

#endif
