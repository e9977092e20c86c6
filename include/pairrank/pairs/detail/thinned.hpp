#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/scorer.hpp>

namespace pairrank::detail {

struct Thinned {
  PairSet set;
  std::vector<Index> row_places;  ///< Where its rows stand in the whole set.
};

/// The pairs of `set` among a fixed random choice of one row and one column from each stride of them.
inline Thinned thinned(const PairSet& set, Index row_stride, Index column_stride) {
  const auto choose = [](Index count, Index stride, std::uint64_t side) {
    std::vector<Index> places;
    RandomStream random(0, side);
    for (Index first = 0; first < count; first += stride)
      places.push_back(first + random.below(std::min(stride, count - first)));
    return places;
  };
  Thinned thin{{}, choose(std::ssize(set.row_ids), row_stride, 0)};
  const std::vector<Index> columns = choose(std::ssize(set.column_ids), column_stride, 1);
  const auto rank_of = [&](Index column) { return std::ranges::lower_bound(columns, column) - columns.begin(); };
  for (const Index row : thin.row_places) thin.set.row_ids.push_back(set.row_ids[row]);
  for (const Index column : columns) thin.set.column_ids.push_back(set.column_ids[column]);
  for (const Staircase& region : set.regions) {
    auto& spans = thin.set.regions.emplace_back().columns;
    for (const Index row : thin.row_places)
      spans.push_back({rank_of(region.columns[row].begin), rank_of(region.columns[row].end)});
  }
  return thin;
}

}  // namespace pairrank::detail
