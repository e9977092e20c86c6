#pragma once
// Sums of a kernel over a region of pairs, by row, by column and in squares, through the tile driver.

#include <algorithm>
#include <array>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/sum.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/tile_driver.hpp>
#include <pairrank/ustat/detail/value_sums.hpp>

namespace pairrank::detail {

/// Sums of h - centre over a block or a region.
struct PairSums {
  std::vector<double> rows;
  std::vector<double> columns;
  double sum = 0;
  double squares = 0;
  std::vector<double> block_totals;  ///< Whatever else the caller computes from each block.

  PairSums(Index row_count, Index column_count) : rows(row_count), columns(column_count) {}

  /// For the pairs within one sample, where a row is a column too.
  [[nodiscard]] std::vector<double> on_both_sides() const {
    std::vector<double> sums = rows;
    add_at(sums, 0, columns);
    return sums;
  }
};

/// Writes, for `Lanes` columns from `first`, the sum of h over `rows`, which is not empty. The sums stay in registers.
template <int Lanes>
void sum_lanes(const auto& of_row, std::span<const Index> rows, Index first, double* terms) {
  constexpr int kWidth = std::min(Lanes, kVectorLanes);
  std::array<double, Lanes> sums;
  // The two zeros keep these loops from becoming calls of memset and memcpy, which would force the sums into memory.
  for (double& sum : sums) sum = -0.0;
  auto row = rows.begin();
  do {  // with no path around the loop, the zeros are never stored
    const auto of_column = of_row(*row);
#pragma GCC unroll 8
    for (int part = 0; part < Lanes; part += kWidth) {
#pragma GCC unroll 1
      for (int lane = 0; lane < kWidth; ++lane) sums[part + lane] += of_column(first + part + lane);
    }
  } while (++row != rows.end());
  for (int lane = 0; lane < Lanes; ++lane) terms[lane] = sums[lane] + 0.0;
}

/// Writes, for each of `columns`, the sum of h over `rows`, where h is `of_row(row)(column)`.
void sum_over_rows(const auto& of_row, std::span<const Index> rows, Span columns, double* __restrict terms) {
  // Eight registers of sums hide the latency of an addition. Each column has its own sum, so no bit depends on this.
  constexpr int kWide = 8 * std::max<int>(Eigen::internal::packet_traits<double>::size, 2);
  Index at = columns.begin;
  for (; at + kWide <= columns.end; at += kWide, terms += kWide) sum_lanes<kWide>(of_row, rows, at, terms);
  for (; at + kVectorLanes <= columns.end; at += kVectorLanes, terms += kVectorLanes)
    sum_lanes<kVectorLanes>(of_row, rows, at, terms);
  for (; at < columns.end; ++at, ++terms) sum_lanes<1>(of_row, rows, at, terms);
}

/// Does what `sum_over_rows` does. `rows` has one entry unless they are grouped.
using GroupTerms = std::function<void(std::span<const Index> rows, Span columns, double* terms)>;

/// Does for one row what `GroupTerms` and `sum_centred_into` do, in one loop.
using SumAlongRow = std::function<ValueSums(Index row, Span columns, double centre, double* totals)>;

/// The rows of a sample, taken `size` at a time in the given order. Each group is one row of a region.
struct Grouping {
  Index size = 1;
  std::vector<Index> order{};  ///< Empty when `size` is 1.

  /// May refer to `group`.
  [[nodiscard]] std::span<const Index> rows_of(const Index& group) const {
    if (order.empty()) return {&group, 1};
    return std::span(order).subspan(group * size, std::min(size, std::ssize(order) - group * size));
  }
};

inline PairSums sum_block(const Block& block, const SumAlongRow& sum_row, double centre) {
  PairSums sums(block.rows.size(), block.columns.size());
  CompensatedSum total;
  for (Index row = block.rows.begin; row < block.rows.end; ++row) {
    const Span columns = block.columns_of(row);
    if (columns.empty()) continue;
    const ValueSums own = sum_row(row, columns, centre, &sums.columns[columns.begin - block.columns.begin]);
    sums.rows[row - block.rows.begin] = own.sum;
    sums.squares += own.squares;
    total += own.sum;
  }
  sums.sum = total.value();
  return sums;
}

/// A last, short group counts in its own sum alone, not in the totals or the squares. The result refers to `grouping`.
inline SumAlongRow along_rows(GroupTerms terms_of, const Block& block, const Grouping& grouping) {
  return [&grouping, terms_of = std::move(terms_of), terms = std::vector<double>(block.columns.size())](
             Index group, Span columns, double centre, double* totals) mutable {
    const std::span<const Index> rows = grouping.rows_of(group);
    terms_of(rows, columns, terms.data());
    const double group_centre = centre * double(rows.size());
    if (std::ssize(rows) == grouping.size) return sum_centred_into(terms.data(), columns.size(), group_centre, totals);
    return ValueSums{.sum = sum_centred(terms.data(), columns.size(), group_centre).sum};
  };
}

/// Makes numbers, to be added up over the blocks, from a block's h - centre. Entries outside the region are 0.
using BlockTotals = std::function<std::vector<double>(const RowMatrix<double>& values, Index row, Index column)>;

/// `sum_block`, which also shows the values to `totals_of`.
inline PairSums sum_and_show(const Block& block, const SumAlongRow& sum_row, double centre,
                             const BlockTotals& totals_of) {
  RowMatrix<double> values(block.rows.size(), block.columns.size());
  std::fill_n(values.data(), values.size(), 0.0);
  const SumAlongRow keeping = [&](Index row, Span columns, double, double* totals) {
    double* kept = &values(row - block.rows.begin, columns.begin - block.columns.begin);
    const ValueSums sums = sum_row(row, columns, centre, kept);
    for (Index k = 0; k < columns.size(); ++k) totals[k] += kept[k];
    return sums;
  };
  PairSums sums = sum_block(block, keeping, centre);
  sums.block_totals = totals_of(values, block.rows.begin, block.columns.begin);
  return sums;
}

/// Adds up `of_block(block, thread)` over a region, in the order of the blocks.
inline PairSums sum_region(const Staircase& region, Index columns, BlockShape shape, const Walk& walk,
                           const std::function<PairSums(const Block&, int)>& of_block) {
  struct Part {
    Block block;
    PairSums sums;
  };
  PairSums all(std::ssize(region.columns), columns);
  CompensatedSum sum;
  CompensatedSum squares;
  const BlockPlan plan({&region, 1}, shape);
  InOrder<Part> parts(
      walk.team.size(),
      [&](const Part& part) {
        add_at(all.rows, part.block.rows.begin, part.sums.rows);
        add_at(all.columns, part.block.columns.begin, part.sums.columns);
        all.block_totals.resize(part.sums.block_totals.size());
        add_at(all.block_totals, 0, part.sums.block_totals);
        sum += part.sums.sum;
        squares += part.sums.squares;
      },
      [&](Index number) {
        if (number >= plan.size()) return false;
        const Block block = plan[number];
        return block.columns_of(block.rows.begin).empty() && block.pairs() == 0;
      });
  walk_blocks(plan, walk, [&](const Block& block, int thread) {
    parts.run(block.number, [&] { return Part{block, of_block(block, thread)}; });
  });
  all.sum = sum.value();
  all.squares = squares.value();
  return all;
}

}  // namespace pairrank::detail
