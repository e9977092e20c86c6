#pragma once
// The kernels in standard C++. They define the results; the others must match them bit for bit.

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/simd/jobs.hpp>
#include <pairrank/pairs/simd/pack.hpp>

namespace pairrank::detail::simd::portable {

template <Real T>
inline constexpr Index kLanes = 32 / Index(sizeof(T));

// Forced inline, so that a caller built for FMA hardware turns std::fma into one instruction.
template <bool Euclidean, Real T>
[[gnu::always_inline]] inline T extend(T sum, T a, T b) {
  if constexpr (Euclidean) {
    const T difference = a - b;
    return std::fma(-difference, difference, sum);
  } else {
    return std::fma(a, b, sum);
  }
}

template <Real T>
T finish(T sum, Chain chain) {
  return chain == Chain::clamped_dot ? std::clamp(sum, T(-1), T(1)) : sum;
}

template <Real T, bool Euclidean>
void score_block(const BlockJob<T>& job) {
  std::array<std::array<T, kLanes<T>>, kBlockRows> sums{};
  for (Index row = 0; job.resume && row < job.rows; ++row) std::copy_n(job.out_row(row), job.columns, sums[row].data());
  for (Index k = 0; k < job.depth; ++k) {
    const T* right = job.panel + k * kLanes<T>;
#pragma GCC unroll 6
    for (int row = 0; row < kBlockRows; ++row) {
      const T left = job.left_row(row)[k * job.depth_stride];
      for (int lane = 0; lane < kLanes<T>; ++lane)
        sums[row][lane] = extend<Euclidean>(sums[row][lane], left, right[lane]);
    }
  }
  for (Index row = 0; row < job.rows; ++row)
    for (Index lane = 0; lane < job.columns; ++lane) job.out_row(row)[lane] = finish(sums[row][lane], job.chain);
}

template <bool Euclidean, Real T>
[[gnu::always_inline]] inline void extend_listed_as(const ListedJob<T>& job, Span coordinates, T* sums) {
  for (Index first = 0; first < job.pairs; first += 4) {
    std::array<T, 4> four{sums[first], sums[first + 1], sums[first + 2], sums[first + 3]};
    const ScaledRow<T>* left = &job.left[first];
    const ScaledRow<T>* right = &job.right[first];
    for (Index k = coordinates.begin; k < coordinates.end; ++k)
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i)
        four[i] = extend<Euclidean>(four[i], left[i].values[k] * left[i].scale, right[i].values[k] * right[i].scale);
    std::copy(four.begin(), four.end(), sums + first);
  }
}

template <Real T>
void extend_listed(const ListedJob<T>& job, Span coordinates, T* sums) {
  job.euclidean ? extend_listed_as<true>(job, coordinates, sums) : extend_listed_as<false>(job, coordinates, sums);
}

/// In a fixed order: Eigen's reductions depend on the row's address.
template <Real T>
[[gnu::always_inline]] inline double sum_of_squares(const T* values, Index count) {
  std::array<double, 8> sums{};
  Index k = 0;
  for (; k + 8 <= count; k += 8)
#pragma GCC unroll 8
    for (int lane = 0; lane < 8; ++lane)
      sums[lane] = extend<false>(sums[lane], double(values[k + lane]), double(values[k + lane]));
  double total = ((sums[0] + sums[1]) + (sums[2] + sums[3])) + ((sums[4] + sums[5]) + (sums[6] + sums[7]));
  for (; k < count; ++k) total = extend<false>(total, double(values[k]), double(values[k]));
  return total;
}

template <Real T>
void scale_row(ScaledRow<T> row, Index count, T* out) {
  using Vector = std::conditional_t<std::same_as<T, float>, FloatQuad, DoublePair>;
  constexpr Index kStep = sizeof(Vector) / sizeof(T);
  Index k = 0;
  for (; k + kStep <= count; k += kStep) {
    const auto scaled = load_scaled<Vector>(row, k);
    std::memcpy(out + k, &scaled, sizeof scaled);
  }
  for (; k < count; ++k) out[k] = row.values[k] * row.scale;
}

/// What `whole_cosine` takes of a row, from its squared length.
template <Real T>
double whole_norm(double squares) {
  return std::same_as<T, float> ? 1 / std::sqrt(squares) : squares;
}

