#pragma once
// What can be asked of any ROC curve, whether it was counted over embeddings or made from scores.

#include <optional>
#include <string>
#include <vector>

#include <pairrank/core/error.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/roc/costs.hpp>

namespace pairrank::app {

inline constexpr double kUsualConfidence = 0.95;

struct CurveRequest {
  std::vector<double> fprs{};        ///< Targets. By default, the `usual_rates`.
  std::vector<double> thresholds{};  ///< In the user's own numbers, which may be distances.
  std::optional<double> confidence{};
  std::vector<DetectionCostOptions> costs{};  ///< Each gives a minDCF.
  std::string llr_model{};                    ///< The file of a model through which the actual costs read the scores.
  std::string curve_file{};                   ///< Where to write the curve's points,
  std::optional<int> curve_points{};          ///< and the most to write.
};

/// The operating points that a result reports. They are numbered: first the target rates, then the thresholds.
struct ReportedPoints {
  std::vector<double> rates{};       ///< Target FPRs or, in a search, FPIRs.
  std::vector<double> thresholds{};  ///< In the user's own numbers.
  bool distances = false;            ///< Those numbers are distances, and the scores are their negatives.
  double confidence = kUsualConfidence;
  std::optional<double> sampled_from{};  ///< Targets from this FPR up are estimated.

  /// Converts between the user's numbers and scores, either way. A zero keeps its positive sign.
  [[nodiscard]] double oriented(double value) const { return distances ? 0 - value : value; }

  [[nodiscard]] std::optional<double> shown(std::optional<double> score) const {
    return score ? std::optional(oriented(*score)) : std::nullopt;
  }
};

/// The rates to report when none is asked for: powers of ten, from 0.1 or `most` down to what `trials` can show.
std::vector<double> usual_rates(double trials, double most = 1);

/// The trials that are in no rate.
struct LeftOut {
  Index failed_genuine = 0;
  Index failed_impostor = 0;
  Index spoofs = 0;
};

/// The threshold in a model's file, and the FPR that it was chosen for.
struct SavedThreshold {
  double threshold = 0;
  double target_fpr = 0;
};

/// Whether its FPR on `curve` is at most twice its target. Nothing if the pairs are too few to tell.
std::optional<bool> threshold_holds(const RocCurve& curve, const SavedThreshold& saved);

/// What a curve was counted from. A text that is empty, or a count of 0, does not apply.
struct CurveOrigin {
  std::string title{};
  std::vector<std::string> opening{};  ///< Sentences under the title.
  std::string similarity{};
  Index rows = 0;
  Index unused_rows = 0;  ///< Beyond `rows`: those that a cap on each identity left out.
  Index dimension = 0;
  Index identities = 0;
  Index gallery_rows = 0;                 ///< If above 0, `rows` are probes, each compared with so many.
  bool has_scores = false;                ///< Listed trials keep their scores, and a count over all pairs does not.
  std::vector<Warning> warnings{};        ///< Those about the data, which hold at any operating point.
  std::optional<SavedThreshold> saved{};  ///< The curve was counted at it.
};

}  // namespace pairrank::app
