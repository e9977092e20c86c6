#pragma once

#if defined(__aarch64__)

#include <cstdint>
#include <cstring>

#include <arm_neon.h>

#if defined(__linux__)
#include <sys/auxv.h>
#endif

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/simd/jobs.hpp>

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would drop the vector types' attributes
namespace pairrank::detail::simd::neon {

inline bool has_dot_products() {
#if defined(__ARM_FEATURE_DOTPROD)
  return true;
#elif defined(__linux__)
  return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
#else
  return false;
#endif
}

/// Adds the products of each four bytes. The intrinsic would need a target attribute that no two compilers spell alike.
[[gnu::always_inline]] inline void add_dots(int32x4_t& sums, int8x16_t a, int8x16_t b) {
#if defined(__ARM_FEATURE_DOTPROD)
  sums = vdotq_s32(sums, a, b);
#else
  // The directive outlasts this line, so it keeps the extensions that the user's other code may have been built for.
  asm(".arch armv8.2-a+dotprod+crc+crypto+fp16+sve\n\tsdot %0.4s, %1.16b, %2.16b" : "+w"(sums) : "w"(a), "w"(b));
#endif
}

/// One block of rows against 16 columns.
template <int Castings>
void screen_quarter(const ScreenJob& job, Index first_row, Index first_column) {
  const ScreenedColumns& columns = *job.columns;
  const Index stride = 4 * job.quads;
  const ScreenedRow* rows = job.rows + first_row;
  int32x4_t sums[kBlockRows][4];
#pragma GCC unroll 6
  for (Index row = 0; row < kBlockRows; ++row) {
#pragma GCC unroll 4
    for (Index v = 0; v < 4; ++v)
      sums[row][v] = vaddq_s32(vld1q_s32(&columns.margin[first_column + 4 * v]), vdupq_n_s32(rows[row].margin));
  }
  const std::uint8_t* left = job.bytes + first_row * stride;
  const std::int8_t* panel = job.panel + 4 * first_column;
  for (const std::uint8_t* end = left + stride; left != end; left += 4, panel += 4 * kScreenColumns) {
#pragma GCC unroll 6
    for (Index row = 0; row < kBlockRows; ++row) {
      std::int32_t quad = 0;
      std::memcpy(&quad, left + row * stride, sizeof quad);
#pragma GCC unroll 4
      for (Index v = 0; v < 4; ++v)
        add_dots(sums[row][v], vreinterpretq_s8_s32(vdupq_n_s32(quad)), vld1q_s8(panel + 16 * v));
    }
  }
  const uint32x4_t bits = {1, 2, 4, 8};
#pragma GCC unroll 6
  for (Index row = 0; row < kBlockRows; ++row) {
#pragma GCC unroll 4
    for (Index v = 0; v < 4; ++v) {
      const Index column = first_column + 4 * v;
      const float32x4_t scaled = vmulq_f32(vcvtq_f32_s32(sums[row][v]), vld1q_f32(&columns.step[column]));
      const ScreenedRow& own = rows[row];
      const float32x4_t most = vfmaq_n_f32(vld1q_f32(&columns.offset[column]), scaled, own.step);
      uint32x4_t survives = Castings == 0 ? vcgeq_f32(most, vdupq_n_f32(own.bar[0])) : vdupq_n_u32(0);
      for (int c = 0; c < Castings; ++c) {
        const float32x4_t gain = own.gain[c] + vld1q_f32(&columns.gain[c][column]);
        const float32x4_t score = vfmaq_f32(vld1q_f32(&columns.shift[c][column]), gain, most + own.offset);
        survives = vorrq_u32(survives, vcgeq_f32(score, vdupq_n_f32(own.bar[c])));
      }
      job.survivors[first_row + row] |= std::uint64_t(vaddvq_u32(vandq_u32(survives, bits))) << column;
    }
  }
}

template <int Castings>
std::uint32_t screen(const ScreenJob& job) {
  for (Index row = 0; row < job.blocks * kBlockRows; row += kBlockRows)
    for (Index column = 0; column < kScreenColumns; column += 16) screen_quarter<Castings>(job, row, column);
  return blocks_with_survivors(job);
}

inline constexpr ScreenKernel kScreenKernel{{screen<0>, screen<1>, screen<2>}, 127, 0, 1. / 48, 1.5};

}  // namespace pairrank::detail::simd::neon
// NOLINTEND(modernize-avoid-c-arrays)

#endif
