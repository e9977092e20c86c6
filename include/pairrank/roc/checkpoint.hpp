#pragma once

#include <cstdint>
#include <vector>

#include <pairrank/core/types.hpp>

namespace pairrank {

/// How far a call of `pair_roc`, `evaluate` or `identify` has counted. Each makes one pass over the pairs or several,
/// and a pass walks the matrix of pairs from its first column to its last.
struct PairRocCheckpoint {
  struct Pass {
    /// For a curve, the lowest score that this pass counts. Other passes may keep a setting here.
    double lowest_edge = 0;
    Index columns_done = 0;
    /// For a curve: the scores between and on the edges in turn, upwards from under `lowest_edge`. The other edges are
    /// the genuine scores and the thresholds above it, up to and with the lowest edge of the pass before. Whatever
    /// else the pass gathers comes after those.
    std::vector<std::int64_t> counts{};

    friend bool operator==(const Pass&, const Pass&) = default;
  };

  std::uint64_t fingerprint = 0;  ///< Of the rows, labels, similarity and settings.
  std::vector<Pass> passes{};

  static constexpr std::uint64_t kNewestVersion = 3;
  /// Of the format. The fingerprint of an earlier one cannot tell other rows from a change in how they are counted, so
  /// where it differs the pairs are counted again. A call that takes up earlier counts stays with version 2.
  std::uint64_t version = kNewestVersion;

  friend bool operator==(const PairRocCheckpoint&, const PairRocCheckpoint&) = default;
};

}  // namespace pairrank
