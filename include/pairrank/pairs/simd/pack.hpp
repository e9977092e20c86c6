#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/simd/jobs.hpp>

namespace pairrank::detail::simd {

/// Scratch space that starts on a cache line, where a vector load never straddles two.
template <class T>
class AlignedBuffer {
 public:
  /// Room for `count` values. Growing it loses what it held.
  T* reserve(Index count) {
    constexpr std::size_t kLine = 64;
    if (const std::size_t needed = count + kLine / sizeof(T); storage_.size() < needed) storage_.assign(needed, 0);
    void* start = storage_.data();
    std::size_t space = storage_.size() * sizeof(T);
    return static_cast<T*>(std::align(kLine, count * sizeof(T), start, space));
  }

 private:
  std::vector<T> storage_;
};

/// Starts to fetch a row into the second-level cache; past 4 KiB the hardware takes over. Left as a call, GCC finds
/// that this has no effect and drops it.
template <class T>
[[gnu::always_inline]] inline void prefetch_row(const T* values, Index count) {
  constexpr Index kLine = 64 / Index(sizeof(T));
  for (Index k = 0; k < std::min(count, 64 * kLine); k += kLine) __builtin_prefetch(values + k, 0, 2);
}

// The compilers' generic vectors of up to 16 bytes, which every 64-bit target has.
using ByteQuad = std::uint8_t __attribute__((vector_size(4)));
using FloatQuad = float __attribute__((vector_size(16)));
using DoublePair = double __attribute__((vector_size(16)));

template <class Vector, Real T>
Vector load_scaled(const ScaledRow<T>& row, Index at) {
  Vector values;
  std::memcpy(&values, row.values + at, sizeof values);
  return values * row.scale;
}

inline void transpose_square(const ScaledRow<float>* rows, Index at, float* out, Index width) {
  const auto a = load_scaled<FloatQuad>(rows[0], at);
  const auto b = load_scaled<FloatQuad>(rows[1], at);
  const auto c = load_scaled<FloatQuad>(rows[2], at);
  const auto d = load_scaled<FloatQuad>(rows[3], at);
  const auto put_two = [&](Index k, FloatQuad ab, FloatQuad cd) {
    const FloatQuad first = __builtin_shufflevector(ab, cd, 0, 1, 4, 5);
    const FloatQuad second = __builtin_shufflevector(ab, cd, 2, 3, 6, 7);
    std::memcpy(out + k * width, &first, sizeof first);
    std::memcpy(out + (k + 1) * width, &second, sizeof second);
  };
  put_two(0, __builtin_shufflevector(a, b, 0, 4, 1, 5), __builtin_shufflevector(c, d, 0, 4, 1, 5));
  put_two(2, __builtin_shufflevector(a, b, 2, 6, 3, 7), __builtin_shufflevector(c, d, 2, 6, 3, 7));
}

inline void transpose_square(const ScaledRow<double>* rows, Index at, double* out, Index width) {
  const auto a = load_scaled<DoublePair>(rows[0], at);
  const auto b = load_scaled<DoublePair>(rows[1], at);
  const DoublePair first = __builtin_shufflevector(a, b, 0, 2);
  const DoublePair second = __builtin_shufflevector(a, b, 1, 3);
  std::memcpy(out, &first, sizeof first);
  std::memcpy(out + width, &second, sizeof second);
}

/// Writes `count` rows as the columns of a panel of `depth` by `width`, with zeros in the columns left over.
template <Real T>
void pack_panel(const ScaledRow<T>* rows, Index count, Index depth, Index width, T* panel) {
  constexpr Index kSide = 16 / Index(sizeof(T));
  constexpr Index kStretch = 64;  // of the panel at a time, so that it stays in the first-level cache
  for (Index first = 0; first < depth; first += kStretch) {
    const Index last = std::min(first + kStretch, depth);
    const Index squared_columns = count - count % kSide;
    const Index squared_last = last - last % kSide;
    if (count < width) std::fill(panel + first * width, panel + last * width, T(0));
    for (Index column = 0; column < squared_columns; column += kSide)
      for (Index k = first; k < squared_last; k += kSide)
        transpose_square(rows + column, k, panel + k * width + column, width);
    for (Index column = squared_last < last ? 0 : squared_columns; column < count; ++column)
      for (Index k = column < squared_columns ? squared_last : first; k < last; ++k)
        panel[k * width + column] = rows[column].values[k] * rows[column].scale;
  }
}

/// The widest panel of any instruction set.
inline constexpr Index kMaxPanelColumns = 64;

}  // namespace pairrank::detail::simd
