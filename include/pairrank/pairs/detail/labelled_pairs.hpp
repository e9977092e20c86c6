#pragma once
// Listed by identity, the genuine and the impostor pairs are staircases, so no loop over pairs compares labels.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/pair_set.hpp>
#include <pairrank/pairs/detail/scorer.hpp>
#include <pairrank/pairs/detail/weighted_pairs.hpp>
#include <pairrank/pairs/row_pair.hpp>
#include <pairrank/pairs/tile_driver.hpp>

namespace pairrank::detail {

struct LabelledPairs {
  PairSet genuine;
  PairSet impostor;
  std::optional<PairSampling> sampling{};
  std::optional<PairSet> body_sample{};  ///< Some of the impostors, which stand for all of them at high FPRs.
};

/// Some rows of a sample, ordered by identity.
struct RowsByIdentity : RowsByClass {
  std::vector<int> identities;  ///< Of `rows`, so ascending.

  /// `codes` has the identity of every row of the sample. The rows of one identity keep their order.
  RowsByIdentity(std::span<const Index> members, std::span<const int> codes) : RowsByClass(values_at(codes, members)) {
    rows = values_at(members, rows);
    identities = values_at(codes, rows);
  }

  explicit RowsByIdentity(std::span<const int> codes) : RowsByClass(codes), identities(values_at(codes, rows)) {}

  [[nodiscard]] Index size() const { return std::ssize(rows); }

  [[nodiscard]] Span positions_of(int identity) const {
    return identity < classes() ? positions(identity) : Span{size(), size()};
  }
};

inline LabelledPairs pairs_within(const RowsByIdentity& listed) {
  const Staircase blank = Staircase::rectangle(listed.size(), 0);
  LabelledPairs pairs{{listed.rows, listed.rows, {}}, {listed.rows, listed.rows, {}}};
  Staircase& genuine = pairs.genuine.regions.emplace_back(blank);
  Staircase& impostor = pairs.impostor.regions.emplace_back(blank);
  for (Index row = 0; row < listed.size(); ++row) {
    const Index end = listed.positions_of(listed.identities[row]).end;
    genuine.columns[row] = {row + 1, end};
    impostor.columns[row] = {end, listed.size()};
  }
  return pairs;
}

inline LabelledPairs pairs_across(const RowsByIdentity& left, const RowsByIdentity& right) {
  LabelledPairs pairs{{left.rows, right.rows, {{}}}, {left.rows, right.rows, {{}, {}}}};
  for (const int identity : left.identities) {
    const Span mates = right.positions_of(identity);
    pairs.genuine.regions[0].columns.push_back(mates);
    pairs.impostor.regions[0].columns.push_back({0, mates.begin});
    pairs.impostor.regions[1].columns.push_back({mates.end, right.size()});
  }
  return pairs;
}

/// The scores of a set, holes and all: region after region and row after row, whatever the threads.
template <Real Score>
std::vector<Score> all_scores(const Scorer<Score>& scorer, const PairSet& set, const Walk& walk) {
  std::vector<std::vector<Index>> origins;  // for each region and row, where column 0 would stand
  Index count = 0;
  for (const Staircase& region : set.regions) {
    origins.emplace_back().reserve(region.columns.size());
    for (const Span span : region.columns) {
      origins.back().push_back(count - span.begin);
      count += span.size();
    }
  }
  std::vector<Score> scores(count);
  score_tiles(scorer, set, walk, [&](const Tile<Score>& tile, int) {
    const std::vector<Index>& origin = origins[tile.region - set.regions.data()];
    tile.for_each_run([&](Index row, Index column, std::span<const Score> run) {
      std::copy(run.begin(), run.end(), scores.begin() + (origin[row] + column));
    });
  });
  return scores;
}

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

  [[nodiscard]] std::vector<Score> without_holes() && {
    if (set.has_holes()) {
      Index kept = 0;
      for_each_run([&](const Run<Score>& run) {
        for (const Score score : run.scores) scores[kept++] = score;
      });
      scores.resize(kept);
    }
    return std::move(scores);
  }
};

}  // namespace pairrank::detail
