#pragma once
// A benchmark's list is often a large part of some rows by some columns. The kernels score a pair several times faster
// in a tile than alone, and to the same bits, so it pays to score the whole rectangle and pick from it.

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <span>
#include <vector>

#include <pairrank/core/progress.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/pair_set.hpp>
#include <pairrank/pairs/detail/scorer.hpp>
#include <pairrank/pairs/row_pair.hpp>
#include <pairrank/pairs/tile_driver.hpp>

namespace pairrank::detail {

/// The distinct rows on one side of a list, in the order in which they come.
struct ListedSide {
  std::vector<Index> rows;
  std::vector<std::int32_t> place_of;  ///< For each row of the sample, its place in `rows`, or -1.

  void add(Index row) {
    if (row >= std::ssize(place_of)) place_of.resize(row + 1, -1);
    if (place_of[row] >= 0) return;
    place_of[row] = std::int32_t(rows.size());
    rows.push_back(row);
  }
};

/// Writes the scores of `pairs` if they fill enough of a rectangle, and returns whether they did.
template <Real Score>
bool score_if_dense(const Scorer<Score>& scorer, std::span<const RowPair> pairs, ThreadTeam& team, double* scores) {
  constexpr Index kFewestPairs = Index(1) << 16;  // fewer do not repay the packing of the columns
  constexpr Index kMostCellsForAPair = 5;
  // A user's own similarity gains nothing from tiles, and should not see pairs that were not listed.
  if (scorer.operands() == nullptr || std::ssize(pairs) < kFewestPairs) return false;
  ListedSide left;
  ListedSide right;
  for (const auto [first, second] : pairs) {
    left.add(first);
    right.add(second);
    if (left.rows.size() * right.rows.size() > kMostCellsForAPair * pairs.size()) return false;
  }

  const Index width = std::ssize(right.rows);
  const PairSet rectangle{left.rows, right.rows, {Staircase::rectangle(std::ssize(left.rows), width)}};
  std::vector<Score> cells(left.rows.size() * width);
  const ProgressCallback silent;
  score_tiles(scorer, rectangle, {team, silent}, [&](const Tile<Score>& tile, int) {
    tile.for_each_run([&](Index row, Index column, std::span<const Score> run) {
      std::ranges::copy(run, &cells[row * width + column]);
    });
  });
  for (const auto [first, second] : pairs) *scores++ = cells[left.place_of[first] * width + right.place_of[second]];
  return true;
}

}  // namespace pairrank::detail
