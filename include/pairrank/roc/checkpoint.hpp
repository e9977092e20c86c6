#pragma once

#include <cstdint>
#include <vector>

#include <pairrank/core/types.hpp>

namespace pairrank {

/// How far a call of `pair_roc` has counted. With the rows listed by identity, the impostor pairs are walked from the
/// first column to the last, in one pass or in several for ever lower scores.
struct PairRocCheckpoint {
  struct Pass {
    double lowest_edge = 0;
    Index columns_done = 0;
    /// Of the scores between and on the edges in turn, upwards from under `lowest_edge`. The other edges are the
    /// genuine scores and the thresholds above it, up to and with the lowest edge of the pass before.
    std::vector<std::int64_t> counts{};

    friend bool operator==(const Pass&, const Pass&) = default;
  };

  std::uint64_t fingerprint = 0;  ///< Of the rows, labels, similarity and settings.
  std::vector<Pass> passes{};

  friend bool operator==(const PairRocCheckpoint&, const PairRocCheckpoint&) = default;
};

}  // namespace pairrank
