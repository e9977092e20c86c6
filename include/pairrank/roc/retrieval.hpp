#pragma once

#include <iterator>
#include <span>

#include <pairrank/core/types.hpp>

namespace pairrank {

/// How well a search ranks all its mates, as retrieval and re-identification measure it. Below, a probe has R mates,
/// at the ranks r_1 < ... < r_R. Each figure is a mean over the probes that have a mate.
struct Retrieval {
  double map = 0;          ///< The average precision: the mean of j / r_j.
  double minp = 0;         ///< R / r_R, which shows how far one must look for the hardest mate.
  double map_at_r = 0;     ///< The sum of j / r_j over the ranks up to R, divided by R.
  double r_precision = 0;  ///< The share of the first R rows that are mates.
};

namespace detail {

/// Of one probe. `ranks` is not empty.
inline Retrieval retrieval_of(std::span<const Index> ranks) {
  const Index mates = std::ssize(ranks);
  Retrieval sums;
  for (Index found = 1; found <= mates; ++found) {
    const Index rank = ranks[found - 1];
    const double precision = double(found) / double(rank);
    sums.map += precision;
    if (rank > mates) continue;
    sums.map_at_r += precision;
    sums.r_precision += 1;
  }
  const auto count = double(mates);
  return {sums.map / count, count / double(ranks.back()), sums.map_at_r / count, sums.r_precision / count};
}

}  // namespace detail
}  // namespace pairrank
