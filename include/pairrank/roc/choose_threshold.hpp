#pragma once
// A threshold is chosen on development scores, and judged on evaluation scores that had no part in the choice.

#include <algorithm>
#include <cmath>
#include <optional>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/roc/costs.hpp>
#include <pairrank/roc/curve.hpp>
#include <pairrank/roc/detail/trials.hpp>

namespace pairrank {

enum class ThresholdCriterion {
  eer,         ///< Where the FPR and the FNR are closest.
  least_hter,  ///< Where their mean, the half total error rate, is least.
  fpr,         ///< As `RocCurve::at_fpr`.
};

struct ThresholdOptions {
  ThresholdCriterion criterion = ThresholdCriterion::eer;
  double fpr = 1e-3;  ///< The target of `ThresholdCriterion::fpr`.
};

/// The errors on two sets of trials at one threshold.
struct TransferredThreshold {
  OperatingPoint development{};
  OperatingPoint evaluation{};
};

namespace detail {

/// The lowest score that is accepted where the two rates are closest; none if that is to reject all.
inline std::optional<double> equal_error_score(const RocCurve& curve) {
  if (!curve.eer())
    reject("choose_threshold", "the EER lies beyond the FPR of ", curve.max_fpr(), " that was counted",
           cure("raise ", option("max_fpr")));
  const CurveData& data = data_of(curve);
  std::optional<double> best;
  double least_gap = 1;
  for_each_segment(data, [&](const Vertex& before, const Vertex& after) {
    const double fpr = after.impostor / data.impostor.total();
    const double fnr = (data.genuine.total() - after.genuine) / data.genuine.total();
    const bool was_counted = !data.binned || (after.genuine > before.genuine && fpr <= curve.max_fpr());
    if (was_counted && std::abs(fpr - fnr) < least_gap) {
      least_gap = std::abs(fpr - fnr);
      best = after.score;
    }
    return fpr < fnr || !was_counted;
  });
  return best;
}

/// Halfway down to the next score, which changes no count here and favours neither class on new trials.
inline double centred_in_gap(const CurveData& data, double accepted) {
  if (data.binned) return accepted;
  double rejected = -HUGE_VAL;
  for (const Tally* const tally : {&data.genuine, &data.impostor})
    if (const Index next = tally->entries_at_least(accepted); next < tally->size())
      rejected = std::max(rejected, tally->score(next));
  return threshold_between(rejected, accepted);
}

inline OperatingPoint point_or_rejecting_all(const RocCurve& curve, std::optional<double> threshold) {
  return threshold ? curve.at_threshold(*threshold) : OperatingPoint{.false_rejects = data_of(curve).genuine.total()};
}

}  // namespace detail

/// The operating point that a criterion picks. Of equally good thresholds it takes the highest. For the EER and the
/// least HTER the threshold lies halfway between two scores, or on a curve from `pair_roc` at a genuine score. O(n).
/// @throws std::invalid_argument if the point may lie beyond `curve.max_fpr()`.
[[nodiscard]] inline OperatingPoint choose_threshold(const RocCurve& curve, const ThresholdOptions& options = {}) {
  if (options.criterion == ThresholdCriterion::fpr) return curve.at_fpr(options.fpr);
  std::optional<double> threshold = options.criterion == ThresholdCriterion::eer
                                        ? detail::equal_error_score(curve)
                                        : min_dcf(curve, {.target_prior = 0.5}).point.threshold;
  if (threshold) threshold = detail::centred_in_gap(data_of(curve), *threshold);
  return detail::point_or_rejecting_all(curve, threshold);
}

/// Chooses a threshold on `development` alone, and gives the errors at it on both curves. If `evaluation` comes from
/// `pair_roc`, its `thresholds` option must have listed the threshold of `choose_threshold`.
[[nodiscard]] inline TransferredThreshold transfer_threshold(const RocCurve& development, const RocCurve& evaluation,
                                                             const ThresholdOptions& options = {}) {
  const OperatingPoint chosen = choose_threshold(development, options);
  return {chosen, detail::point_or_rejecting_all(evaluation, chosen.threshold)};
}

}  // namespace pairrank
