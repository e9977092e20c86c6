#pragma once
// The speaker-recognition measures of a curve: the least and the actual detection cost, and the cost of log-likelihood
// ratios.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <string_view>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/sum.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/roc/curve.hpp>

namespace pairrank {

struct DetectionCostOptions {
  double target_prior = 0.01;  ///< The share of genuine trials in use.
  double miss_cost = 1;
  double false_accept_cost = 1;
};

struct DetectionCost {
  double value = 0;        ///< Over the cost of the better of accepting all and rejecting all, so minDCF is at most 1.
  OperatingPoint point{};  ///< For minDCF, the highest threshold that has this cost.
};

namespace detail {

/// What an FNR of 1 and an FPR of 1 each cost.
struct ErrorCosts {
  double miss;
  double false_accept;
};

inline ErrorCosts error_costs(std::string_view function, const DetectionCostOptions& options) {
  check_level(function, "target_prior", options.target_prior);
  const double miss = options.miss_cost * options.target_prior;
  const double false_accept = options.false_accept_cost * (1 - options.target_prior);
  if (miss <= 0 || false_accept <= 0 || !std::isfinite(miss + false_accept))
    reject(function, option("miss_cost"), " is ", options.miss_cost, " and ", option("false_accept_cost"), " is ",
           options.false_accept_cost, cure("pass finite costs above 0"));
  return {miss, false_accept};
}

/// The shares of the two classes along one side of a curve's convex hull. Their ratio is a likelihood ratio.
struct HullSide {
  double genuine;
  double impostor;
};

/// From the origin on, by pooling adjacent violators.
inline std::vector<HullSide> hull_sides(const CurveData& data) {
  std::vector<HullSide> hull;
  for_each_segment(data, [&](const Vertex& before, const Vertex& after) {
    HullSide side{(after.genuine - before.genuine) / data.genuine.total(),
                  (after.impostor - before.impostor) / data.impostor.total()};
    for (; !hull.empty() && side.genuine * hull.back().impostor >= hull.back().genuine * side.impostor; hull.pop_back())
      side = {side.genuine + hull.back().genuine, side.impostor + hull.back().impostor};
    hull.push_back(side);
    return true;
  });
  return hull;
}

}  // namespace detail

/// The natural-log likelihood ratio from which accepting a trial costs less, on average, than rejecting it.
[[nodiscard]] inline double bayes_threshold(const DetectionCostOptions& options = {}) {
  const detail::ErrorCosts costs = detail::error_costs("bayes_threshold", options);
  return std::log(costs.false_accept / costs.miss);
}

/// The cost of the errors at one operating point, normalised as `min_dcf` is. It may exceed 1.
[[nodiscard]] inline double detection_cost(const OperatingPoint& point, const DetectionCostOptions& options = {}) {
  const detail::ErrorCosts costs = detail::error_costs("detection_cost", options);
  return (costs.miss * point.fnr + costs.false_accept * point.fpr) / std::min(costs.miss, costs.false_accept);
}

/// The actual DCF: the cost at `bayes_threshold`, reading each score as a natural-log likelihood ratio. Its excess over
/// `min_dcf` is what poor calibration loses. A curve from `pair_roc` must have been counted at that threshold.
[[nodiscard]] inline DetectionCost actual_dcf(const RocCurve& curve, const DetectionCostOptions& options = {}) {
  const OperatingPoint point = curve.at_threshold(bayes_threshold(options));
  return {detection_cost(point, options), point};
}

/// minDCF: the least of miss_cost * prior * FNR + false_accept_cost * (1 - prior) * FPR over thresholds, normalised.
/// A tie is never cut. O(n).
/// @throws std::invalid_argument for a cost that is not positive, or if the least may lie beyond `curve.max_fpr()`.
[[nodiscard]] inline DetectionCost min_dcf(const RocCurve& curve, const DetectionCostOptions& options = {}) {
  const detail::ErrorCosts costs = detail::error_costs("min_dcf", options);
  const double miss = costs.miss;
  const double false_accept = costs.false_accept;
  const detail::CurveData& data = data_of(curve);
  const double genuine = data.genuine.total();
  double least = miss;
  std::optional<double> threshold;
  detail::for_each_segment(data, [&](const detail::Vertex& before, const detail::Vertex& after) {
    const double fpr = after.impostor / data.impostor.total();
    if (fpr > curve.max_fpr()) return false;
    const double cost = miss * ((genuine - after.genuine) / genuine) + false_accept * fpr;
    if (after.genuine > before.genuine && cost < least) {
      least = cost;
      threshold = after.score;
    }
    return true;
  });
  if (least > false_accept * curve.max_fpr())
    reject("min_dcf", "this needs the curve up to an FPR of ", std::min(1.0, least / false_accept),
           ", but it was counted up to ", curve.max_fpr(), cure("raise ", option("max_fpr")));
  return {least / std::min(miss, false_accept),
          threshold ? curve.at_threshold(*threshold) : OperatingPoint{.false_rejects = genuine}};
}

/// Cllr in bits, reading `weight` * score + `offset` as a natural-log likelihood ratio: 0 is perfect, and ratios of 0
/// give 1. O(n).
/// @throws std::invalid_argument for a curve from `pair_roc`, which does not keep the impostor scores.
[[nodiscard]] inline double cllr(const RocCurve& curve, double weight = 1, double offset = 0) {
  const detail::CurveData& data = data_of(curve);
  if (data.binned)
    reject("cllr", "this curve has counts of the impostor scores and not their values", cure("use roc_curve"));
  const auto mean_loss = [&](const detail::Tally& scores, double sign) {
    detail::CompensatedSum sum;
    for (Index i = 0; i < scores.size(); ++i) {
      const double wrong = sign * (weight * scores.score(i) + offset);
      if (wrong == HUGE_VAL) return HUGE_VAL;
      const double share = scores.weight(i) / scores.total();
      sum += share * (std::max(wrong, 0.0) + std::log1p(std::exp(-std::abs(wrong))));
    }
    return sum.value();
  };
  return (mean_loss(data.genuine, -1) + mean_loss(data.impostor, 1)) / (2 * std::numbers::ln2);
}

/// The Cllr after the best increasing recalibration of the scores, so it depends on their order alone. O(n).
/// @throws std::invalid_argument if `curve.max_fpr()` is under 1.
[[nodiscard]] inline double min_cllr(const RocCurve& curve) {
  if (curve.max_fpr() < 1)
    reject("min_cllr", "this needs the whole curve, but it was counted up to an FPR of ", curve.max_fpr(),
           cure("set ", option("max_fpr"), " to 1"));
  detail::CompensatedSum sum;
  for (const auto [genuine, impostor] : detail::hull_sides(data_of(curve)))
    if (genuine > 0 && impostor > 0)
      sum += genuine * std::log1p(impostor / genuine) + impostor * std::log1p(genuine / impostor);
  return sum.value() / (2 * std::numbers::ln2);
}

}  // namespace pairrank
