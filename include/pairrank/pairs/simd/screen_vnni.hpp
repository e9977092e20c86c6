#pragma once

#if defined(__x86_64__)

#include <cstdint>
#include <cstring>

#include <immintrin.h>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/simd/jobs.hpp>

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would drop the vector types' attributes
namespace pairrank::detail::simd::vnni {

/// For 16 pairs, a sign bit that is set if the bound stays under the row's bar.
template <int Castings>
[[gnu::target("avx512f"), gnu::always_inline]] inline __m512i signs_of(__m512i sums, const ScreenedRow& row,
                                                                       const ScreenedColumns& columns, Index first) {
  const __m512 scaled = _mm512_maskz_cvtepi32_ps(0xffff, sums) * _mm512_load_ps(&columns.step[first]);
  const __m512 most = _mm512_fmadd_ps(_mm512_set1_ps(row.step), scaled, _mm512_load_ps(&columns.offset[first]));
  if constexpr (Castings == 0) return _mm512_castps_si512(most - row.bar[0]);
  __m512i signs = _mm512_set1_epi32(-1);
#pragma GCC unroll 2
  for (int c = 0; c < Castings; ++c) {
    const __m512 gain = row.gain[c] + _mm512_load_ps(&columns.gain[c][first]);
    const __m512 score = _mm512_fmadd_ps(gain, most + row.offset, _mm512_load_ps(&columns.shift[c][first]));
    signs &= _mm512_castps_si512(score - row.bar[c]);
  }
  return signs;
}

[[gnu::target("avx512f"), gnu::always_inline]] inline __mmask16 unsigned_lanes(__m512i values) {
  return _mm512_cmpge_epi32_mask(values, _mm512_setzero_si512());
}

template <int Castings>
[[gnu::target("avx512f,avx512bw,avx512vnni")]] std::uint32_t screen(const ScreenJob& given) {
  const ScreenJob job = given;
  const ScreenedColumns& columns = *job.columns;
  const Index stride = 4 * job.quads;
  std::uint32_t blocks = 0;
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
    // Most blocks have no survivor, which one test shows.
    __m512i signs[kBlockRows][4];
    __m512i all_signs = _mm512_set1_epi32(-1);
#pragma GCC unroll 6
    for (Index row = 0; row < kBlockRows; ++row) {
#pragma GCC unroll 4
      for (Index v = 0; v < 4; ++v) signs[row][v] = signs_of<Castings>(sums[row][v], rows[row], columns, 16 * v);
      all_signs &= (signs[row][0] & signs[row][1]) & (signs[row][2] & signs[row][3]);
    }
    if (unsigned_lanes(all_signs) == 0) continue;
    blocks |= 1U << block;
#pragma GCC unroll 6
    for (Index row = 0; row < kBlockRows; ++row) {
      const __mmask32 low = _mm512_kunpackw(unsigned_lanes(signs[row][1]), unsigned_lanes(signs[row][0]));
      const __mmask32 high = _mm512_kunpackw(unsigned_lanes(signs[row][3]), unsigned_lanes(signs[row][2]));
      job.survivors[block * kBlockRows + row] |= _mm512_kunpackd(high, low);
    }
  }
  return blocks;
}

inline constexpr ScreenKernel kScreenKernel{{screen<0>, screen<1>, screen<2>}, 127, 128, 1. / 128, 0.45};

}  // namespace pairrank::detail::simd::vnni
// NOLINTEND(modernize-avoid-c-arrays)

#endif
