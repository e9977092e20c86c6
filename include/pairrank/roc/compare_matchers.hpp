#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <numeric>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/roc/detail/infer/jackknife.hpp>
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

/// Of two vectors that are centred already. Equal ones have 1, even if they are zero.
inline double correlation_of(const std::vector<double>& first, const std::vector<double>& second) {
  if (first == second) return 1;
  const auto dot = [](const std::vector<double>& a, const std::vector<double>& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  const double scale = std::sqrt(dot(first, first) * dot(second, second));
  return scale > 0 ? std::clamp(dot(first, second) / scale, -1.0, 1.0) : 0;
}

/// For each value, how many are below it less how many are above it.
inline std::vector<double> centred_ranks(std::vector<double> values) {
  std::vector<double> sorted = values;
  sort_ascending(sorted);
  for (double& value : values) {
    const auto [first, last] = std::ranges::equal_range(sorted, value);
    value = double((first - sorted.begin()) - (sorted.end() - last));
  }
  return values;
}

/// Limits for the difference between two matchers on the same people. They shrink to nothing as the matchers agree.
class PairedLimits {
 public:
  /// The two must be of the same pairs, at the same confidence.
  PairedLimits(const Pairing& first, const Pairing& second, double confidence)
      : confidence_(confidence),
        agreement_(correlation_of(centred_ranks(first.hardest_scores), centred_ranks(second.hardest_scores))),
        same_scores_(first.hardest_scores == second.hardest_scores) {}

  [[nodiscard]] IntervalEstimate auc_difference(double a, const Influence& first, double b,
                                                const Influence& second) const {
    if (!first.limits || !second.limits) return {a - b};
    return around(a - b, paired_margin(a, *first.limits, b, *second.limits, correlation(first, second)));
  }

  /// `fnr` is of either matcher, and says what the genuine pairs are worth.
  [[nodiscard]] IntervalEstimate tpr_difference(double a, const Influence& first, double b, const Influence& second,
                                                const ErrorRate& fnr) const {
    if (!first.limits || !second.limits) return {a - b};
    if (same_scores_ && a == b && first.by_identity == second.by_identity) return around(0, 0);
    const double r = correlation(first, second);
    const double seen = paired_margin(a, *first.limits, b, *second.limits, r) * widening(first, second);
    // A large identity that the sample lacks could differ as much as the matchers are unlike.
    const double unseen = normal_quantile((1 + confidence_) / 2) * std::sqrt(1 - r * r) / fnr.kish_size;
    // Matchers that decide every pair here alike may still differ on a few pairs in so many.
    const double resolution = -std::log(1 - confidence_) / double(fnr.pairs);
    return around(a - b, std::hypot(seen + unseen, resolution));
  }

 private:
  static IntervalEstimate around(double difference, double margin) {
    return {difference, Interval{std::max(difference - margin, -1.0), std::min(difference + margin, 1.0)}};
  }

  /// The half-widths combine as standard errors do. The skew of the two intervals is shared as far as the matchers
  /// are alike, and only the rest of it bears on the difference.
  static double paired_margin(double a, Interval of_a, double b, Interval of_b, double r) {
    const double half_a = (of_a.high - of_a.low) / 2;
    const double half_b = (of_b.high - of_b.low) / 2;
    const double skew = (of_a.low + half_a - a) + (of_b.low + half_b - b);
    return std::sqrt(squared(half_a - half_b) + 2 * (1 - r) * half_a * half_b + (1 - r * r) * squared(skew));
  }

  /// Errors that all fall on one identity correlate perfectly by chance, so the agreement over all of them caps this.
  [[nodiscard]] double correlation(const Influence& first, const Influence& second) const {
    return std::min(correlation_of(first.by_identity, second.by_identity), agreement_);
  }

  [[nodiscard]] double widening(const Influence& first, const Influence& second) const {
    std::vector<double> differences;
    std::ranges::transform(first.by_identity, second.by_identity, std::back_inserter(differences), std::minus{});
    return ResidualVariance::of(differences).widening(confidence_);
  }

  double confidence_;
  double agreement_;  ///< Spearman's correlation of the identities' hardest scores.
  bool same_scores_;
};

}  // namespace detail

/// Compares two matchers that were evaluated on the same rows. Identities that are hard for one are mostly hard for the
/// other, so this sees differences that the overlap of their two intervals hides. A matcher against itself has width 0.
/// @throws std::invalid_argument if their rows, identities, target FPRs or confidence differ.
[[nodiscard]] inline MatcherComparison compare_matchers(const Evaluation& first, const Evaluation& second) {
  if (first.pairing.rows_digest != second.pairing.rows_digest || first.identities != second.identities ||
      first.pairing.hardest_scores.size() != second.pairing.hardest_scores.size())
    reject("compare_matchers", "the two evaluations have different rows or identities",
           cure("give both the same labels, ", option("max_rows_per_identity"), " and ", option("seed")));
  const Index targets = std::ssize(first.pairing.targets);
  const auto differ = [&] {
    reject("compare_matchers", "the two evaluations have different ", option("fprs"), " or ", option("confidence"),
           cure("give both the same"));
  };
  if (first.confidence != second.confidence || targets != std::ssize(second.pairing.targets)) differ();
  const detail::PairedLimits limits(first.pairing, second.pairing, first.confidence);
  MatcherComparison comparison;
  for (Index k = 0; k < targets; ++k) {
    const EvaluatedPoint& a = first.points.at(k);
    const EvaluatedPoint& b = second.points.at(k);
    if (a.target_fpr != b.target_fpr) differ();
    comparison.points.push_back({a.target_fpr.value(), limits.tpr_difference(a.tpr, first.pairing.targets[k], b.tpr,
                                                                             second.pairing.targets[k], a.fnr)});
  }
  if (first.auc.value && second.auc.value)
    comparison.auc_difference =
        limits.auc_difference(*first.auc.value, first.pairing.auc, *second.auc.value, second.pairing.auc);
  return comparison;
}

}  // namespace pairrank
