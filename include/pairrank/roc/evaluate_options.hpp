#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <pairrank/core/progress.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/core/workers.hpp>
#include <pairrank/roc/checkpoint.hpp>
#include <pairrank/roc/costs.hpp>
#include <pairrank/roc/disparity.hpp>
#include <pairrank/roc/pair_roc_options.hpp>

namespace pairrank {

/// When to count a second curve, on which every identity weighs the same however many rows it has.
enum class IdentityWeighting {
  never,
  where_few_dominate,  ///< Exactly when the evaluation has the caveat `dominant_identity`.
  always,
};

struct EvaluateOptions {
  std::vector<double> fprs{1e-3};    ///< Target FPRs, up to `max_fpr`; each gives a point.
  std::vector<double> thresholds{};  ///< Fixed thresholds; each gives a point, after those of `fprs`.
  double max_fpr = 1;                ///< As in `PairRocOptions`. A low value is faster, and leaves the AUC unknown.
  double confidence = 0.95;          ///< Of the intervals and the guard. Coverage was measured at 0.95 only.
  bool guard = false;                ///< Whether each target FPR also gets a guarded threshold.
  bool band = false;                 ///< Whether to fill `Evaluation::band`.
  Index worst_pairs = 0;             ///< How many of the worst impostor and genuine pairs to list.
  Index max_rows_per_identity = 0;   ///< If above 0, a larger identity keeps this many rows, drawn at random.
  std::uint64_t seed = 0;            ///< Of that draw, and of any sample of the pairs.
  std::string reference_group{};     ///< What the groups' ratios divide by. By default the group with the most rows.
  double fpr_weight = DisparityOptions{}.fpr_weight;
  /// As in `PairRocOptions`: under a low limit the thresholds are taken in several passes, to the same result.
  std::int64_t memory_limit = PairRocOptions{}.memory_limit;
  std::int64_t max_genuine_pairs = PairRocOptions{}.max_genuine_pairs;
  int threads = 0;  ///< 0 means one for each core. No result depends on it.
  ProgressCallback progress{};

  // These seven are as in `PairRocOptions`.
  std::function<void(const PairRocCheckpoint&)> on_checkpoint{};
  /// Refused unless the groups and all the options that bear on the result are the same too.
  const PairRocCheckpoint* resume_from = nullptr;
  WorkersRef workers{};
  Sessions sessions{};
  Sessions gallery_sessions{};
  std::int64_t false_accepts = 0;  ///< At the lowest of `fprs`. The intervals then include the error of sampling.
  std::int64_t impostor_pairs = 0;

  std::vector<DetectionCostOptions> costs{};                        ///< Each gives one of `Evaluation::min_dcfs`.
  IdentityWeighting identity_weighting = IdentityWeighting::never;  ///< For `identity_weighted_tpr`.

  // These three are as in `PairRocOptions`. The weights are scaled to a mean of 1.
  std::optional<WeightsOf> weights_of{};
  std::vector<double> weights{};
  std::optional<double> exact_fpr{};
};

}  // namespace pairrank
