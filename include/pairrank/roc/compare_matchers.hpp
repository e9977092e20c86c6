#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/roc/detail/infer/reweighed_rate.hpp>
#include <pairrank/roc/error_rate.hpp>
#include <pairrank/roc/evaluation.hpp>

namespace pairrank {

/// The first matcher's TPR less the second's, each at its own threshold.
struct ComparedPoint {
  double target_fpr = 0;  ///< 0 for fixed thresholds.
  IntervalEstimate tpr_difference{};
  /// Within each group, if both evaluations have the same groups. These take the thresholds as fixed.
  std::vector<IntervalEstimate> groups{};
  /// Whether a few identities have most of the genuine pairs. Pooled TPRs would then compare little but those few, so
  /// each identity counts once, as in `identity_weighted_fnr`.
  bool identities_count_equally = false;
};

/// The first matcher's figures less the second's. An interval above 0 favours the first.
struct MatcherComparison {
  std::vector<ComparedPoint> points{};  ///< One for each target FPR.
  IntervalEstimate auc_difference{};    ///< Empty unless both have an AUC.
};

namespace detail {

inline void check_same_rows(std::string_view function, const Evaluation& first, const Evaluation& second) {
  if (first.pairing.rows_digest != second.pairing.rows_digest ||
      first.pairing.pairs_by_identity != second.pairing.pairs_by_identity)
    reject(function, "the two evaluations have different rows or identities",
           cure("give both the same labels, ", option("max_rows_per_identity"), " and ", option("seed")));
}

/// An empty list stands for zeros.
inline std::vector<double> second_less_first(const std::vector<double>& first, std::vector<double> second) {
  second.resize(std::max(first.size(), second.size()));
  for (std::size_t i = 0; i < first.size(); ++i) second[i] -= first[i];
  return second;
}

/// The errors that the first matcher saves, for each identity.
inline IdentityCounts errors_saved(const Influence& first, const Influence& second, const Pairing& pairing) {
  IdentityCounts saved =
      genuine_counts(second_less_first(first.by_identity, second.by_identity), pairing.pairs_by_identity);
  saved.shifts = second_less_first(first.shifts, second.shifts);
  // Each pair's own noise is counted for both its identities. It is from none to all of the noise of a difference, for
  // which the shifts should shrink by 1 and by the root of 1/2.
  for (double& shift : saved.shifts) shift *= 0.85;
  return saved;
}

/// Two matchers that decide every pair here alike may still differ on others, unless they are one matcher.
inline IntervalEstimate difference_of(IdentityCounts saved, const Evaluation& first, const Evaluation& second) {
  saved.is_difference = true;
  IntervalEstimate difference = ReweighedRate(saved).estimate(first.confidence);
  const auto is_zero = [](const std::vector<double>& values) {
    return std::all_of(values.begin(), values.end(), [](double value) { return std::abs(value) < 1e-9; });
  };
  const bool is_one_matcher = is_zero(saved.errors) && is_zero(saved.shifts) &&
                              data_of(first.curve).genuine.scores() == data_of(second.curve).genuine.scores();
  if (difference.interval && is_one_matcher) difference.interval = {0, 0};
  return difference;
}

}  // namespace detail

/// Compares a point of one evaluation with a point of another on the same rows: any of their `points` or `guarded`.
/// @throws std::invalid_argument if their rows or identities differ.
[[nodiscard]] inline ComparedPoint compare_at(const Evaluation& first, const EvaluatedPoint& a,
                                              const Evaluation& second, const EvaluatedPoint& b) {
  detail::check_same_rows("compare_at", first, second);
  const detail::Pairing& pairing = first.pairing;
  if (a.influence.by_identity.size() != pairing.pairs_by_identity.size() ||
      b.influence.by_identity.size() != pairing.pairs_by_identity.size())
    reject("compare_at", "a point is not of these evaluations", cure("pass each with a point of its own"));
  const auto difference_of = [&](detail::IdentityCounts saved, double room_of_threshold = 0,
                                 std::span<const double> weights = {}) {
    if (pairing.is_dominated) saved = detail::counted_equally(std::move(saved), weights);
    saved.least_room = std::max(detail::least_room_of(saved), room_of_threshold * detail::total_of(saved.pairs));
    saved.hardness = 0;
    return detail::difference_of(std::move(saved), first, second);
  };
  const double room_of_threshold = std::max(a.influence.room_of_threshold, b.influence.room_of_threshold);
  ComparedPoint compared{a.target_fpr.value_or(0),
                         difference_of(detail::errors_saved(a.influence, b.influence, pairing), room_of_threshold,
                                       pairing.identity_weights),
                         {},
                         pairing.is_dominated};
  std::optional<Interval>& limits = compared.tpr_difference.interval;
  if (!a.influence.has_limits || !b.influence.has_limits) limits.reset();
  // Under the resolution of the data either true threshold may lie any distance above the highest impostor.
  if (limits && limits->low < limits->high && (a.below_resolution || b.below_resolution)) limits = {-1, 1};
  if (pairing.parts_in_group != second.pairing.parts_in_group ||
      a.influence.by_part.size() != pairing.pairs_by_part.size())
    return compared;
  const std::vector<double> saved = detail::second_less_first(a.influence.by_part, b.influence.by_part);
  for (const std::vector<int>& parts : pairing.parts_in_group)
    compared.groups.push_back(difference_of(detail::genuine_of_parts(parts, saved, pairing.pairs_by_part)));
  return compared;
}

/// Compares two matchers that were evaluated on the same rows. Identities that are hard for one are mostly hard for the
/// other, so this sees differences that the overlap of their two intervals hides. A matcher against itself has width 0.
/// @throws std::invalid_argument if their rows, identities, target FPRs or confidence differ.
[[nodiscard]] inline MatcherComparison compare_matchers(const Evaluation& first, const Evaluation& second) {
  detail::check_same_rows("compare_matchers", first, second);
  const auto target_of = [](const Evaluation& evaluation, std::size_t k) {
    return k < evaluation.points.size() ? evaluation.points[k].target_fpr : std::nullopt;
  };
  MatcherComparison comparison;
  for (std::size_t k = 0;; ++k) {
    if (first.confidence != second.confidence || target_of(first, k) != target_of(second, k))
      reject("compare_matchers", "the two evaluations have different ", option("fprs"), " or ", option("confidence"),
             cure("give both the same"));
    if (!target_of(first, k)) break;
    comparison.points.push_back(compare_at(first, first.points[k], second, second.points[k]));
  }
  if (!first.auc.value || !second.auc.value) return comparison;
  comparison.auc_difference.value = *first.auc.value - *second.auc.value;
  if (!first.auc.interval || !second.auc.interval) return comparison;
  detail::IdentityCounts saved = detail::errors_saved(first.pairing.auc, second.pairing.auc, first.pairing);
  saved.least_room = 0.17;
  saved.hardness = 1.5;
  comparison.auc_difference.interval = detail::difference_of(std::move(saved), first, second).interval;
  return comparison;
}

}  // namespace pairrank
