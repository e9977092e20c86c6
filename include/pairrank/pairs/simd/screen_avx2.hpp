#pragma once

#if defined(__x86_64__)

#include <cstdint>
#include <cstring>

#include <immintrin.h>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/simd/jobs.hpp>

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would drop the vector types' attributes
namespace pairrank::detail::simd::avx2 {

[[gnu::target("avx2"), gnu::always_inline]] inline __m256i load_words(const void* from) {
  return _mm256_load_si256(static_cast<const __m256i*>(from));
}

[[gnu::target("avx2"), gnu::always_inline]] inline std::uint64_t lanes_reaching(__m256 values, float bar) {
  return std::uint64_t(_mm256_movemask_ps(_mm256_cmp_ps(values, _mm256_set1_ps(bar), _CMP_GE_OQ)));
}

/// Two rows against half a panel, which with their factors and products fill the 16 registers.
template <int Castings>
[[gnu::target("avx2,fma"), gnu::always_inline]] inline void screen_two_rows(const ScreenJob& job, Index first_row,
                                                                            Index first_column) {
  const ScreenedColumns& columns = *job.columns;
  const Index stride = 4 * job.quads;
  const ScreenedRow* rows = job.rows + first_row;
  __m256i sums[2][4];
#pragma GCC unroll 2
  for (Index row = 0; row < 2; ++row) {
#pragma GCC unroll 4
    for (Index v = 0; v < 4; ++v)
      sums[row][v] =
          _mm256_add_epi32(load_words(&columns.margin[first_column + 8 * v]), _mm256_set1_epi32(rows[row].margin));
  }
  const std::uint8_t* left = job.bytes + first_row * stride;
  const std::int8_t* panel = job.panel + 4 * first_column;
  for (const std::uint8_t* end = left + stride; left != end; left += 8, panel += 8 * kScreenColumns) {
    __m256i a[2][2];
#pragma GCC unroll 4
    for (Index i = 0; i < 4; ++i) {
      std::int32_t quad = 0;
      std::memcpy(&quad, left + i / 2 * stride + i % 2 * 4, sizeof quad);
      a[i / 2][i % 2] = _mm256_set1_epi32(quad);
    }
#pragma GCC unroll 4
    for (Index v = 0; v < 4; ++v) {
      const __m256i first = load_words(panel + 32 * v);
      const __m256i second = load_words(panel + 32 * v + 4 * kScreenColumns);
#pragma GCC unroll 2
      for (Index row = 0; row < 2; ++row) {
        const __m256i halves =
            _mm256_add_epi16(_mm256_maddubs_epi16(a[row][0], first), _mm256_maddubs_epi16(a[row][1], second));
        // With the intrinsic, GCC 12 copies and spills each sum around it. Braces hold {AT&T|Intel} syntax.
        asm("vpaddd {%1, %0, %0|%0, %0, %1}"
            : "+x"(sums[row][v])
            : "x"(_mm256_madd_epi16(halves, _mm256_set1_epi16(1))));
      }
    }
  }
#pragma GCC unroll 2
  for (Index row = 0; row < 2; ++row) {
    std::uint64_t mask = 0;
#pragma GCC unroll 4
    for (Index v = 0; v < 4; ++v) {
      const Index column = first_column + 8 * v;
      const __m256 scaled = _mm256_cvtepi32_ps(sums[row][v]) * _mm256_load_ps(&columns.step[column]);
      const ScreenedRow& own = rows[row];
      const __m256 most = _mm256_fmadd_ps(_mm256_set1_ps(own.step), scaled, _mm256_load_ps(&columns.offset[column]));
      if constexpr (Castings == 0) mask |= lanes_reaching(most, own.bar[0]) << 8 * v;
#pragma GCC unroll 2
      for (int c = 0; c < Castings; ++c) {
        const __m256 gain = own.gain[c] + _mm256_load_ps(&columns.gain[c][column]);
        const __m256 score = _mm256_fmadd_ps(gain, most + own.offset, _mm256_load_ps(&columns.shift[c][column]));
        mask |= lanes_reaching(score, own.bar[c]) << 8 * v;
      }
    }
    job.survivors[first_row + row] |= mask << first_column;
  }
}

template <int Castings>
[[gnu::target("avx2,fma")]] std::uint32_t screen(const ScreenJob& given) {
  const ScreenJob job = given;
  for (Index row = 0; row < job.blocks * kBlockRows; row += 2)
    for (Index column = 0; column < kScreenColumns; column += 32) screen_two_rows<Castings>(job, row, column);
  return blocks_with_survivors(job);
}

/// Four products of at most 127 * 63 fit the 16-bit sums, which would saturate with more levels.
inline constexpr ScreenKernel kScreenKernel{{screen<0>, screen<1>, screen<2>}, 63, 64, 1. / 40, 0.45};

}  // namespace pairrank::detail::simd::avx2
// NOLINTEND(modernize-avoid-c-arrays)

#endif
