#pragma once
// Limits for the figures whose threshold is itself an estimate: a rate at a target FPR, the EER, the least cost.
//
// One set of weights moves both rates. Where the people who are easily recognised also make the false accepts, more
// weight on them raises the threshold but lowers the FNR at it, and the two partly cancel. So a limit is the worst that
// comes of spending a share of the risk on the weights that raise the FPR, and the rest on the genuine pairs alone.
// The thresholds tried depend on the impostors only, which keeps the order of the limits of the FNR.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include <pairrank/core/detail/function_ref.hpp>
#include <pairrank/core/interval.hpp>
#include <pairrank/roc/costs.hpp>
#include <pairrank/roc/curve.hpp>
#include <pairrank/roc/detail/infer/reweighed_rate.hpp>
#include <pairrank/roc/guarded_threshold.hpp>

namespace pairrank::detail {

/// The FNR at the threshold at which the sample has some FPR.
using FnrAtFpr = FunctionRef<ReweighedRate(double fpr)>;

/// How the FPR near one threshold varies. Below, a `side` is 1 for an upper limit and -1 for a lower one.
class ThresholdNoise {
 public:
  /// `fpr` must have limits, and outlive this. `z` is the normal score of an upper limit.
  ThresholdNoise(const ReweighedRate& fpr, double z)
      : fpr_(fpr), z_(z), margin_(std::cbrt(fpr.limit(z)) - std::cbrt(fpr.rate())), gains_(fpr.shifts()) {
    // No weight may fall under 0, or an error more could lower a rate.
    const double deviation = fpr.deviation();
    for (double& gain : gains_) gain = deviation > 0 ? std::clamp(z * gain / deviation, -1.0, 1.0) : 0;
  }

  /// The sample's FPR where the true one is `target`, if it falls short by a `share`, from -1 to 1, of its margin. That
  /// is carried over as the margin of the cube root, which is nearly normal (Wilson and Hilferty).
  [[nodiscard]] double fpr_in_sample(double target, double share) const {
    if (share == 0) return target;
    return std::pow(std::clamp(std::cbrt(target) - share * margin_, 0.0, 1.0), 3);
  }

  /// Under the resolution of the data the true threshold may lie any distance above the highest impostor.
  [[nodiscard]] Interval fnr_limits(double target, bool below_resolution, FnrAtFpr fnr_at) const {
    return {fnr_limit(target, fnr_at, -1), below_resolution ? 1 : fnr_limit(target, fnr_at, 1)};
  }

  /// The FPR at which the FNR's limit equals it. That limit falls as the FPR rises, so one step brackets the crossing.
  [[nodiscard]] double eer_limit(double eer, FnrAtFpr fnr_at, int side) const {
    constexpr int kHalvings = 3;
    const auto excess = [&](double rate) { return fnr_limit(rate, fnr_at, side) - rate; };
    double near = eer;
    double at_near = excess(near);
    if (at_near * side <= 0) return eer;
    double far = near + at_near;
    double at_far = excess(far);
    for (int step = 0; step < kHalvings && at_far * side < 0; ++step) {
      const double middle = (near + far) / 2;
      const double at_middle = excess(middle);
      (at_middle * side > 0 ? near : far) = middle;
      (at_middle * side > 0 ? at_near : at_far) = at_middle;
    }
    return at_far * side < 0 ? std::lerp(near, far, at_near / (at_near - at_far)) : far;
  }

  /// Both rates are measured at the threshold of least cost. A cost is linear, so its worst share has a formula.
  [[nodiscard]] double min_dcf_limit(double least, const DetectionCostOptions& costs, const ReweighedRate& fnr,
                                     int side) const {
    const double margin = fnr.limit(side * z_) - fnr.rate();
    const double of_misses = detection_cost({.fpr = 0, .fnr = margin}, costs);
    const double of_accepts = detection_cost({.fpr = fpr_.limit(side * z_) - fpr_.rate(), .fnr = 0}, costs);
    const double joint = squared(of_misses + of_accepts) - 2 * (1 - correlation(fnr, margin)) * of_misses * of_accepts;
    return std::clamp(least + side * std::sqrt(std::max(joint, 0.0)), 0.0, 1.0);
  }

