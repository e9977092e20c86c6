#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include <pairrank/core/progress.hpp>
#include <pairrank/roc/checkpoint.hpp>

namespace pairrank {

struct PairRocOptions {
  /// The curve is counted from an FPR of 0 up to this one. A low value is faster, and leaves the AUC unknown.
  double max_fpr = 1;
  /// Thresholds at which `RocCurve::at_threshold` will be asked, besides the genuine scores.
  std::vector<double> thresholds{};
  /// Bytes for the counters and buffers of all threads together. Under a low limit the pairs are scored in several
  /// passes, to the same result.
  std::int64_t memory_limit = std::int64_t(1) << 30;
  /// Each genuine score is kept, at 12 to 56 bytes. More genuine pairs than this are refused before any is scored.
  std::int64_t max_genuine_pairs = 250'000'000;
  int threads = 0;  ///< 0 means one for each core. No result depends on it.
  ProgressCallback progress{};
  /// Called on the calling thread with the counts so far, up to 64 times in a pass over the impostor pairs.
  std::function<void(const PairRocCheckpoint&)> on_checkpoint{};
  /// Counts to go on from. They are refused unless made from the same rows, labels, similarity, `max_fpr` and
  /// `thresholds`; the threads, the workers, the memory limit and the machine may differ.
  const PairRocCheckpoint* resume_from = nullptr;
};

}  // namespace pairrank
