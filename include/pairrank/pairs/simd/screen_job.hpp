#pragma once
// What the int8 screening kernels are given. pairs/detail/quantised_rows.hpp proves that their test loses no pair.

#include <array>
#include <cstdint>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/simd/jobs.hpp>

namespace pairrank::detail::simd {

/// Columns in a screening panel, for every instruction set: one bit of a mask for each.
inline constexpr Index kScreenColumns = 64;

/// A casting says which of a row and a column is the probe, for the sake of their terms. A similarity without terms has
/// none, and one whose terms depend on the order within a set has both.
inline constexpr int kMostCastings = 2;

struct ScreenedRow {
  std::int32_t margin = 0;
  float step = 0;
  float offset = 0;
  std::array<float, kMostCastings> gain{};
  std::array<float, kMostCastings> bar{};
};

struct alignas(64) ScreenedColumns {
  std::array<std::int32_t, kScreenColumns> margin{};
  std::array<float, kScreenColumns> step{};
  std::array<float, kScreenColumns> offset{};
  std::array<std::array<float, kScreenColumns>, kMostCastings> gain{};
  std::array<std::array<float, kScreenColumns>, kMostCastings> shift{};
};

/// Rows against one panel. Let `sum` be the two margins plus the dot product of the bytes, and
/// most = fma(row step, float(sum) * column step, column offset). With no casting, a pair survives when `most`
/// reaches the row's first bar. Otherwise fma(row gain + column gain, most + row offset, column shift) must reach the
/// bar in some casting.
struct ScreenJob {
  const std::uint8_t* bytes = nullptr;  ///< 4 * `quads` bytes each, with a block of padding after the last.
  const ScreenedRow* rows = nullptr;
  Index blocks = 0;                    ///< Of `kBlockRows` rows, and at most 32.
  const std::int8_t* panel = nullptr;  ///< For each four coordinates, those four bytes of each column in turn.
  const ScreenedColumns* columns = nullptr;
  Index quads = 0;                     ///< An even number.
  std::uint64_t* survivors = nullptr;  ///< A mask of columns for each row, in which bits are only set.
  /// For each block, memory to fetch while the arithmetic runs, `ahead_step` bytes for each quad.
  const char* const* ahead = nullptr;
  Index ahead_step = 0;
};

inline std::uint32_t blocks_with_survivors(const ScreenJob& job) {
  std::uint32_t blocks = 0;
  for (Index block = 0; block < job.blocks; ++block) {
    std::uint64_t any = 0;
#pragma GCC unroll 6
    for (Index row = 0; row < kBlockRows; ++row) any |= job.survivors[block * kBlockRows + row];
    blocks |= std::uint32_t(any != 0) << block;
  }
  return blocks;
}

struct ScreenKernel {
  /// For each number of castings. They return a bit for each block in which a pair survives.
  std::array<std::uint32_t (*)(const ScreenJob& job), kMostCastings + 1> screen;
  int levels;    ///< Coordinates are rounded to the integers from -levels to levels.
  int row_bias;  ///< Added to the bytes of rows, where the instruction wants one unsigned factor.
  /// Rough cycles for one coordinate of one pair. They only choose between two ways to the same result.
  double screening_cycles;
  double rescoring_cycles;
};

}  // namespace pairrank::detail::simd