  /// How fast the FNR falls as the FPR rises at `target`, judged over the range in which the sample's FPR may lie.
  [[nodiscard]] double slope(double target, FnrAtFpr fnr_at) const {
    const double low = fpr_in_sample(target, 1);
    const double high = fpr_in_sample(target, -1);
    const double fall = fnr_at(low).rate() - fnr_at(high).rate();
    if (fall <= 0 || target == 0) return 0;
    return fall / (std::cbrt(high) - std::cbrt(low)) / (3 * squared(std::cbrt(target)));
  }

 private:
  /// The share of its `margin` by which `fnr` rises under the weights that raise the FPR. The room in a margin is for
  /// people whom the sample lacks, so it does not move with them.
  [[nodiscard]] double correlation(const ReweighedRate& fnr, double margin) const {
    double rise = 0;
    for (std::size_t i = 0; i < gains_.size(); ++i) rise += gains_[i] * fnr.shifts()[i];
    return rise / std::max(std::abs(margin), z_ * std::hypot(fnr.deviation(), z_ * fnr.least_room()));
  }

  [[nodiscard]] double fnr_limit(double target, FnrAtFpr fnr_at, int side) const {
    double worst = side > 0 ? 0 : 1;
    for (const double share : {0.0, 0.57, 0.94}) {  // the sines of 0, 35 and 70 degrees, since risks add in squares
      const ReweighedRate fnr = fnr_at(fpr_in_sample(target, side * share));
      const double margin = fnr.limit(side * z_) - fnr.rate();
      const double along = correlation(fnr, margin);
      const double limit = fnr.rate() + margin * std::cos(std::asin(share) - std::asin(along));
      worst = side > 0 ? std::max(worst, limit) : std::min(worst, limit);
    }
    return std::clamp(worst, 0.0, 1.0);
  }

  const ReweighedRate& fpr_;
  double z_;
  double margin_;
  std::vector<double> gains_;  ///< Of each identity's weight, when the FPR is at its upper limit.
};

/// What a threshold to ship must keep in hand. It is measured once, near the target, since measuring it anew at each
/// threshold rewards a lucky one. It is carried over as the margin of the square root, which is the more cautious.
inline double guard_margin(const ReweighedRate& fpr, double confidence) {
  return std::sqrt(fpr.limit(score_of(confidence))) - std::sqrt(fpr.rate());
}

/// The lowest threshold whose true FPR is within `target`.
inline GuardedThreshold guard_of(const RocCurve& curve, const ReweighedRate& fpr, double target, double confidence) {
  if (target == 0)
    return {.refusal = Warning("no amount of data can show an FPR of 0", cure("pass a target above it"))};
  if (!fpr.has_limits())
    return {.refusal = Warning("one identity has a part in every impostor pair", cure("add identities"))};
  // With no error among n independent pairs, the upper limit is this many over n.
  const double unseen = -std::log((1 - confidence) / 2);
  const double margin = guard_margin(fpr, confidence);
  const double lowest_shown = std::max(squared(margin), unseen * fpr.least_room());
  if (target < lowest_shown)
    return {.refusal = Warning("the impostor pairs are worth ", std::llround(unseen / lowest_shown),
                               " independent ones, and an FPR of ", target, " needs ",
                               std::llround(std::ceil(unseen / -std::log1p(-target))), cure("add identities"),
                               cure("raise the target"))};
  const OperatingPoint point = curve.at_fpr(std::min(squared(std::sqrt(target) - margin), target));
  if (!point.threshold) return {.refusal = Warning("no genuine pair would be accepted", cure("raise the target"))};
  return {.threshold = point.threshold, .fpr = point.fpr, .tpr = point.tpr};
}

}  // namespace pairrank::detail
