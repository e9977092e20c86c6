#pragma once
// How far the error rates of groups lie apart, at one shared threshold.

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/ranges.hpp>
#include <pairrank/core/types.hpp>

namespace pairrank {

/// The spread of one rate over the groups. All are absent with fewer than two groups that have the rate.
struct RateSpread {
  std::optional<double> gap{};    ///< The largest less the least.
  std::optional<double> ratio{};  ///< The largest over the least; none if that is 0.
  std::optional<double> gini{};   ///< From 0 (equal) to 1 (one group has all the errors); none if all are 0.
};

/// With w the weight of the FPR and 1 - w that of the FNR. Each summary is absent when one of its parts is.
struct Disparity {
  RateSpread fpr{};
  RateSpread fnr{};
  std::optional<double> fdr{};            ///< Fairness discrepancy rate: 1 less the weighted gaps. 1 is even.
  std::optional<double> garbe{};          ///< The weighted Gini coefficients. 0 is even.
  std::optional<double> inequity_rate{};  ///< The weighted geometric mean of the ratios. 1 is even.
};

struct DisparityOptions {
  double fpr_weight = 0.5;
};

namespace detail {

inline RateSpread spread_of(std::vector<double> rates) {
  if (rates.size() < 2) return {};
  std::sort(rates.begin(), rates.end());
  const Index count = std::ssize(rates);
  double sum = rates.front();
  double differences = 0;  // over unordered pairs
  for (Index k = 1; k < count; ++k) {
    sum += rates[k];
    differences += double(k * (count - k)) * (rates[k] - rates[k - 1]);
  }
  RateSpread spread{.gap = rates.back() - rates.front()};
  if (rates.front() > 0) spread.ratio = rates.back() / rates.front();
  if (sum > 0) spread.gini = differences / (double(count - 1) * sum);
  return spread;
}

}  // namespace detail

/// Summaries of the groups' FPRs and FNRs. Leave out a rate that is undefined: the two lengths may differ.
/// @throws std::invalid_argument for a rate or a weight outside [0, 1].
template <NumberRange F, NumberRange N>
[[nodiscard]] Disparity disparity(const F& fprs, const N& fnrs, const DisparityOptions& options = {}) {
  detail::check_rate("disparity", "fpr_weight", options.fpr_weight);
  for (const auto rate : fprs) detail::check_rate("disparity", "fprs", double(rate));
  for (const auto rate : fnrs) detail::check_rate("disparity", "fnrs", double(rate));
  const RateSpread fpr = detail::spread_of({std::begin(fprs), std::end(fprs)});
  const RateSpread fnr = detail::spread_of({std::begin(fnrs), std::end(fnrs)});
  const double w = options.fpr_weight;
  Disparity result{fpr, fnr};
  if (fpr.gap && fnr.gap) result.fdr = 1 - (w * *fpr.gap + (1 - w) * *fnr.gap);
  if (fpr.gini && fnr.gini) result.garbe = w * *fpr.gini + (1 - w) * *fnr.gini;
  if (fpr.ratio && fnr.ratio) result.inequity_rate = std::pow(*fpr.ratio, w) * std::pow(*fnr.ratio, 1 - w);
  return result;
}

}  // namespace pairrank
