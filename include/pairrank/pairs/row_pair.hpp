#pragma once

#include <concepts>

#include <pairrank/core/types.hpp>

namespace pairrank {

/// Two rows, counting from 0.
struct RowPair {
  Index first = 0;
  Index second = 0;

  friend bool operator==(const RowPair&, const RowPair&) = default;
};

namespace detail {

/// Long lists of pairs are kept with narrower rows than `ScoredPair` has.
template <std::integral Integer>
struct PairWithScore {
  Integer first = 0;
  Integer second = 0;
  double score = 0;

  friend bool operator==(const PairWithScore&, const PairWithScore&) = default;
};

}  // namespace detail

/// Two rows and their `score`. `first` is the lower row, or the probe, and `second` the other, counting from 0.
using ScoredPair = detail::PairWithScore<Index>;

/// How much of the pairs a sampled run has scored. Both shares are 1 if its budget covered all the pairs.
struct PairSampling {
  double impostor_share = 1;
  double genuine_share = 1;
};

}  // namespace pairrank
