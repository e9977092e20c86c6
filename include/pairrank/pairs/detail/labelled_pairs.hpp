#pragma once
// Listed by identity, the genuine and the impostor pairs are staircases, so no loop over pairs compares labels.

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/sort.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/scorer.hpp>
#include <pairrank/pairs/tile_driver.hpp>

namespace pairrank::detail {

struct LabelledPairs {
  PairSet genuine;
  PairSet impostor;
  double weight = 1;  ///< Of each pair.
};

/// Some rows of a sample, ordered by identity.
struct Cohort {
  std::vector<Index> rows;
  std::vector<int> identities;  ///< Of `rows`, so ascending.

  /// `codes` has the identity of every row of the sample.
  Cohort(std::vector<Index> members, std::span<const int> codes) : rows(std::move(members)) {
    sort_by_key(rows, [&](Index row) { return codes[row]; });
    identities.reserve(rows.size());
    for (const Index row : rows) identities.push_back(codes[row]);
  }
  explicit Cohort(std::span<const int> codes) : Cohort(all_rows(std::ssize(codes)), codes) {}

  [[nodiscard]] Index size() const { return std::ssize(rows); }
  [[nodiscard]] Span positions_of(int identity) const {
    const auto [first, last] = std::ranges::equal_range(identities, identity);
    return {first - identities.begin(), last - identities.begin()};
  }
};

inline LabelledPairs pairs_within(const Cohort& cohort) {
  LabelledPairs pairs{{cohort.rows, cohort.rows, {{}}}, {cohort.rows, cohort.rows, {{}}}};
  for (Index row = 0; row < cohort.size(); ++row) {
    const Index end = cohort.positions_of(cohort.identities[row]).end;
    pairs.genuine.regions[0].columns.push_back({row + 1, end});
    pairs.impostor.regions[0].columns.push_back({end, cohort.size()});
  }
  return pairs;
}

inline LabelledPairs pairs_across(const Cohort& left, const Cohort& right) {
  LabelledPairs pairs{{left.rows, right.rows, {{}}}, {left.rows, right.rows, {{}, {}}}};
  for (const int identity : left.identities) {
    const Span mates = right.positions_of(identity);
    pairs.genuine.regions[0].columns.push_back(mates);
    pairs.impostor.regions[0].columns.push_back({0, mates.begin});
    pairs.impostor.regions[1].columns.push_back({mates.end, right.size()});
  }
  return pairs;
}

/// The scores of a set of one region, row after row, whatever the threads.
template <Real Score>
std::vector<Score> all_scores(const Scorer<Score>& scorer, const PairSet& set, const Walk& walk) {
  const std::vector<Span>& spans = set.regions.front().columns;
  std::vector<Index> origins;
  Index count = 0;
  for (const Span span : spans) {
    origins.push_back(count - span.begin);
    count += span.size();
  }
  std::vector<Score> scores(count);
  score_tiles(scorer, set, walk, [&](const Tile<Score>& tile, int) {
    tile.for_each_run([&](Index row, Index column, std::span<const Score> run) {
      std::ranges::copy(run, scores.begin() + (origins[row] + column));
    });
  });
  return scores;
}

}  // namespace pairrank::detail
