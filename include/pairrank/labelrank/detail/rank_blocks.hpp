#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/threads.hpp>
#include <pairrank/labelrank/label_rankings.hpp>

namespace pairrank::detail {

/// A row's standing for each class: its wins, then what breaks their ties.
using Standings = std::vector<std::pair<int, double>>;

/// Fills in the standings, which arrive as zeros, of each row of a block.
template <Real Scalar>
using StandingsOf = std::function<void(const RowsRef<Scalar>& block, std::span<Standings> standings)>;

/// In a tournament without a cycle, and only there, no two players have won equally often.
inline bool has_equal_wins(const Standings& standings) {
  std::vector<bool> taken(standings.size());
  for (const auto& standing : standings) {
    if (taken[standing.first]) return true;
    taken[standing.first] = true;
  }
  return false;
}

/// Ranks a block of rows at a time, so that only the result grows with their number.
template <Real Scalar, class Label>
LabelRankings<Label> rank_blocks(const RowsRef<Scalar>& rows, Index features, const std::vector<Label>& classes,
                                 bool duels, const StandingsOf<Scalar>& standings_of,
                                 const RankLabelsOptions& options) {
  constexpr Index kBlockRows = 192;
  check_model_width("rank_labels", rows.cols(), features);
  check_finite<Scalar>("rank_labels", "rows", rows);
  check_at_least("rank_labels", "top", options.top, 0);
  const Index count = std::ssize(classes);
  const Index top = options.top == 0 ? count : std::min(options.top, count);
  std::vector<Ranking> rankings(rows.rows());
  std::vector<std::uint8_t> cyclic(rows.rows());
  std::atomic<std::int64_t> done = 0;
  ThreadTeam("rank_labels", options.threads).for_each(divide_up(rows.rows(), kBlockRows), [&](Index task, int thread) {
    if (thread == 0) report_or_cancel(options.progress, {"rows ranked", done, rows.rows()});
    const Index first = task * kBlockRows;
    std::vector<Standings> block(std::min(kBlockRows, rows.rows() - first), Standings(count));
    standings_of(rows.middleRows(first, std::ssize(block)), block);
    for (Index row = first; const Standings& standings : block) {
      if (std::ranges::any_of(standings, [](const auto& standing) { return std::isnan(standing.second); }))
        reject("rank_labels", "the margins overflow ", at_row(row), cure("drop or repair that row"));
      rankings[row] = best_first(count, top, [&](int code) { return standings[code]; });
      cyclic[row++] = duels && has_equal_wins(standings);
    }
    done += std::ssize(block);
  });
  return {classes, std::move(rankings), {cyclic.begin(), cyclic.end()}};
}

/// Standings by one score for each class.
void stand_by_score(const RealMatrix auto& scores, std::span<Standings> standings) {
  for (Index row = 0; row < scores.rows(); ++row)
    for (Index code = 0; code < scores.cols(); ++code) standings[row][code].second = double(scores(row, code));
}

}  // namespace pairrank::detail
