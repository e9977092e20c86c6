#pragma once

#include <cstddef>
#include <iterator>
#include <utility>
#include <vector>

#include <pairrank/core/sort.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/pair_set.hpp>
#include <pairrank/pairs/tile_driver.hpp>
#include <pairrank/roc/detail/pass/reducer.hpp>

namespace pairrank::detail {

/// The genuine pairs are few enough to keep, each with its score.
template <Real Score>
struct GenuinePairs {
  const PairSet& set;
  std::vector<Score> scores;  ///< As from `all_scores`.

  /// Calls `visit(run)` on all the pairs but the holes, in the order of `scores`.
  void for_each_run(auto&& visit) const {
    const Score* next = scores.data();
    for (const Staircase& region : set.regions) {
      for (Index row = 0; row < std::ssize(region.columns); ++row) {
        const Span columns = region.columns[row];
        set.for_each_piece(row, columns, [&](Span piece) {
          visit(Run<Score>{row, piece.begin, {next + (piece.begin - columns.begin), std::size_t(piece.size())}});
        });
        next += columns.size();
      }
    }
  }

  /// Without the holes.
  [[nodiscard]] std::vector<Score> ascending() && {
    if (set.has_holes()) {
      Index kept = 0;
      for_each_run([&](const Run<Score>& run) {
        for (const Score score : run.scores) scores[kept++] = score;
      });
      scores.resize(kept);
    }
    sort_ascending(scores);
    return std::move(scores);
  }
};

}  // namespace pairrank::detail
