#pragma once
// Limits for the figures that choose their own threshold, from the margins of the two rates at that threshold.

#include <optional>

#include <pairrank/core/interval.hpp>
#include <pairrank/roc/costs.hpp>
#include <pairrank/roc/curve.hpp>
#include <pairrank/roc/detail/infer/jackknife.hpp>
#include <pairrank/roc/detail/infer/target_limits.hpp>

namespace pairrank::detail {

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