/// The cosine of two rows from their exact product, so that equal products and lengths tie, and 64 / 128 is 0.5.
/// For a float, two multiplications in double are accurate enough for that, and far faster than the root.
template <Real T>
T whole_cosine(double product, double left_norm, double right_norm) {
  if constexpr (std::same_as<T, float>) {
    return float(product * (left_norm * right_norm));
  } else {
    return std::clamp(product / std::sqrt(left_norm * right_norm), -1.0, 1.0);
  }
}

template <Real T>
void whole_cosines(double row_norm, const double* column_norms, Index count, T* products) {
  for (Index j = 0; j < count; ++j) products[j] = whole_cosine<T>(products[j], row_norm, column_norms[j]);
}

template <Real T>
[[gnu::always_inline]] inline T with_terms(T score, Terms<T> left, Terms<T> right) {
  return std::fma(left.scale + right.scale, score, left.offset + right.offset);
}

template <Real T>
[[gnu::always_inline]] inline void apply_terms(Terms<T> row, const T* scales, const T* offsets, Index count,
                                               T* scores) {
  for (Index j = 0; j < count; ++j) scores[j] = with_terms<T>(scores[j], row, {scales[j], offsets[j]});
}

template <Real T>
CentringSums centre_from(const CentringJob<T>& job, Index first, CentringSums sums) {
  for (Index k = first; k < job.depth; ++k) {
    const double x = double(job.row.values[k] * job.row.scale) * job.unit;
    const double u = x - job.mean[k];
    job.centred[k] = u;
    sums.squares += u * u;
    sums.along_direction += u * job.direction[k];
    sums.uncentred_squares += x * x;
  }
  return sums;
}

template <Real T>
CentringSums centre_row(const CentringJob<T>& job) {
  return centre_from(job, 0, {});
}

template <Real T>
Index keep_at_least(const T* scores, Index count, T floor, T* out) {
  Index kept = 0;
  for (Index i = 0; i < count; ++i) {
    out[kept] = scores[i];
    kept += Index(scores[i] >= floor);
  }
  return kept;
}

template <Real T>
Index find_at_least(const T* scores, Index count, T floor, std::int32_t* out) {
  Index found = 0;
  for (Index i = 0; i < count; ++i) {
    out[found] = std::int32_t(i);
    found += Index(scores[i] >= floor);
  }
  return found;
}

template <Real T>
void find_bins(const EdgeSearch<T>& search, const T* scores, Index count, std::uint32_t* bins) {
  for (Index i = 0; i < count; ++i) bins[i] = search.bin_by_bisection(scores[i], search.cell_of(scores[i]));
}

template <Real T>
inline constexpr ProductKernels<T> kProductKernels{kLanes<T>, kLanes<T>, score_block<T, false>, scale_row<T>};

template <Real T>
inline constexpr Kernels<T> kKernels{score_block<T, true>, extend_listed<T>, sum_of_squares<T>,
                                     whole_cosines<T>,     apply_terms<T>,   centre_row<T>,
                                     keep_at_least<T>,     find_at_least<T>, find_bins<T>};

template <int Castings>
std::uint32_t screen(const ScreenJob& job) {
  const ScreenedColumns& columns = *job.columns;
  for (Index row = 0; row < job.blocks * kBlockRows; ++row) {
    const std::uint8_t* left = job.bytes + 4 * job.quads * row;
    auto sums = columns.margin;
    for (Index quad = 0; quad < job.quads; ++quad)
      for (Index column = 0; column < kScreenColumns; ++column)
        for (Index k = 0; k < 4; ++k)
          sums[column] += std::int8_t(left[4 * quad + k]) * job.panel[4 * (quad * kScreenColumns + column) + k];
    const ScreenedRow own = job.rows[row];
    for (Index column = 0; column < kScreenColumns; ++column) {
      const float scaled = float(sums[column] + own.margin) * columns.step[column];
      const float most = std::fma(own.step, scaled, columns.offset[column]);
      bool survives = Castings == 0 && most >= own.bar[0];
      for (int c = 0; c < Castings; ++c)
        survives |=
            std::fma(own.gain[c] + columns.gain[c][column], most + own.offset, columns.shift[c][column]) >= own.bar[c];
      job.survivors[row] |= std::uint64_t(survives) << column;
    }
  }
  return blocks_with_survivors(job);
}

inline constexpr ScreenKernel kScreenKernel{{screen<0>, screen<1>, screen<2>}, 127, 0, 1. / 4, 1.5};

}  // namespace pairrank::detail::simd::portable
