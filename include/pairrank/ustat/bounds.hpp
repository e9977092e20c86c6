#pragma once
// Deviation bounds that hold for every distribution and sample size, with probability at least `confidence`.
// They are much wider than `UStatistic::interval`, which is asymptotic.

#include <cmath>
#include <cstdint>
#include <numbers>
#include <string_view>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>

namespace pairrank {
namespace detail {

/// Hoeffding's inequality for means of `terms` independent values in [0, 1], with a union over `kernels` of them.
inline double hoeffding_bound(std::string_view function, Index terms, std::int64_t kernels, double confidence) {
  check_at_least(function, "kernels", kernels, 1);
  check_level(function, "confidence", confidence);
  return std::sqrt(std::log(2 * double(kernels) / (1 - confidence)) / (2 * double(terms)));
}

}  // namespace detail

/// Bounds |U_n - E h| for all of `kernels` one-sample kernels of degree 2, fixed in advance, with values in [0, 1].
[[nodiscard]] inline double complete_deviation_bound(Index rows, std::int64_t kernels, double confidence = 0.95) {
  detail::check_at_least("complete_deviation_bound", "rows", rows, 2);
  return detail::hoeffding_bound("complete_deviation_bound", rows / 2, kernels, confidence);
}

/// Bounds |U_B - U_n|, B being `tuples`, for all of `kernels` kernels of any degrees with values in [0, 1].
[[nodiscard]] inline double incomplete_deviation_bound(std::int64_t tuples, std::int64_t kernels,
                                                       double confidence = 0.95) {
  detail::check_at_least("incomplete_deviation_bound", "tuples", tuples, 1);
  return detail::hoeffding_bound("incomplete_deviation_bound", tuples, kernels, confidence);
}

/// Bounds |U_n - E h| over the indicators of a class of sets of pairs with that VC dimension (thesis Corollary 4.5).
[[nodiscard]] inline double complete_vc_bound(Index rows, int vc_dimension, double confidence = 0.95) {
  detail::check_at_least("complete_vc_bound", "rows", rows, 2);
  detail::check_at_least("complete_vc_bound", "vc_dimension", vc_dimension, 0);
  detail::check_level("complete_vc_bound", "confidence", confidence);
  const auto n = double(rows);
  return std::sqrt(-std::log1p(-confidence) / (n - 1)) +
         4 * std::sqrt((std::numbers::ln2 + vc_dimension * std::log1p(n)) / (n - 1));
}

/// Bounds |U_B - U_n| over such a class, B being `tuples` (thesis Theorem 4.12).
[[nodiscard]] inline double incomplete_vc_bound(Index rows, std::int64_t tuples, int vc_dimension,
                                                double confidence = 0.95) {
  detail::check_at_least("incomplete_vc_bound", "rows", rows, 2);
  detail::check_at_least("incomplete_vc_bound", "tuples", tuples, 1);
  detail::check_at_least("incomplete_vc_bound", "vc_dimension", vc_dimension, 0);
  detail::check_level("incomplete_vc_bound", "confidence", confidence);
  const double pairs = double(rows) * double(rows - 1) / 2;
  return std::sqrt(2 * (vc_dimension * std::log1p(pairs) + std::log(2 / (1 - confidence))) / double(tuples));
}

/// Bounds the error of the mean over the pairs of one kind, genuine or impostor, for all of `kernels` similarities
/// with values in [0, 1]. `share` is the observed share of all pairs that are of that kind.
[[nodiscard]] inline double risk_deviation_bound(Index rows, double share, std::int64_t kernels,
                                                 double confidence = 0.95) {
  detail::check_at_least("risk_deviation_bound", "rows", rows, 2);
  detail::check_rate("risk_deviation_bound", "share", share);
  return detail::hoeffding_bound("risk_deviation_bound", rows / 2, kernels, confidence) / share;
}

/// The tolerance in the proof of the thesis's Theorem 5.5, where a pair is genuine with a probability from `kappa` to
/// 1 - `kappa`. `risk_deviation_bound` is sharper.
[[nodiscard]] inline double pointwise_roc_bound(Index rows, double kappa, std::int64_t kernels,
                                                double confidence = 0.95) {
  detail::check_at_least("pointwise_roc_bound", "rows", rows, 2);
  detail::check_at_least("pointwise_roc_bound", "kernels", kernels, 1);
  detail::check_level("pointwise_roc_bound", "confidence", confidence);
  if (std::isnan(kappa) || kappa <= 0 || kappa > 0.5)
    reject("pointwise_roc_bound", option("kappa"), " is ", kappa, cure("pass a value above 0 and at most 0.5"));
  return 2 / kappa * (1 + 1 / kappa) *
         std::sqrt(std::log(2 * (double(kernels) + 1) / (1 - confidence)) / double(rows - 1));
}

}  // namespace pairrank
