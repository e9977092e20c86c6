#pragma once
// What the micro-kernels are given, as raw pointers, and the table of one instruction set's kernels.

#include <algorithm>
#include <array>
#include <cstdint>

#include <pairrank/core/types.hpp>

namespace pairrank::detail::simd {

/// Rows in a register block, for every instruction set.
inline constexpr int kBlockRows = 6;
/// A compressing kernel may write this many entries past the ones it keeps.
inline constexpr Index kCompressSlack = 16;
/// The edge search reads this many entries past the last edge; they hold NaN.
inline constexpr Index kEdgeWindow = 8;

/// The most scores that one call of `find_bins` takes.
inline constexpr Index kMaxBinsAtOnce = 512;

/// The FMA chain over the coordinates, from 0: fma(a, b, sum), or fma(-(a - b), a - b, sum) for `euclidean`.
enum class Chain { dot, clamped_dot, euclidean };

/// Up to `kBlockRows` rows against one panel, whose coordinate k of column j is panel[k * width + j], with the
/// width being `columns` rounded up to whole vectors.
template <Real T>
struct BlockJob {
  const T* left = nullptr;
  Index row_stride = 0;
  Index depth_stride = 1;
  Index rows = 0;
  const T* panel = nullptr;
  Index columns = 0;
  Index depth = 0;
  T* out = nullptr;
  Index out_stride = 0;
  Chain chain = Chain::dot;
  bool resume = false;  ///< Go on from the sums in `out`.

  /// A short block repeats its last row, which keeps the kernels free of row tails.
  [[nodiscard]] const T* left_row(Index row) const { return left + std::min(row, rows - 1) * row_stride; }
  [[nodiscard]] T* out_row(Index row) const { return out + std::min(row, rows - 1) * out_stride; }
};

inline constexpr Index kWordColumns = 16;
/// The most panels in one `WordJob`.
inline constexpr Index kWordPanels = 4;

/// Up to `kBlockRows` rows of `words` words against adjacent panels. Word k of a panel's column j is
/// panel[k * kWordColumns + j], and holds two 16-bit coordinates. All the panels' columns are written.
template <Real T>
struct WordJob {
  const std::int32_t* left;
  Index rows;
  const std::int32_t* panel;
  Index panels;
  Index words;
  T* out;
  Index out_stride;

  [[nodiscard]] WordJob of_panel(Index k) const {
    return {left, rows, panel + k * kWordColumns * words, 1, words, out + k * kWordColumns, out_stride};
  }
};

/// A row whose coordinates are multiplied by `scale` before they enter a chain.
template <Real T>
struct ScaledRow {
  const T* values = nullptr;
  T scale = 1;
};

/// Unrelated pairs, scored side by side to hide the latency of each chain. Lanes past `pairs` repeat a pair.
template <Real T>
struct ListedJob {
  static constexpr int kPairs = 16;
  std::array<ScaledRow<T>, kPairs> left{};
  std::array<ScaledRow<T>, kPairs> right{};
  Index pairs = 0;
  bool euclidean = false;
};

/// What one row adds to the factor of its scores, and to the scores after that.
template <Real T>
struct Terms {
  T scale = 0;
  T offset = 0;

  friend bool operator==(const Terms&, const Terms&) = default;
};

/// Writes u = x - mean to `centred`, where x is the scaled row times `unit`.
template <Real T>
struct CentringJob {
  ScaledRow<T> row;
  double unit;
  const double* mean;
  const double* direction;
  Index depth;
  double* centred;
};

/// They feed only the screening bound, so their last bits may differ between instruction sets.
struct CentringSums {
  double squares = 0;            ///< |u|^2
  double along_direction = 0;    ///< u.direction
  double uncentred_squares = 0;  ///< |x|^2
};

/// Cells of equal width, numbered from `origin`.
template <Real T>
struct CellScale {
  T origin = 0;
  T cells_per_unit = 1;

  [[nodiscard]] T operator()(T score) const { return (score - origin) * cells_per_unit; }
};

/// Ascending distinct edges under a grid that is coarse for low scores and fine above. A score's bin is 2e between the
/// edges e - 1 and e, and 2e + 1 on the edge e.
template <Real T>
struct EdgeSearch {
  const T* edges = nullptr;
  /// For each cell, and one past the last: twice the edges in earlier cells, plus 1 if it has an edge itself. So an
  /// even entry is already the bin of every score in the cell.
  const std::uint32_t* grid = nullptr;
  CellScale<T> coarse{};
  CellScale<T> fine{};
  T last_cell = 0;

  /// Never decreases with the score, which is all that exactness needs. With the 0 first, even a NaN gets a cell.
  [[nodiscard]] std::uint32_t cell_of(T score) const {
    return std::uint32_t(std::int32_t(std::min(std::max(std::max(T(0), coarse(score)), fine(score)), last_cell)));
  }
  [[nodiscard]] std::uint32_t edges_before(Index cell) const { return grid[cell] / 2; }
  [[nodiscard]] std::uint32_t bin_by_bisection(T score, std::uint32_t cell) const {
    const T* edge = std::lower_bound(edges + edges_before(cell), edges + edges_before(cell + 1), score);
    return 2 * std::uint32_t(edge - edges) + std::uint32_t(*edge == score);
  }
};

/// What a matrix product needs. It is a table of its own, since a table instantiates every kernel that it lists.
template <Real T>
struct ProductKernels {
  Index lanes;
  Index panel_columns;
  void (*multiply_block)(const BlockJob<T>& job);  ///< For the chains of dot products.
  void (*scale_row)(ScaledRow<T> row, Index count, T* out);
};

template <Real T>
struct Kernels {
  void (*distance_block)(const BlockJob<T>& job);  ///< For `Chain::euclidean`, which never resumes.
  /// Takes the chains in `sums` on through some coordinates.
  void (*extend_listed)(const ListedJob<T>& job, Span coordinates, T* sums);
  double (*sum_of_squares)(const T* values, Index count);
  /// Replaces each exact product of two rows of whole numbers by their `portable::whole_cosine`.
  void (*whole_cosines)(double row_norm, const double* column_norms, Index count, T* products);
  /// Replaces each score by its `portable::with_terms`.
  void (*apply_terms)(Terms<T> row, const T* column_scales, const T* column_offsets, Index count, T* scores);
  CentringSums (*centre_row)(const CentringJob<T>& job);
  /// Copies the scores that reach `floor` to `out`, in order, and returns their number.
  Index (*keep_at_least)(const T* scores, Index count, T floor, T* out);
  /// The same, writing their positions.
  Index (*find_at_least)(const T* scores, Index count, T floor, std::int32_t* out);
  void (*find_bins)(const EdgeSearch<T>& search, const T* scores, Index count, std::uint32_t* bins);
  // These two are null where floats are as fast. The first writes whole `values` as words, in fours, padded with 0.
  void (*write_words)(const T* values, Index count, std::int32_t* words) = nullptr;
  void (*multiply_words)(const WordJob<T>& job) = nullptr;
};

// What the int8 screening kernels are given. pairs/detail/quantised_rows.hpp proves that their test loses no pair.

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
