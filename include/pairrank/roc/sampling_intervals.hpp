#pragma once
// How far a curve from a sample of the pairs may lie from that of all the pairs of the same rows. For how far either
// may lie from the truth about new people, see `evaluate`.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include <pairrank/core/detail/beta.hpp>
#include <pairrank/core/detail/bisect.hpp>
#include <pairrank/core/interval.hpp>
#include <pairrank/core/normal.hpp>
#include <pairrank/pairs/row_pair.hpp>
#include <pairrank/roc/costs.hpp>
#include <pairrank/roc/curve.hpp>

namespace pairrank {

namespace detail {

/// Clopper and Pearson's limits for `rate` of `size` trials, where neither count need be whole.
inline Interval clopper_pearson(double rate, double size, double confidence) {
  const double tail = (1 - confidence) / 2;
  const double hits = rate * size;
  const double misses = (1 - rate) * size;
  return {hits > 0 ? beta_quantile(tail, hits, misses + 1) : 0,
          misses > 0 ? beta_quantile(1 - tail, hits + 1, misses) : 1};
}

/// The limits of a `rate` that has two independent errors, from its limits under each (Newcombe).
inline Interval add_in_squares(double rate, Interval first, Interval second) {
  return {std::max(rate - std::hypot(rate - first.low, rate - second.low), 0.0),
          std::min(rate + std::hypot(first.high - rate, second.high - rate), 1.0)};
}

/// The most false accepts whose share is at most `fpr`.
inline std::int64_t allowed_accepts(const RocCurve& curve, double fpr) {
  const std::int64_t pairs = curve.impostor_pairs();
  return last_where(pairs, [&](std::int64_t count) { return double(count) / double(pairs) <= fpr; });
}

/// The score of the first impostor that `fpr` does not allow, if the counts reach that far. They go some way past
/// `max_fpr()`, and their last entry holds all the impostors that were not counted. With none to refuse it is NaN.
inline std::optional<double> first_refused(const RocCurve& curve, double fpr) {
  const Tally& impostors = data_of(curve).impostor;
  const Index allowed = impostors.entries_within(fpr);
  if (allowed == impostors.size()) return std::numeric_limits<double>::quiet_NaN();
  const bool is_known =
      fpr <= curve.max_fpr() || impostors.score(allowed) > -HUGE_VAL || curve.at_fpr(curve.max_fpr()).tpr == 1;
  return is_known ? std::optional(impostors.score(allowed)) : std::nullopt;
}

// What a sample of the pairs says about all the pairs of the same rows.
//
// Of the A impostors that the exact curve accepts at a target FPR, and the first that it refuses, a binomial number
// fall in the sample. If x of them do, the exact threshold lies between the sample's x-th highest score and its next.
// So the limits of x, mapped through the sample's curve, are limits of the exact TPR.

/// The least count that a binomial variable stays at or under with at least this `probability`.
inline std::int64_t binomial_quantile(double probability, std::int64_t trials, double chance) {
  return first_where(std::int64_t(0), trials, [&](std::int64_t count) {
    return 1 - beta_cdf(chance, double(count + 1), double(trials - count)) >= probability;
  });
}

/// The sample's FPRs between which the exact threshold for `fpr` lies. A low limit under 0 means that it may lie
/// above every impostor of the sample.
inline Interval sampled_fprs(double fpr, std::int64_t scored, double share, double confidence) {
  if (share == 1 || fpr == 1) return {fpr, fpr};
  const auto highest = std::int64_t(fpr * double(scored) / share) + 1;
  const double tail = (1 - confidence) / 2;
  const std::int64_t fewest = binomial_quantile(tail, highest, share);
  const std::int64_t most = binomial_quantile(1 - tail, highest, share);
  return {double(fewest - 1) / double(scored), std::min(double(most) / double(scored), 1.0)};
}

inline constexpr double kHighestConfidence = 0.999999;

inline void check_confidence(std::string_view function, double confidence) {
  check_level(function, "confidence", confidence);
  if (confidence < 0.5 || confidence > kHighestConfidence)
    reject(function, option("confidence"), " is ", confidence, cure("pass from 0.5 to 0.999999, such as 0.95"));
}

/// How far a curve must be counted to give the limits of every FPR up to `max_fpr`, at any confidence.
inline double fpr_to_count(double max_fpr, std::int64_t scored, const std::optional<PairSampling>& sampling) {
  if (!sampling) return max_fpr;
  return std::max(max_fpr, sampled_fprs(max_fpr, scored, sampling->impostor_share, kHighestConfidence).high);
}

/// Limits of a rate over all the pairs, from the `scored` ones, which are that `share` of them.
inline Interval sampled_rate_limits(double rate, std::int64_t scored, double share, double confidence) {
  // As the sample nears the whole, it is worth ever more pairs.
  return share == 1 ? Interval{rate, rate} : clopper_pearson(rate, double(scored) / (1 - share), confidence);
}

/// Limits of the exact FPR where a curve has `fpr`. In a sampled body, only the share beyond the exact counts is in
/// doubt.
inline Interval exact_fpr_limits(const RocCurve& curve, double fpr, double confidence) {
  const std::optional<SampledBody>& body = curve.sampled_body();
  if (!body) {
    const double share = curve.sampling().value_or(PairSampling{}).impostor_share;
    return sampled_rate_limits(fpr, curve.impostor_pairs(), share, confidence);
  }
  if (fpr < body->exact_fpr) return {fpr, fpr};
  const Interval beyond = clopper_pearson(fpr - body->exact_fpr, body->effective_pairs, confidence);
  return {body->exact_fpr + beyond.low, std::min(body->exact_fpr + beyond.high, 1.0)};
}

/// The mean over a curve's impostors of some function of their scores, and its error from the sampled body.
class BodyMean {
 public:
  explicit BodyMean(const SampledBody& body) : body_(body) {}

