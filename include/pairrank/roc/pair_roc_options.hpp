#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <pairrank/core/labels.hpp>
#include <pairrank/core/progress.hpp>
#include <pairrank/core/workers.hpp>
#include <pairrank/pairs/pair_weights.hpp>
#include <pairrank/roc/checkpoint.hpp>
#include <pairrank/roc/detail/groups.hpp>

namespace pairrank {

/// For each row, the session that it comes from: a video, a camera or a chapter. Two rows of one identity and one
/// session are alike for reasons that flatter a matcher, so their pair is left out. The empty string stands for none.
class Sessions {
 public:
  Sessions() = default;

  template <LabelRange L>
  Sessions(const L& labels) : labels_(detail::encode_groups(labels)) {}

  /// For the library's own measures.
  friend const EncodedLabels<std::string>& labels_of(const Sessions& sessions) { return sessions.labels_; }

 private:
  EncodedLabels<std::string> labels_;
};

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

  /// Whose processes share out the pairs. Each of them passes all the rows, and gets the result.
  WorkersRef workers{};

  Sessions sessions{};          ///< Of the rows or the probes. Genuine pairs within one session are left out.
  Sessions gallery_sessions{};  ///< Of the gallery, if the probes have sessions.

  /// If above 0, only a random sample of the impostor pairs is scored: enough to expect so many false accepts at
  /// `lowest_fpr`. Genuine pairs past `max_genuine_pairs` are then sampled too, and not refused.
  std::int64_t false_accepts = 0;
  /// If above 0, likewise, with at most so many impostor pairs.
  std::int64_t impostor_pairs = 0;
  std::optional<double> lowest_fpr{};  ///< The lowest FPR that will be asked for. By default `max_fpr`.
  std::uint64_t seed = 0;              ///< Of the sample.

  std::optional<WeightsOf> weights_of{};  ///< Must be set for weights that are constant within each identity.
  /// For another population than the sample's: one for each row, or for each probe and then each gallery row. Rows of
  /// weight 0 are left out.
  std::vector<double> weights{};

  /// If set, only the curve up to this FPR and at `thresholds` is counted exactly. The rest of it is estimated from a
  /// sample of the impostor pairs, which on a large set gives the AUC and the EER for little more than a low `max_fpr`.
  std::optional<double> exact_fpr{};
};

}  // namespace pairrank
