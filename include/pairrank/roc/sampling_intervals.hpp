#pragma once
// How far a curve from a sample of the pairs may lie from that of all the pairs of the same rows. For how far either
// may lie from the truth about new people, see `evaluate`.

#include <algorithm>

#include <pairrank/core/interval.hpp>
#include <pairrank/pairs/pair_sampling.hpp>
#include <pairrank/roc/curve.hpp>
#include <pairrank/roc/detail/infer/counted_tpr.hpp>
#include <pairrank/roc/detail/infer/jackknife.hpp>
#include <pairrank/roc/detail/infer/sampling_limits.hpp>

namespace pairrank {

/// Where the TPR that all the pairs have at `fpr` lies. It is one point if the curve is exact.
/// @throws std::invalid_argument as `RocCurve::at_fpr` does, or for a confidence outside 0.5 to 0.999999.
[[nodiscard]] inline Interval tpr_sampling_interval(const RocCurve& curve, double fpr, double confidence = 0.95) {
  detail::check_confidence("tpr_sampling_interval", confidence);
  const double tpr = curve.at_fpr(fpr).tpr;
  const PairSampling shares = curve.sampling().value_or(PairSampling{});
  const Interval fprs = detail::sampled_fprs(fpr, curve.impostor_pairs(), shares.impostor_share, confidence);
  // The counts end early only when they have passed every genuine score.
  const auto tpr_at = [&](double at) { return at < 0 ? 0 : detail::counted_tpr(curve, at).value_or(1); };
  const Interval from_impostors{std::min(tpr, tpr_at(fprs.low)), std::max(tpr, tpr_at(fprs.high))};
  if (shares.genuine_share == 1) return from_impostors;
  return detail::add_in_squares(
      tpr, from_impostors, detail::sampled_rate_limits(tpr, curve.genuine_pairs(), shares.genuine_share, confidence));
}

struct SamplingIntervals {
  Interval fpr{};
  Interval tpr{};
};

/// Where the rates that all the pairs have at `threshold` lie.
/// @throws std::invalid_argument as `RocCurve::at_threshold` does, or for a confidence outside 0.5 to 0.999999.
[[nodiscard]] inline SamplingIntervals sampling_intervals_at(const RocCurve& curve, double threshold,
                                                             double confidence = 0.95) {
  detail::check_confidence("sampling_intervals_at", confidence);
  const OperatingPoint point = curve.at_threshold(threshold);
  const PairSampling shares = curve.sampling().value_or(PairSampling{});
  return {detail::sampled_rate_limits(point.fpr, curve.impostor_pairs(), shares.impostor_share, confidence),
          detail::sampled_rate_limits(point.tpr, curve.genuine_pairs(), shares.genuine_share, confidence)};
}

}  // namespace pairrank