  /// The function is `value` for the impostors between two FPRs.
  void add(double from, double to, double value) {
    const double share = std::max(to - std::max(from, body_.exact_fpr), 0.0);
    sum_ += share * value;
    squares_ += share * value * value;
  }

  [[nodiscard]] Interval limits(double estimate, double confidence) const {
    const double error = std::sqrt(std::max(squares_ - sum_ * sum_, 0.0) / body_.effective_pairs);
    const double reach = normal_quantile((1 + confidence) / 2) * error;
    return {std::max(estimate - reach, 0.0), std::min(estimate + reach, 1.0)};
  }

 private:
  SampledBody body_;
  double sum_ = 0;
  double squares_ = 0;
};

}  // namespace detail

/// Where the TPR that all the pairs have at `fpr` lies. It is one point if the curve is exact.
/// @throws std::invalid_argument as `RocCurve::at_fpr` does, or for a confidence outside 0.5 to 0.999999.
[[nodiscard]] inline Interval tpr_sampling_interval(const RocCurve& curve, double fpr, double confidence = 0.95) {
  detail::check_confidence("tpr_sampling_interval", confidence);
  const double tpr = curve.at_fpr(fpr).tpr;
  const PairSampling shares = curve.sampling().value_or(PairSampling{});
  const Interval fprs = curve.sampled_body()
                            ? detail::exact_fpr_limits(curve, fpr, confidence)
                            : detail::sampled_fprs(fpr, curve.impostor_pairs(), shares.impostor_share, confidence);
  // The counts end early only when they have passed every genuine score.
  const detail::Tally& genuine = data_of(curve).genuine;
  const auto tpr_at = [&](double at) {
    if (at < 0) return 0.0;
    const std::optional<double> refused = detail::first_refused(curve, at);
    return refused && !std::isnan(*refused) ? genuine.weight_above(*refused) / genuine.total() : 1;
  };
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
  const bool is_exact = curve.sampled_body() && !point.is_estimate;
  return {is_exact ? Interval{point.fpr, point.fpr} : detail::exact_fpr_limits(curve, point.fpr, confidence),
          detail::sampled_rate_limits(point.tpr, curve.genuine_pairs(), shares.genuine_share, confidence)};
}

/// Where the cost that all the pairs have at the threshold of `cost` lies, for a curve with a `sampled_body`.
[[nodiscard]] inline Interval cost_sampling_interval(const RocCurve& curve, const DetectionCost& cost,
                                                     const DetectionCostOptions& options, double confidence = 0.95) {
  if (!cost.point.is_estimate) return {cost.value, cost.value};
  const Interval fprs = sampling_intervals_at(curve, cost.point.threshold.value_or(HUGE_VAL), confidence).fpr;
  const auto cost_at = [&](double fpr) { return detection_cost({.fpr = fpr, .fnr = cost.point.fnr}, options); };
  return {cost_at(fprs.low), cost_at(fprs.high)};
}

/// Where the figures of an exact count lie.
struct SummaryIntervals {
  Interval auc{};
  Interval eer{};
  Interval min_cllr{};
};

/// For a whole curve with a `sampled_body`. None for any other.
/// @throws std::invalid_argument for a confidence outside 0.5 to 0.999999.
[[nodiscard]] inline std::optional<SummaryIntervals> summary_sampling_intervals(const RocCurve& curve,
                                                                                double confidence = 0.95) {
  detail::check_confidence("summary_sampling_intervals", confidence);
  if (!curve.sampled_body() || curve.max_fpr() < 1) return std::nullopt;
  const detail::CurveData& data = data_of(curve);
  const double impostors = data.impostor.total();
  detail::BodyMean beaten(*curve.sampled_body());
  detail::for_each_segment(data, [&](const detail::Vertex& before, const detail::Vertex& after) {
    const double fnr = 1 - (before.genuine + after.genuine) / 2 / data.genuine.total();
    beaten.add(before.impostor / impostors, after.impostor / impostors, fnr);
    return true;
  });
  detail::BodyMean bits(*curve.sampled_body());
  double fpr = 0;
  for (const auto [genuine, impostor] : detail::hull_sides(data)) {
    if (impostor > 0) bits.add(fpr, fpr + impostor, std::log2(1 + genuine / impostor) / 2);
    fpr += impostor;
  }
  // Where the exact FPR is higher by some gap, the rates cross where this curve's FPR is that much under its FNR.
  const double eer = curve.eer().value_or(0);
  const Interval fprs = detail::exact_fpr_limits(curve, eer, confidence);
  const auto eer_with = [&](double gap) { return detail::fpr_where_rates_cross(data, -gap) + gap; };
  return SummaryIntervals{beaten.limits(curve.auc(), confidence),
                          {std::min(eer_with(fprs.low - eer), eer), std::max(eer_with(fprs.high - eer), eer)},
                          bits.limits(min_cllr(curve), confidence)};
}

}  // namespace pairrank
