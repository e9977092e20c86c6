#pragma once

#include <iterator>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/roc/detail/infer/paired_limits.hpp>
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
