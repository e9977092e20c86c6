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

  /// Never decreases with the score, which is all that exactness needs.
  [[nodiscard]] std::uint32_t cell_of(T score) const {
    return std::uint32_t(std::int32_t(std::min(std::max({coarse(score), fine(score), T(0)}), last_cell)));
  }
  [[nodiscard]] std::uint32_t edges_before(Index cell) const { return grid[cell] / 2; }
  [[nodiscard]] std::uint32_t bin_by_bisection(T score, std::uint32_t cell) const {
    const T* edge = std::lower_bound(edges + edges_before(cell), edges + edges_before(cell + 1), score);
    return 2 * std::uint32_t(edge - edges) + std::uint32_t(*edge == score);
  }
};

template <Real T>
struct Kernels {
  Index lanes;
  Index panel_columns;
  void (*score_block)(const BlockJob<T>& job);
  /// Takes the chains in `sums` on through some coordinates.
  void (*extend_listed)(const ListedJob<T>& job, Span coordinates, T* sums);
  double (*sum_of_squares)(const T* values, Index count);
  void (*scale_row)(ScaledRow<T> row, Index count, T* out);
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
};

}  // namespace pairrank::detail::simd
