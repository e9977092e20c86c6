#pragma once
// Limits for the figures whose threshold is itself an estimate: a rate at a target FPR, the EER, the least cost.
//
// Such a figure errs through the genuine pairs and through the impostor pairs. Its limit at the normal score z is the
// worst that comes of giving z cos(angle) to the first and z sin(angle) to the second. For normal errors that adds the
// two margins in squares, and it keeps the order of the limits of each rate.

#include <algorithm>
#include <array>
#include <cmath>

#include <pairrank/core/detail/function_ref.hpp>
#include <pairrank/core/interval.hpp>
#include <pairrank/roc/costs.hpp>
#include <pairrank/roc/curve.hpp>
#include <pairrank/roc/detail/infer/reweighed_rate.hpp>
#include <pairrank/roc/guarded_threshold.hpp>

namespace pairrank::detail {

/// The greatest of `figure(genuine score, impostor score)` over the angles, or for a negative `z` the least.
inline double worst_split(double z, FunctionRef<double(double, double)> figure) {
  // The cosines of 15, 45 and 75 degrees over the first, so that no angle between them could give more.
  constexpr std::array kShares{1.0, 0.7320508075688772, 0.2679491924311227};
  double worst = figure(z * kShares[0], z * kShares[2]);
  for (const int k : {1, 2}) {
    const double value = figure(z * kShares[k], z * kShares[2 - k]);
    worst = z > 0 ? std::max(worst, value) : std::min(worst, value);
  }
  return worst;
}

/// The FNR at the threshold at which the sample has some FPR.
using FnrAtFpr = FunctionRef<ReweighedRate(double fpr)>;

/// The share of the sample's impostors that pass where the true FPR is `target`: its low limit for a positive `z`, and
/// its high limit for a negative one. `fpr` is measured near the target. The margin is carried over as that of the
/// square root, whose noise changes little with the rate.
inline double fpr_in_sample(const ReweighedRate& fpr, double target, double z) {
  const double margin = std::sqrt(fpr.limit(std::abs(z))) - std::sqrt(fpr.rate());
  return squared(std::clamp(std::sqrt(target) - std::copysign(margin, z), 0.0, 1.0));
}

/// The limit at the normal score `z` of the FNR at the FPR `target`.
inline double fnr_limit(const ReweighedRate& fpr, double target, FnrAtFpr fnr_at, double z) {
  return worst_split(
      z, [&](double genuine, double impostor) { return fnr_at(fpr_in_sample(fpr, target, impostor)).limit(genuine); });
}

/// Under the resolution of the data the true threshold may lie any distance above the highest impostor.
inline Interval fnr_limits(const ReweighedRate& fpr, double target, bool below_resolution, FnrAtFpr fnr_at, double z) {
  return {fnr_limit(fpr, target, fnr_at, -z), below_resolution ? 1 : fnr_limit(fpr, target, fnr_at, z)};
}

/// The FPR at which the FNR's limit equals it. That limit falls as the FPR rises, so one step brackets the crossing.
inline double eer_limit(const ReweighedRate& fpr, double eer, FnrAtFpr fnr_at, double z) {
  constexpr int kHalvings = 4;  // each costs three passes over the genuine pairs
  const auto excess = [&](double rate) { return fnr_limit(fpr, rate, fnr_at, z) - rate; };
  double near = eer;
  double at_near = excess(near);
  if (at_near * z <= 0) return eer;
  double far = near + at_near;
  double at_far = excess(far);
  for (int step = 0; step < kHalvings && at_far * z < 0; ++step) {
    const double middle = (near + far) / 2;
    const double at_middle = excess(middle);
    (at_middle * z > 0 ? near : far) = middle;
    (at_middle * z > 0 ? at_near : at_far) = at_middle;
  }
  return at_far * z < 0 ? std::lerp(near, far, at_near / (at_near - at_far)) : far;
}

/// Both rates are measured at the threshold of least cost.
inline Interval min_dcf_limits(const DetectionCost& least, const DetectionCostOptions& costs, const ReweighedRate& fnr,
                               const ReweighedRate& fpr, double z) {
  const auto cost_at = [&](double genuine, double impostor) {
    const double accepted = std::max(least.point.fpr + fpr.limit(impostor) - fpr.rate(), 0.0);
    return detection_cost({.fpr = accepted, .fnr = fnr.limit(genuine)}, costs);
  };
  return {std::min(worst_split(-z, cost_at), least.value), std::min(worst_split(z, cost_at), 1.0)};
}

/// The lowest threshold whose true FPR is within `target`. The margin is measured once, near the target, since
/// measuring it anew at each threshold rewards a lucky one.
inline GuardedThreshold guard_of(const RocCurve& curve, const ReweighedRate& fpr, double target, double confidence) {
  if (target == 0)
    return {.refusal = Warning("no amount of data can show an FPR of 0", cure("pass a target above it"))};
  if (!fpr.has_limits())
    return {.refusal = Warning("one identity has a part in every impostor pair", cure("add identities"))};
  // With no error among n independent pairs, the upper limit is this many over n.
  const double unseen = -std::log((1 - confidence) / 2);
  const double margin = std::sqrt(fpr.limit(score_of(confidence))) - std::sqrt(fpr.rate());
  const double lowest_shown = std::max(squared(margin), unseen * fpr.least_room());
  if (target < lowest_shown)
    return {.refusal = Warning("the impostor pairs are worth ", std::llround(unseen / lowest_shown),
                               " independent ones, and an FPR of ", target, " needs ",
                               std::llround(std::ceil(unseen / -std::log1p(-target))), cure("add identities"),
                               cure("raise the target"))};
  const OperatingPoint point = curve.at_fpr(std::min(fpr_in_sample(fpr, target, score_of(confidence)), target));
  if (!point.threshold) return {.refusal = Warning("no genuine pair would be accepted", cure("raise the target"))};
  return {.threshold = point.threshold, .fpr = point.fpr, .tpr = point.tpr};
}

}  // namespace pairrank::detail
