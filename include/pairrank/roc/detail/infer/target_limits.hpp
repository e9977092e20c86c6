#pragma once
// At a target FPR the threshold is itself an estimate. The limits of its FPR are mapped through the curve (Woodruff),
// and added in squares to the limits of the TPR at a fixed threshold (Newcombe).

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>

#include <pairrank/core/detail/bisect.hpp>
#include <pairrank/core/interval.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/roc/costs.hpp>
#include <pairrank/roc/curve.hpp>
#include <pairrank/roc/detail/count/error_counts.hpp>
#include <pairrank/roc/detail/infer/jackknife.hpp>
#include <pairrank/roc/evaluation.hpp>
#include <pairrank/roc/guarded_threshold.hpp>
#include <pairrank/roc/sampling_intervals.hpp>

namespace pairrank::detail {

/// Fogliato, Patil and Perona's variance of an FPR. The jackknife's counts the noise of each pair of identities twice,
/// so once is taken off. Where that noise is unknown, the least that it could be is taken off, which errs on the wide
/// side.
inline double fpr_variance(const Jackknife& fpr, const AcceptCounts& accepts, Coverage coverage) {
  if (!fpr.has_limits()) return 0;
  const double rate = fpr.rate();
  const double errors = rate * fpr.pairs();
  const double between_pairs =
      coverage == Coverage::all_pairs
          ? double(accepts.squares) - 2 * rate * double(accepts.sized) + squared(errors) / fpr.kish_size()
          : errors * (1 - rate);
  const double of_errors = std::max(between_pairs, fpr.squared_excess() - between_pairs);
  const bool is_only_rounding = of_errors <= 1e-12 * double(accepts.squares);
  return is_only_rounding ? 0 : of_errors / squared(fpr.pairs());
}

/// How far below and above its value the true FNR and FPR of one threshold may lie. The low ends are negative.
struct RateMargins {
  Interval fnr;
  Interval fpr;
  double lowest_fnr_share;  ///< The low limit of the FNR, over its value.
};

class TargetLimits {
 public:
  /// `fnr` is measured at the point's threshold. `fpr` is measured where about the share `target` of the impostors
  /// pass, and has that `variance`.
  TargetLimits(const RocCurve& curve, double target, Jackknife fnr, Jackknife fpr, double variance, double confidence)
      : target_(target),
        confidence_(confidence),
        point_(curve.at_fpr(target)),
        allowed_(allowed_accepts(curve, target)),
        fnr_(std::move(fnr)),
        fpr_(std::move(fpr)) {
    if (!fpr_.has_limits()) return;
    spent_ = double(allowed_) / double(curve.impostor_pairs());
    fpr_size_ = fpr_.size_at(variance);
    fpr_limits_ = clopper_pearson(spent_, fpr_size_, confidence);
    paired_fpr_limits_ = clopper_pearson(spent_, fpr_.size(), confidence);
  }

  /// None where the data give no limits.
  [[nodiscard]] std::optional<RateMargins> margins(double confidence) const {
    if (!has_limits()) return std::nullopt;
    const double fnr = fnr_.rate();
    const Interval fnrs = *fnr_.estimate(confidence).interval;
    const Interval fprs = clopper_pearson(spent_, fpr_size_, confidence);
    return RateMargins{.fnr = {fnrs.low - fnr, fnrs.high - fnr},
                       .fpr = {fprs.low - spent_, fprs.high - spent_},
                       .lowest_fnr_share = fnr > 0 ? fnrs.low / fnr : 0};
  }

  /// The curves given to `tpr_interval` and `influence` must be counted up to this FPR.
  [[nodiscard]] double reach() const { return has_limits() ? std::max(fpr_limits_.high, paired_fpr_limits_.high) : 0; }

  [[nodiscard]] std::optional<Interval> tpr_interval(const RocCurve& curve) const {
    if (!has_limits()) return std::nullopt;
    return widened(*fnr_.estimate(confidence_).interval, tprs_at(curve, fpr_limits_));
  }

  /// For a paired comparison (Zou and Donner), whose limits need not be cautious twice.
  [[nodiscard]] Influence influence(const RocCurve& curve) const {
    if (!has_limits()) return {};
    const Interval tprs = tprs_at(curve, paired_fpr_limits_);
    const double slope = (tprs.high - tprs.low) / (paired_fpr_limits_.high - paired_fpr_limits_.low);
    Influence result{widened(clopper_pearson(fnr_.rate(), fnr_.size(), confidence_), tprs), fnr_.residuals()};
    for (Index i = 0; i < std::ssize(result.by_identity); ++i) result.by_identity[i] += slope * fpr_.residuals()[i];
    return result;
  }

