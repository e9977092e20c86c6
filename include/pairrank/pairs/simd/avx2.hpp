#pragma once

#if defined(__x86_64__)

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include <immintrin.h>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/simd/jobs.hpp>
#include <pairrank/pairs/simd/portable.hpp>

#define PAIRRANK_AVX2 [[gnu::target("avx2,fma,popcnt")]]
#define PAIRRANK_AVX2_STEP PAIRRANK_AVX2 [[gnu::always_inline]] inline

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would drop the vector types' attributes
namespace pairrank::detail::simd::avx2 {

// The AVX2 instructions under names that serve both precisions.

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

inline constexpr int kPanelVectors = 2;

template <Real T, int Vectors, bool Euclidean>
PAIRRANK_AVX2 void score_block_as(const BlockJob<T>& given) {
  using Vector = decltype(splat(T()));
  const BlockJob<T> job = given;
  Vector sums[kBlockRows][Vectors];
  const T* left[kBlockRows];
#pragma GCC unroll 6
  for (int row = 0; row < kBlockRows; ++row) {
    left[row] = job.left_row(row);
#pragma GCC unroll 2
    for (int v = 0; v < Vectors; ++v)
      sums[row][v] = !Euclidean && job.resume
                         ? load(job.out_row(row) + v * kLanes<T>, first_lanes<T>(job.columns - v * kLanes<T>))
                         : Vector{};
  }
  const T* panel = job.panel;
  for (Index k = 0, at = 0; k < job.depth; ++k, at += job.depth_stride, panel += Vectors * kLanes<T>) {
#pragma GCC unroll 6
    for (int row = 0; row < kBlockRows; ++row) {
      const Vector a = splat(left[row][at]);
#pragma GCC unroll 2
      for (int v = 0; v < Vectors; ++v) {
        const Vector b = load(panel + v * kLanes<T>);
        sums[row][v] = Euclidean ? take_square(sums[row][v], a - b) : add_product(sums[row][v], a, b);
      }
    }
  }
#pragma GCC unroll 6
  for (int row = 0; row < kBlockRows; ++row) {
#pragma GCC unroll 2
    for (int v = 0; v < Vectors; ++v) {
      const Vector score = !Euclidean && job.chain == Chain::clamped_dot ? clamp(sums[row][v]) : sums[row][v];
      const Index columns = job.columns - v * kLanes<T>;
      T* to = job.out_row(row) + v * kLanes<T>;
      // Masked stores are slow on AMD's cores.
      columns >= kLanes<T> ? store(to, score) : store(to, first_lanes<T>(columns), score);
    }
  }
}

template <Real T, bool Euclidean>
void score_block(const BlockJob<T>& job) {
  job.columns > kLanes<T> ? score_block_as<T, 2, Euclidean>(job) : score_block_as<T, 1, Euclidean>(job);
}

PAIRRANK_AVX2_STEP __m128i four_integers(const float* from) { return _mm_cvttps_epi32(_mm_loadu_ps(from)); }
PAIRRANK_AVX2_STEP __m128i four_integers(const double* from) { return _mm256_cvttpd_epi32(load(from)); }

template <Real T>
PAIRRANK_AVX2 void write_words(const T* values, Index count, std::int32_t* words) {
  std::array<T, 8> last{};
  for (Index k = 0; k < count; k += 8) {
    if (count - k < 8) std::copy(values + k, values + count, last.begin());
    const T* eight = count - k < 8 ? last.data() : values + k;
    _mm_storeu_si128(reinterpret_cast<__m128i*>(words + k / 2),
                     _mm_packs_epi32(four_integers(eight), four_integers(eight + 4)));
  }
}

PAIRRANK_AVX2_STEP void store_sums(float* to, __m256i sums) { store(to, _mm256_cvtepi32_ps(sums)); }
PAIRRANK_AVX2_STEP void store_sums(double* to, __m256i sums) {
  store(to, _mm256_cvtepi32_pd(_mm256_castsi256_si128(sums)));
  store(to + 4, _mm256_cvtepi32_pd(_mm256_extracti128_si256(sums, 1)));
}

template <Real T>
PAIRRANK_AVX2_STEP void multiply_word_panel(const WordJob<T> job) {
  __m256i sums[kBlockRows][2];
#pragma GCC unroll 6
  for (auto& row : sums) row[0] = row[1] = _mm256_setzero_si256();
  const auto* panel = reinterpret_cast<const __m256i*>(job.panel);
  for (Index k = 0; k < job.words; ++k, panel += 2) {
    const __m256i columns[2] = {_mm256_load_si256(panel), _mm256_load_si256(panel + 1)};
#pragma GCC unroll 6
    for (int row = 0; row < kBlockRows; ++row) {
      const __m256i word = _mm256_set1_epi32(job.left[row * job.words + k]);
      // With the intrinsic, GCC 12 copies and spills each sum around it. Braces hold {AT&T|Intel} syntax.
#pragma GCC unroll 2
      for (int v = 0; v < 2; ++v)
        asm("vpaddd {%1, %0, %0|%0, %0, %1}" : "+x"(sums[row][v]) : "x"(_mm256_madd_epi16(word, columns[v])));
    }
  }
#pragma GCC unroll 6
  for (int row = 0; row < kBlockRows; ++row) {
    if (row >= job.rows) break;
    store_sums(job.out + row * job.out_stride, sums[row][0]);
    store_sums(job.out + row * job.out_stride + 8, sums[row][1]);
  }
}

template <Real T>
PAIRRANK_AVX2 void multiply_words(const WordJob<T>& job) {
  for (Index k = 0; k < job.panels; ++k) multiply_word_panel(job.of_panel(k));
}

/// The 16 bytes from coordinate `k` on of a vector's worth of rows, as one vector for each coordinate.
PAIRRANK_AVX2_STEP void load_across(const ScaledRow<float>* rows, Index k, __m256 (&coordinates)[4]) {
  __m256 halves[4];
#pragma GCC unroll 4
  for (int i = 0; i < 4; ++i) halves[i] = _mm256_loadu2_m128(rows[i + 4].values + k, rows[i].values + k);
  const __m256 low[2] = {_mm256_unpacklo_ps(halves[0], halves[1]), _mm256_unpacklo_ps(halves[2], halves[3])};
  const __m256 high[2] = {_mm256_unpackhi_ps(halves[0], halves[1]), _mm256_unpackhi_ps(halves[2], halves[3])};
  coordinates[0] = _mm256_shuffle_ps(low[0], low[1], 0x44);
  coordinates[1] = _mm256_shuffle_ps(low[0], low[1], 0xee);
  coordinates[2] = _mm256_shuffle_ps(high[0], high[1], 0x44);
  coordinates[3] = _mm256_shuffle_ps(high[0], high[1], 0xee);
}
PAIRRANK_AVX2_STEP void load_across(const ScaledRow<double>* rows, Index k, __m256d (&coordinates)[2]) {
  const __m256d even = _mm256_loadu2_m128d(rows[2].values + k, rows[0].values + k);
  const __m256d odd = _mm256_loadu2_m128d(rows[3].values + k, rows[1].values + k);
  coordinates[0] = _mm256_unpacklo_pd(even, odd);
  coordinates[1] = _mm256_unpackhi_pd(even, odd);
}

/// A pair in each lane of two vectors, whose chains hide each other's latency.
template <bool Euclidean, Real T>
PAIRRANK_AVX2 void extend_listed_as(const ListedJob<T>& job, Span coordinates, T* sums) {
  using Vector = decltype(splat(T()));
  constexpr Index kSide = kLanes<T> / 2;
  const Index vectors_end = job.pairs <= 4 ? coordinates.begin : coordinates.end - coordinates.size() % kSide;
  for (Index first = 0; first < job.pairs && vectors_end > coordinates.begin; first += 2 * kLanes<T>) {
    T scales[2][2 * kLanes<T>];
    for (Index lane = 0; lane < 2 * kLanes<T>; ++lane) {
      scales[0][lane] = job.left[first + lane].scale;
      scales[1][lane] = job.right[first + lane].scale;
    }
    Vector chains[2] = {load(sums + first), load(sums + first + kLanes<T>)};
    for (Index k = coordinates.begin; k < vectors_end; k += kSide) {
#pragma GCC unroll 2
      for (Index v = 0; v < 2; ++v) {
        Vector a[kSide];
        Vector b[kSide];
        load_across(&job.left[first + v * kLanes<T>], k, a);
        load_across(&job.right[first + v * kLanes<T>], k, b);
#pragma GCC unroll 4
        for (Index i = 0; i < kSide; ++i)
          chains[v] = Euclidean ? take_square(chains[v], a[i] - b[i])
                                : add_product(chains[v], a[i] * load(scales[0] + v * kLanes<T>),
                                              b[i] * load(scales[1] + v * kLanes<T>));
      }
    }
    store(sums + first, chains[0]);
    store(sums + first + kLanes<T>, chains[1]);
  }
  if (vectors_end < coordinates.end) portable::extend_listed_as<Euclidean>(job, {vectors_end, coordinates.end}, sums);
}

template <Real T>
void extend_listed(const ListedJob<T>& job, Span coordinates, T* sums) {
  job.euclidean ? extend_listed_as<true>(job, coordinates, sums) : extend_listed_as<false>(job, coordinates, sums);
}

template <Real T>
PAIRRANK_AVX2 double sum_of_squares(const T* values, Index count) {
  return portable::sum_of_squares(values, count);
}

template <Real T>
PAIRRANK_AVX2 void scale_row(ScaledRow<T> row, Index count, T* out) {
  Index k = 0;
#pragma GCC unroll 4
  for (; k + kLanes<T> <= count; k += kLanes<T>) store(out + k, load(row.values + k) * splat(row.scale));
  for (; k < count; ++k) out[k] = row.values[k] * row.scale;
}

PAIRRANK_AVX2_STEP void four_whole_cosines(__m256d norms, float* products) {
  _mm_storeu_ps(products, _mm256_cvtpd_ps(_mm256_cvtps_pd(_mm_loadu_ps(products)) * norms));
}
PAIRRANK_AVX2_STEP void four_whole_cosines(__m256d norms, double* products) {
  store(products, clamp(load(products) / _mm256_sqrt_pd(norms)));
}

template <Real T>
PAIRRANK_AVX2 void whole_cosines(double row_norm, const double* column_norms, Index count, T* products) {
  Index j = 0;
  for (; j + 4 <= count; j += 4) four_whole_cosines(splat(row_norm) * load(column_norms + j), products + j);
  portable::whole_cosines(row_norm, column_norms + j, count - j, products + j);
}

template <Real T>
PAIRRANK_AVX2 void apply_terms(Terms<T> row, const T* scales, const T* offsets, Index count, T* scores) {
  Index j = 0;
  for (; j + kLanes<T> <= count; j += kLanes<T>) {
    const auto offset = splat(row.offset) + load(offsets + j);
    store(scores + j, add_product(offset, splat(row.scale) + load(scales + j), load(scores + j)));
  }
  portable::apply_terms(row, scales + j, offsets + j, count - j, scores + j);
}

PAIRRANK_AVX2_STEP __m256d four_scaled(ScaledRow<float> row, Index k) {
  return _mm256_cvtps_pd(_mm_loadu_ps(row.values + k) * row.scale);
}
PAIRRANK_AVX2_STEP __m256d four_scaled(ScaledRow<double> row, Index k) { return load(row.values + k) * row.scale; }
PAIRRANK_AVX2_STEP double sum_of(__m256d lanes) { return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]); }

