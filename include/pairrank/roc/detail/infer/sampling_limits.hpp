#pragma once
// What a sample of the pairs says about all the pairs of the same rows.
//
// Of the A impostors that the exact curve accepts at a target FPR, and the first that it refuses, a binomial number
// fall in the sample. If x of them do, the exact threshold lies between the sample's x-th highest score and its next.
// So the limits of x, mapped through the sample's curve, are limits of the exact TPR.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/beta.hpp>
#include <pairrank/core/detail/bisect.hpp>
#include <pairrank/core/interval.hpp>
#include <pairrank/pairs/pair_sampling.hpp>
#include <pairrank/roc/detail/infer/jackknife.hpp>

namespace pairrank::detail {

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

}  // namespace pairrank::detail
