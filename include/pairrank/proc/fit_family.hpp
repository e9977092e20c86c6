#pragma once

#include <algorithm>
#include <iterator>
#include <optional>
#include <ranges>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/proc/risks.hpp>
#include <pairrank/roc/curve.hpp>

namespace pairrank {
namespace detail {

/// Of equally good candidates, the first with the least impostor risk.
inline RiskFit<Index> best_candidate(const std::vector<PairRisks>& candidates, const RiskOptions& options) {
  const auto least = std::ranges::min_element(candidates, {}, &PairRisks::impostor);
  const double bound = options.level + options.tolerance;
  const auto merit = [&](const PairRisks& risks) {
    return std::pair(risks.genuine - options.multiplier.value_or(0) * risks.impostor, -risks.impostor);
  };
  auto best = least;
  for (auto other = candidates.begin(); other != candidates.end(); ++other)
    if ((options.multiplier || other->impostor <= bound) && merit(*other) > merit(*best)) best = other;
  return {.model = best - candidates.begin(),
          .status = options.multiplier || least->impostor <= bound ? FitStatus::converged : FitStatus::infeasible,
          .risks = *best,
          .smallest_level = least->impostor - options.tolerance};
}

}  // namespace detail

/// The best of a finite family of similarities (thesis, 5.8), with one pass over all pairs for each. The result's
/// `model` is its position in `family`. `risk_deviation_bound` gives a tolerance that holds for any distribution.
/// @throws std::invalid_argument as `pair_risks` does. @throws Cancelled if the progress callback stops it.
template <Sample X, LabelRange Identities, std::ranges::input_range Family>
  requires Similarity<std::ranges::range_value_t<Family>, X>
[[nodiscard]] RiskFit<Index> fit_finite_family(const X& rows, const Identities& identities, const Family& family,
                                               const RiskOptions& options = {}) {
  constexpr std::string_view kName = "fit_finite_family";
  detail::check_risk_options(kName, options);
  const auto pairs = detail::pairs_within(detail::Cohort(detail::identity_codes(kName, rows, identities)));
  detail::ThreadTeam team(kName, options.threads);
  std::vector<PairRisks> candidates;
  for (const auto& similarity : family)
    candidates.push_back(detail::risks_over(kName, rows, pairs, similarity, {team, options.progress}));
  if (candidates.empty()) detail::reject(kName, "`family` is empty; pass at least one similarity");
  return detail::best_candidate(candidates, options);
}

/// The best of the nested family of sets {score >= t}, given the scores' curve, from `pair_roc` or `roc_curve`. The
/// result's `model` is t, or none for the empty set. Any nested family is of this form, where a pair's score says how
/// early it enters. O(log n), or O(n) with a multiplier.
/// @throws std::invalid_argument if the curve stops short of the level, or with a multiplier short of 1.
[[nodiscard]] inline RiskFit<std::optional<double>> fit_nested_family(const RocCurve& curve,
                                                                      const RiskOptions& options = {}) {
  constexpr std::string_view kName = "fit_nested_family";
  detail::check_risk_options(kName, options);
  const double bound = options.multiplier ? 1 : std::min(1.0, options.level + options.tolerance);
  if (bound > curve.max_fpr())
    detail::reject(kName, "this needs the curve up to an FPR of ", bound, "; raise its `max_fpr`");
  std::vector<RocPoint> points(1);
  if (options.multiplier) {
    points = curve.points();
  } else if (bound >= 0) {
    const OperatingPoint point = curve.at_fpr(bound);
    points.push_back({point.fpr, point.tpr, point.threshold});
  }
  std::vector<PairRisks> candidates;
  candidates.reserve(points.size());
  for (const RocPoint& point : points) candidates.push_back({point.tpr, point.fpr});
  const RiskFit<Index> best = detail::best_candidate(candidates, options);
  return {points[best.model].threshold, best.status, best.risks, best.smallest_level};
}

}  // namespace pairrank
