#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/interval.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/roc/error_rate.hpp>
#include <pairrank/roc/evaluation.hpp>

namespace pairrank {

struct ComparedPoint {
  double target_fpr = 0;
  IntervalEstimate tpr_difference{};  ///< Each matcher at its own threshold for that FPR.
};

/// The first matcher's figures less the second's. An interval above 0 favours the first.
struct MatcherComparison {
  std::vector<ComparedPoint> points{};  ///< One for each target FPR.
  IntervalEstimate auc_difference{};    ///< Empty unless both have an AUC.
};

namespace detail {

inline double correlation_of(const Influence& first, const Influence& second) {
  const auto dot = [](const Influence& a, const Influence& b) {
    return std::inner_product(a.by_identity.begin(), a.by_identity.end(), b.by_identity.begin(), 0.0);
  };
  const double scale = std::sqrt(dot(first, first) * dot(second, second));
  return scale > 0 ? dot(first, second) / scale : 0;
}

/// Zou and Donner's limits for a difference, from those of its two terms.
inline IntervalEstimate paired_difference(double a, const Influence& first, double b, const Influence& second) {
  if (!first.limits || !second.limits) return {a - b};
  const auto combined = [r = correlation_of(first, second)](double x, double y) {
    return std::sqrt(std::max(x * x + y * y - 2 * r * x * y, 0.0));
  };
  return {a - b, Interval{std::max(-1.0, a - b - combined(a - first.limits->low, second.limits->high - b)),
                          std::min(1.0, a - b + combined(first.limits->high - a, b - second.limits->low))}};
}

}  // namespace detail

/// Compares two matchers that were evaluated on the same rows. Identities that are hard for one are mostly hard for the
/// other, so this sees differences that the overlap of their two intervals hides. O(identities) for each point.
/// @throws std::invalid_argument if their rows, identities, target FPRs or confidence differ.
[[nodiscard]] inline MatcherComparison compare_matchers(const Evaluation& first, const Evaluation& second) {
  if (first.pairing.rows_digest != second.pairing.rows_digest || first.identities != second.identities)
    detail::reject("compare_matchers", "the two evaluations have different rows or identities; give both the same ",
                   "labels, `max_rows_per_identity` and `seed`");
  const Index targets = std::ssize(first.pairing.targets);
  const auto differ = [&] {
    detail::reject("compare_matchers", "the two evaluations have different `fprs` or `confidence`; give both the same");
  };
  if (first.confidence != second.confidence || targets != std::ssize(second.pairing.targets)) differ();
  MatcherComparison comparison;
  for (Index k = 0; k < targets; ++k) {
    const EvaluatedPoint& a = first.points.at(k);
    const EvaluatedPoint& b = second.points.at(k);
    if (a.target_fpr != b.target_fpr) differ();
    comparison.points.push_back({a.target_fpr.value(), detail::paired_difference(a.tpr, first.pairing.targets[k], b.tpr,
                                                                                 second.pairing.targets[k])});
  }
  if (first.auc.value && second.auc.value)
    comparison.auc_difference =
        detail::paired_difference(*first.auc.value, first.pairing.auc, *second.auc.value, second.pairing.auc);
  return comparison;
}

}  // namespace pairrank
