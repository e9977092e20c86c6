#pragma once
// Limits for the figures that choose their own threshold, from the margins of the two rates at that threshold.

#include <pairrank/core/interval.hpp>
#include <pairrank/roc/costs.hpp>
#include <pairrank/roc/curve.hpp>
#include <pairrank/roc/detail/infer/jackknife.hpp>
#include <pairrank/roc/detail/infer/target_limits.hpp>

namespace pairrank::detail {

/// Each margin moves the whole curve, and with it the crossing. The two moves are added in squares.
inline Interval eer_limits(const RocCurve& curve, const RateMargins& margins) {
  const CurveData& data = data_of(curve);
  const auto if_fnr_moves = [&](double margin) { return fpr_where_rates_cross(data, margin); };
  const auto if_fpr_moves = [&](double margin) { return fpr_where_rates_cross(data, -margin) + margin; };
  return add_in_squares(fpr_where_rates_cross(data, 0), {if_fnr_moves(margins.fnr.low), if_fnr_moves(margins.fnr.high)},
                        {if_fpr_moves(margins.fpr.low), if_fpr_moves(margins.fpr.high)});
}

/// The cost is flat at its least, so the error of the threshold itself matters little.
inline Interval min_dcf_limits(double value, const DetectionCostOptions& costs, const RateMargins& margins) {
  const double per_fnr = detection_cost({.fpr = 0, .fnr = 1}, costs);
  const double per_fpr = detection_cost({.fpr = 1, .fnr = 0}, costs);
  return add_in_squares(value, {value + per_fnr * margins.fnr.low, value + per_fnr * margins.fnr.high},
                        {value + per_fpr * margins.fpr.low, value + per_fpr * margins.fpr.high});
}

}  // namespace pairrank::detail