template <Real T>
PAIRRANK_AVX2 CentringSums centre_row(const CentringJob<T>& given) {
  const CentringJob<T> job = given;
  __m256d squares{};
  __m256d along_direction{};
  __m256d uncentred_squares{};
  Index k = 0;
  for (; k + 4 <= job.depth; k += 4) {
    const __m256d x = four_scaled(job.row, k) * job.unit;
    const __m256d u = x - load(job.mean + k);
    store(job.centred + k, u);
    squares = add_product(squares, u, u);
    along_direction = add_product(along_direction, u, load(job.direction + k));
    uncentred_squares = add_product(uncentred_squares, x, x);
  }
  return portable::centre_from(job, k, {sum_of(squares), sum_of(along_direction), sum_of(uncentred_squares)});
}

/// For each mask of lanes, the 32-bit words of those lanes, one index a byte.
template <int WordsPerLane>
inline constexpr auto kChosenWords = [] {
  std::array<std::uint64_t, (1 << (8 / WordsPerLane))> table{};
  for (unsigned mask = 0; mask < table.size(); ++mask)
    for (unsigned word = 8; word-- > 0;)
      if ((mask >> (word / WordsPerLane) & 1U) != 0) table[mask] = table[mask] << 8U | word;
  return table;
}();

template <int WordsPerLane>
PAIRRANK_AVX2_STEP __m256i chosen_words(unsigned mask) {
  return _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(std::int64_t(kChosenWords<WordsPerLane>[mask])));
}

