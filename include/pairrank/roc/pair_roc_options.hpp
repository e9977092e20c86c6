#pragma once

#include <cstdint>
#include <vector>

#include <pairrank/core/progress.hpp>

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
};

}  // namespace pairrank
