#pragma once

#if defined(__x86_64__)

#include <concepts>

#include <immintrin.h>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/simd/avx2.hpp>
#include <pairrank/pairs/simd/jobs.hpp>

#define PAIRRANK_AVX512 [[gnu::target("avx512f,avx2,fma,popcnt")]]
#define PAIRRANK_AVX512_STEP PAIRRANK_AVX512 [[gnu::always_inline]] inline

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would drop the vector types' attributes
namespace pairrank::detail::simd::avx512 {

template <Real T>
inline constexpr Index kLanes = 64 / Index(sizeof(T));
inline constexpr int kPanelVectors = 4;
inline constexpr unsigned kAll = 0xffff;

// Masked forms throughout: GCC 12 warns about its own unmasked min and max.
PAIRRANK_AVX512_STEP __m512 load(const float* from, unsigned mask = kAll) {
  return _mm512_maskz_loadu_ps(__mmask16(mask), from);
}
PAIRRANK_AVX512_STEP __m512d load(const double* from, unsigned mask = kAll) {
  return _mm512_maskz_loadu_pd(__mmask8(mask), from);
}
PAIRRANK_AVX512_STEP void store(float* to, __m512 a, unsigned mask = kAll) {
  _mm512_mask_storeu_ps(to, __mmask16(mask), a);
}
PAIRRANK_AVX512_STEP void store(double* to, __m512d a, unsigned mask = kAll) {
  _mm512_mask_storeu_pd(to, __mmask8(mask), a);
}
PAIRRANK_AVX512_STEP __m512 splat(float value) { return _mm512_set1_ps(value); }
PAIRRANK_AVX512_STEP __m512d splat(double value) { return _mm512_set1_pd(value); }
PAIRRANK_AVX512_STEP __m512 add_product(__m512 sum, __m512 a, __m512 b) { return _mm512_fmadd_ps(a, b, sum); }
PAIRRANK_AVX512_STEP __m512d add_product(__m512d sum, __m512d a, __m512d b) { return _mm512_fmadd_pd(a, b, sum); }
PAIRRANK_AVX512_STEP __m512 take_square(__m512 sum, __m512 a) { return _mm512_fnmadd_ps(a, a, sum); }
PAIRRANK_AVX512_STEP __m512d take_square(__m512d sum, __m512d a) { return _mm512_fnmadd_pd(a, a, sum); }
PAIRRANK_AVX512_STEP __m512 clamp(__m512 a) {
  return _mm512_maskz_min_ps(0xffff, _mm512_maskz_max_ps(0xffff, a, splat(-1.F)), splat(1.F));
}
PAIRRANK_AVX512_STEP __m512d clamp(__m512d a) {
  return _mm512_maskz_min_pd(0xff, _mm512_maskz_max_pd(0xff, a, splat(-1.)), splat(1.));
}
PAIRRANK_AVX512_STEP unsigned at_least(__m512 a, __m512 b) { return _mm512_cmp_ps_mask(a, b, _CMP_GE_OQ); }
PAIRRANK_AVX512_STEP unsigned at_least(__m512d a, __m512d b) { return _mm512_cmp_pd_mask(a, b, _CMP_GE_OQ); }
PAIRRANK_AVX512_STEP __m512 compress(__m512 a, unsigned mask) { return _mm512_mask_compress_ps(a, __mmask16(mask), a); }
PAIRRANK_AVX512_STEP __m512d compress(__m512d a, unsigned mask) {
  return _mm512_mask_compress_pd(a, __mmask8(mask), a);
}

constexpr unsigned first_lanes(Index count) { return (1U << unsigned(count)) - 1; }

/// Only the last vector of a row may be partly filled.
template <int Vectors>
constexpr unsigned lanes_of(int vector, unsigned tail) {
  return vector + 1 < Vectors ? kAll : tail;
}

template <Real T, int Vectors, bool Euclidean>
PAIRRANK_AVX512 void score_block_as(const BlockJob<T>& given) {
  using Vector = decltype(splat(T()));
  const BlockJob<T> job = given;
  const unsigned tail = first_lanes(job.columns - (Vectors - 1) * kLanes<T>);
  Vector sums[kBlockRows][Vectors];
  const T* left[kBlockRows];
#pragma GCC unroll 6
  for (int row = 0; row < kBlockRows; ++row) {
    left[row] = job.left_row(row);
#pragma GCC unroll 4
    for (int v = 0; v < Vectors; ++v)
      sums[row][v] =
          !Euclidean && job.resume ? load(job.out_row(row) + v * kLanes<T>, lanes_of<Vectors>(v, tail)) : Vector{};
  }
  const T* panel = job.panel;
  for (Index k = 0, at = 0; k < job.depth; ++k, at += job.depth_stride, panel += Vectors * kLanes<T>) {
    Vector b[Vectors];
#pragma GCC unroll 4
    for (int v = 0; v < Vectors; ++v) b[v] = load(panel + v * kLanes<T>);
#pragma GCC unroll 6
    for (int row = 0; row < kBlockRows; ++row) {
      const Vector a = splat(left[row][at]);
#pragma GCC unroll 4
      for (int v = 0; v < Vectors; ++v)
        sums[row][v] = Euclidean ? take_square(sums[row][v], a - b[v]) : add_product(sums[row][v], a, b[v]);
    }
  }
#pragma GCC unroll 6
  for (int row = 0; row < kBlockRows; ++row) {
#pragma GCC unroll 4
    for (int v = 0; v < Vectors; ++v)
      store(job.out_row(row) + v * kLanes<T>,
            !Euclidean && job.chain == Chain::clamped_dot ? clamp(sums[row][v]) : sums[row][v],
            lanes_of<Vectors>(v, tail));
  }
}

template <Real T, bool Euclidean>
void score_block(const BlockJob<T>& job) {
  static constexpr void (*kShapes[kPanelVectors])(const BlockJob<T>&) = {
      score_block_as<T, 1, Euclidean>, score_block_as<T, 2, Euclidean>, score_block_as<T, 3, Euclidean>,
      score_block_as<T, 4, Euclidean>};
  kShapes[(job.columns - 1) / kLanes<T>](job);
}

template <Real T>
PAIRRANK_AVX512 void scale_row(ScaledRow<T> row, Index count, T* out) {
  Index k = 0;
  for (; k + kLanes<T> <= count; k += kLanes<T>) store(out + k, load(row.values + k) * splat(row.scale));
  if (const unsigned tail = first_lanes(count - k)) store(out + k, load(row.values + k, tail) * splat(row.scale), tail);
}

/// Only doubles gain from the wider vectors, since only they take a root.
template <Real T>
PAIRRANK_AVX512 void whole_cosines(double row_norm, const double* column_norms, Index count, T* products) {
  Index j = 0;
  if constexpr (std::same_as<T, double>) {
    for (; j + 8 <= count; j += 8) {
      const __m512d lengths = _mm512_maskz_sqrt_pd(0xff, splat(row_norm) * load(column_norms + j));
      store(products + j, clamp(load(products + j) / lengths));
    }
  }
  avx2::whole_cosines(row_norm, column_norms + j, count - j, products + j);
}

template <Real T>
PAIRRANK_AVX512 Index keep_at_least(const T* scores, Index count, T floor, T* out) {
  Index kept = 0;
  Index i = 0;
  for (; i + kLanes<T> <= count; i += kLanes<T>) {
    const auto values = load(scores + i);
    const unsigned mask = at_least(values, splat(floor));
    store(out + kept, compress(values, mask));
    kept += __builtin_popcount(mask);
  }
  return kept + portable::keep_at_least(scores + i, count - i, floor, out + kept);
}

template <Real T>
inline constexpr ProductKernels<T> kProductKernels{kLanes<T>, kPanelVectors* kLanes<T>, score_block<T, false>,
                                                   scale_row<T>};

template <Real T>
inline constexpr Kernels<T> kKernels{score_block<T, true>, avx2::extend_listed<T>, avx2::sum_of_squares<T>,
                                     whole_cosines<T>,     avx2::apply_terms<T>,   avx2::centre_row<T>,
                                     keep_at_least<T>,     avx2::find_at_least<T>, avx2::find_bins<T>,
                                     avx2::write_words<T>, avx2::multiply_words<T>};

}  // namespace pairrank::detail::simd::avx512
// NOLINTEND(modernize-avoid-c-arrays)

#undef PAIRRANK_AVX512_STEP
#undef PAIRRANK_AVX512

#endif
