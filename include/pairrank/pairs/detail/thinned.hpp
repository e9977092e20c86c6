#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/pair_set.hpp>

namespace pairrank::detail {

/// A fixed random choice of one row and one column from each stride of them.
inline Selection one_in_each_stride(const PairSet& set, Index row_stride, Index column_stride) {
  const auto choose = [](Index count, Index stride, std::uint64_t side) {
    std::vector<Index> places;
    RandomStream random(0, side);
    for (Index first = 0; first < count; first += stride)
      places.push_back(first + random.below(std::min(stride, count - first)));
    return places;
  };
  return {choose(std::ssize(set.row_ids), row_stride, 0), choose(std::ssize(set.column_ids), column_stride, 1)};
}

struct Thinned {
  PairSet set;
  std::vector<Index> row_places;  ///< Where its rows stand in the whole set.
};

inline Thinned thinned(const PairSet& set, Index row_stride, Index column_stride) {
  const Selection chosen = one_in_each_stride(set, row_stride, column_stride);
  return {subset(set, chosen), chosen.rows};
}

}  // namespace pairrank::detail