template <Real T>
PAIRRANK_AVX2 Index keep_at_least(const T* scores, Index count, T floor, T* out) {
  Index kept = 0;
  Index i = 0;
  for (; i + kLanes<T> <= count; i += kLanes<T>) {
    const auto values = load(scores + i);
    const unsigned mask = compare<_CMP_GE_OQ>(values, splat(floor));
    store(out + kept, decltype(values)(_mm256_permutevar8x32_ps(__m256(values), chosen_words<sizeof(T) / 4>(mask))));
    kept += __builtin_popcount(mask);
  }
  return kept + portable::keep_at_least(scores + i, count - i, floor, out + kept);
}

template <Real T>
PAIRRANK_AVX2 Index find_at_least(const T* scores, Index count, T floor, std::int32_t* out) {
  Index found = 0;
  Index i = 0;
  for (; i + kLanes<T> <= count; i += kLanes<T>) {
    const unsigned mask = compare<_CMP_GE_OQ>(load(scores + i), splat(floor));
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(out + found),
                        _mm256_add_epi32(chosen_words<1>(mask), _mm256_set1_epi32(int(i))));
    found += __builtin_popcount(mask);
  }
  for (; i < count; ++i)
    if (scores[i] >= floor) out[found++] = std::int32_t(i);
  return found;
}

// The search for each score's bin among the edges, in AVX2.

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

template <Real T>
inline constexpr ProductKernels<T> kProductKernels{kLanes<T>, kPanelVectors* kLanes<T>, score_block<T, false>,
                                                   scale_row<T>};

template <Real T>
inline constexpr Kernels<T> kKernels{score_block<T, true>, extend_listed<T>, sum_of_squares<T>, whole_cosines<T>,
                                     apply_terms<T>,       centre_row<T>,    keep_at_least<T>,  find_at_least<T>,
                                     find_bins<T>,         write_words<T>,   multiply_words<T>};

}  // namespace pairrank::detail::simd::avx2
// NOLINTEND(modernize-avoid-c-arrays)

#undef PAIRRANK_AVX2_STEP
#undef PAIRRANK_AVX2

#endif
