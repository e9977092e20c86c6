#pragma once
// The AVX2 instructions under names that serve both precisions.

#if defined(__x86_64__)

#include <immintrin.h>

#include <pairrank/core/types.hpp>

#define PAIRRANK_AVX2 [[gnu::target("avx2,fma,popcnt")]]
#define PAIRRANK_AVX2_STEP PAIRRANK_AVX2 [[gnu::always_inline]] inline

namespace pairrank::detail::simd::avx2 {

template <Real T>
inline constexpr Index kLanes = 32 / Index(sizeof(T));

PAIRRANK_AVX2_STEP __m256 load(const float* from) { return _mm256_loadu_ps(from); }
PAIRRANK_AVX2_STEP __m256d load(const double* from) { return _mm256_loadu_pd(from); }
PAIRRANK_AVX2_STEP __m256 load(const float* from, __m256i mask) { return _mm256_maskload_ps(from, mask); }
PAIRRANK_AVX2_STEP __m256d load(const double* from, __m256i mask) { return _mm256_maskload_pd(from, mask); }
PAIRRANK_AVX2_STEP void store(float* to, __m256 values) { _mm256_storeu_ps(to, values); }
PAIRRANK_AVX2_STEP void store(double* to, __m256d values) { _mm256_storeu_pd(to, values); }
PAIRRANK_AVX2_STEP void store(float* to, __m256i mask, __m256 values) { _mm256_maskstore_ps(to, mask, values); }
PAIRRANK_AVX2_STEP void store(double* to, __m256i mask, __m256d values) { _mm256_maskstore_pd(to, mask, values); }
PAIRRANK_AVX2_STEP __m256 splat(float value) { return _mm256_set1_ps(value); }
PAIRRANK_AVX2_STEP __m256d splat(double value) { return _mm256_set1_pd(value); }
PAIRRANK_AVX2_STEP __m256 add_product(__m256 sum, __m256 a, __m256 b) { return _mm256_fmadd_ps(a, b, sum); }
PAIRRANK_AVX2_STEP __m256d add_product(__m256d sum, __m256d a, __m256d b) { return _mm256_fmadd_pd(a, b, sum); }
PAIRRANK_AVX2_STEP __m256 take_square(__m256 sum, __m256 a) { return _mm256_fnmadd_ps(a, a, sum); }
PAIRRANK_AVX2_STEP __m256d take_square(__m256d sum, __m256d a) { return _mm256_fnmadd_pd(a, a, sum); }
PAIRRANK_AVX2_STEP __m256 clamp(__m256 a) { return _mm256_min_ps(_mm256_max_ps(a, splat(-1.F)), splat(1.F)); }
PAIRRANK_AVX2_STEP __m256d clamp(__m256d a) { return _mm256_min_pd(_mm256_max_pd(a, splat(-1.)), splat(1.)); }
template <int Predicate>
PAIRRANK_AVX2_STEP unsigned compare(__m256 a, __m256 b) {
  return unsigned(_mm256_movemask_ps(_mm256_cmp_ps(a, b, Predicate)));
}
template <int Predicate>
PAIRRANK_AVX2_STEP unsigned compare(__m256d a, __m256d b) {
  return unsigned(_mm256_movemask_pd(_mm256_cmp_pd(a, b, Predicate)));
}

template <Real T>
PAIRRANK_AVX2_STEP __m256i first_lanes(Index count) {
  return _mm256_cmpgt_epi32(_mm256_set1_epi32(int(count * Index(sizeof(T)) / 4)),
                            _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

}  // namespace pairrank::detail::simd::avx2

#undef PAIRRANK_AVX2_STEP
#undef PAIRRANK_AVX2

#endif
