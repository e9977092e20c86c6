#pragma once

#include <cstdint>
#include <functional>

#include <pairrank/core/progress.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/core/workers.hpp>
#include <pairrank/roc/checkpoint.hpp>
#include <pairrank/roc/pair_roc_options.hpp>

namespace pairrank {

struct IdentifyOptions {
  Index candidates = 1;  ///< How many of the best gallery rows each search lists. Ranks are exact beyond them too.
  int threads = 0;       ///< 0 means one for each core. No result depends on it.
  ProgressCallback progress{};

  /// Whether to rank every mate, and not only the best, for `Identification::retrieval`.
  bool retrieval = false;
  /// Whether `ProbeSearch::rank` counts the other identities that reach the mate, in place of their rows,
  /// and the candidates are the best row of each of the best identities.
  bool rank_by_identity = false;

  /// A probe is not compared with the gallery rows that have both its identity and its session.
  Sessions sessions{};
  Sessions gallery_sessions{};

  // The rest are as in `PairRocOptions`.
  std::int64_t max_genuine_pairs = PairRocOptions{}.max_genuine_pairs;  ///< For `retrieval`, which keeps every mate.
  std::function<void(const PairRocCheckpoint&)> on_checkpoint{};
  const PairRocCheckpoint* resume_from = nullptr;
  WorkersRef workers{};
};

}  // namespace pairrank