  /// The effective size is taken once, at the target. Taking it anew at each threshold rewards a lucky variance.
  [[nodiscard]] GuardedThreshold guard(const RocCurve& curve) const {
    if (target_ == 0)
      return {.refusal = Warning("no amount of data can show an FPR of 0", cure("pass a target above it"))};
    if (!fpr_.has_limits())
      return {.refusal = Warning("one identity has a part in every impostor pair", cure("add identities"))};
    const double size = fpr_.cautious_size(confidence_);
    const std::int64_t safe = last_where(allowed_, [&](std::int64_t count) {
      return clopper_pearson(double(count) / fpr_.pairs(), size, confidence_).high <= target_;
    });
    if (safe < 0)
      return {.refusal =
                  Warning("the impostor pairs are worth ", std::llround(size), " independent ones, and an FPR of ",
                          target_, " needs ", std::ceil(std::log((1 - confidence_) / 2) / std::log1p(-target_)),
                          cure("add identities"), cure("raise the target"))};
    const OperatingPoint point = curve.at_fpr(double(safe) / fpr_.pairs());
    if (!point.threshold) return {.refusal = Warning("no genuine pair would be accepted", cure("raise the target"))};
    return {.threshold = point.threshold, .fpr = point.fpr, .tpr = point.tpr};
  }

 private:
  [[nodiscard]] bool has_limits() const { return fpr_.has_limits() && fnr_.has_limits(); }

  [[nodiscard]] static Interval tprs_at(const RocCurve& curve, Interval fprs) {
    return {counted_tpr(curve, fprs.low).value(), counted_tpr(curve, fprs.high).value()};
  }

  [[nodiscard]] Interval widened(Interval fnrs, Interval tprs) const {
    const double tpr = point_.tpr;
    const double low = tpr - std::hypot(fnrs.high - point_.fnr, tpr - tprs.low);
    const double high = tpr + std::hypot(point_.fnr - fnrs.low, tprs.high - tpr);
    // Under the resolution of the data the true threshold may lie any distance above the highest impostor.
    return {point_.below_resolution ? 0 : std::max(low, 0.0), std::min(high, 1.0)};
  }

  double target_;
  double confidence_;
  OperatingPoint point_;
  std::int64_t allowed_;
  Jackknife fnr_;
  Jackknife fpr_;
  double spent_ = 0;  ///< The highest FPR within the target that so many pairs can have.
  double fpr_size_ = 0;
  Interval fpr_limits_;
  Interval paired_fpr_limits_;
};

// Limits for the figures that choose their own threshold, from the margins of the two rates at that threshold.

/// Each margin moves the whole curve, and with it the crossing. The two moves are added in squares. The FNR is lowered
/// by a factor, since an identity that is at fault here is at fault at higher thresholds too.
inline std::optional<Interval> eer_limits(const RocCurve& curve, const TargetLimits& at_crossing, double confidence) {
  const std::optional<RateMargins> margins = at_crossing.margins(confidence);
  if (!margins) return std::nullopt;
  const CurveData& data = data_of(curve);
  const Interval if_fnr_moves{fpr_where_rates_cross(data, 0, margins->lowest_fnr_share),
                              fpr_where_rates_cross(data, margins->fnr.high)};
  const auto if_fpr_moves = [&](double margin) { return fpr_where_rates_cross(data, -margin) + margin; };
  return add_in_squares(fpr_where_rates_cross(data, 0), if_fnr_moves,
                        {if_fpr_moves(margins->fpr.low), if_fpr_moves(margins->fpr.high)});
}

/// The threshold was chosen where the errors happened to be few, so the rates' limits are taken with half the risk.
inline std::optional<Interval> min_dcf_limits(double value, const DetectionCostOptions& costs,
                                              const TargetLimits& at_least, double confidence) {
  const std::optional<RateMargins> margins = at_least.margins((1 + confidence) / 2);
  if (!margins) return std::nullopt;
  const double per_fnr = detection_cost({.fpr = 0, .fnr = 1}, costs);
  const double per_fpr = detection_cost({.fpr = 1, .fnr = 0}, costs);
  return add_in_squares(value, {value + per_fnr * margins->fnr.low, value + per_fnr * margins->fnr.high},
                        {value + per_fpr * margins->fpr.low, value + per_fpr * margins->fpr.high});
}

}  // namespace pairrank::detail
