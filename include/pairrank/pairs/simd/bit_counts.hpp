#pragma once
// The kernels of the Hamming distance, which count the bits in which two rows differ.

#include <array>
#include <atomic>
#include <cstdint>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/simd/dispatch.hpp>
#include <pairrank/pairs/simd/jobs.hpp>

namespace pairrank::detail::simd {

inline constexpr Index kBitPanelColumns = 32;

/// A block of rows against one panel, whose word k of column j is panel[k * kBitPanelColumns + j]. Each score is minus
/// the count, and all the panel's columns are written for all the block's rows.
struct BitJob {
  std::array<const std::uint64_t*, kBlockRows> rows{};
  const std::uint64_t* panel = nullptr;
  Index words = 0;
  float* out = nullptr;
  Index out_stride = 0;
};

struct BitKernels {
  void (*score_block)(const BitJob& job);
  int (*distance)(const std::uint64_t* left, const std::uint64_t* right, Index words);
};

// Forced inline, so that a caller built for the instruction counts with it.
namespace portable {

[[gnu::always_inline]] inline int distance(const std::uint64_t* left, const std::uint64_t* right, Index words) {
  int count = 0;
  for (Index k = 0; k < words; ++k) count += __builtin_popcountll(left[k] ^ right[k]);
  return count;
}

[[gnu::always_inline]] inline void score_bits(const BitJob& job) {
  constexpr Index kAtOnce = 8;  // counts that stay in registers
  for (Index row = 0; row < kBlockRows; ++row)
    for (Index first = 0; first < kBitPanelColumns; first += kAtOnce) {
      std::array<int, kAtOnce> counts{};
      for (Index k = 0; k < job.words; ++k) {
#pragma GCC unroll 8
        for (Index j = 0; j < kAtOnce; ++j)
          counts[j] += __builtin_popcountll(job.rows[row][k] ^ job.panel[k * kBitPanelColumns + first + j]);
      }
#pragma GCC unroll 8
      for (Index j = 0; j < kAtOnce; ++j) job.out[row * job.out_stride + first + j] = float(-counts[j]);
    }
}

}  // namespace portable

#if defined(__x86_64__)

namespace avx2 {

[[gnu::target("popcnt")]] inline int distance(const std::uint64_t* left, const std::uint64_t* right, Index words) {
  return portable::distance(left, right, words);
}

[[gnu::target("popcnt")]] inline void score_bits(const BitJob& job) { portable::score_bits(job); }

}  // namespace avx2

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would drop the vector types' attributes
namespace avx512 {

[[gnu::target("avx512f,avx512vpopcntdq")]] inline void score_bits(const BitJob& given) {
  const BitJob job = given;
  __m512i scores[kBlockRows][4];
#pragma GCC unroll 6
  for (auto& row : scores) row[0] = row[1] = row[2] = row[3] = _mm512_setzero_si512();
  for (Index k = 0; k < job.words; ++k) {
#pragma GCC unroll 6
    for (Index row = 0; row < kBlockRows; ++row) {
      const __m512i word = _mm512_set1_epi64(std::int64_t(job.rows[row][k]));
#pragma GCC unroll 4
      for (Index v = 0; v < 4; ++v)
        scores[row][v] -= _mm512_popcnt_epi64(word ^ _mm512_load_si512(job.panel + k * kBitPanelColumns + 8 * v));
    }
  }
#pragma GCC unroll 6
  for (Index row = 0; row < kBlockRows; ++row) {
#pragma GCC unroll 4
    for (Index v = 0; v < 4; ++v)
      _mm256_storeu_ps(job.out + row * job.out_stride + 8 * v,
                       _mm256_cvtepi32_ps(_mm512_maskz_cvtepi64_epi32(0xff, scores[row][v])));
  }
}

}  // namespace avx512
// NOLINTEND(modernize-avoid-c-arrays)

#endif

inline BitKernels bit_kernels() {
#if defined(__x86_64__)
  const InstructionSet set = chosen_instruction_set().load(std::memory_order_relaxed);
  if (set == InstructionSet::avx512 && __builtin_cpu_supports("avx512vpopcntdq"))
    return {avx512::score_bits, avx2::distance};
  if (set != InstructionSet::portable) return {avx2::score_bits, avx2::distance};
#endif
  return {portable::score_bits, portable::distance};
}

}  // namespace pairrank::detail::simd
