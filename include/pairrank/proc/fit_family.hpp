#pragma once

#include <algorithm>
#include <iterator>
#include <optional>
#include <ranges>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/proc/level_fit.hpp>
#include <pairrank/roc/curve.hpp>
#include <pairrank/ustat/risks.hpp>

namespace pairrank {
namespace detail {

struct CandidateRisks {
  double genuine;
  double impostor;
};

/// Of equally good candidates, the first with the least impostor risk.
inline LevelFit<Index> best_candidate(const std::vector<CandidateRisks>& candidates, const LevelOptions& options) {
  const auto least = std::ranges::min_element(candidates, {}, &CandidateRisks::impostor);
  const double bound = options.level + options.allowance;
  const auto merit = [&](const CandidateRisks& risks) {
    return std::pair(risks.genuine - options.multiplier.value_or(0) * risks.impostor, -risks.impostor);
  };
  auto best = least;
  for (auto other = candidates.begin(); other != candidates.end(); ++other)
    if ((options.multiplier || other->impostor <= bound) && merit(*other) > merit(*best)) best = other;
  return {.model = best - candidates.begin(),
          .status = options.multiplier || least->impostor <= bound ? FitStatus::converged : FitStatus::infeasible,
          .genuine_risk = best->genuine,
          .impostor_risk = best->impostor,
          .smallest_level = least->impostor - options.allowance};
}

}  // namespace detail

/// The best of a finite family of similarities (thesis, 5.8), with one pass over all pairs for each. The result's
/// `model` is its position in `family`. `risk_deviation_bound` gives an allowance that holds for any distribution.
/// @throws std::invalid_argument as `similarity_risks` does. @throws Cancelled if the progress callback stops it.
template <Sample X, LabelRange Identities, std::ranges::input_range Family>
  requires Similarity<std::ranges::range_value_t<Family>, X>
[[nodiscard]] LevelFit<Index> fit_finite_family(const X& rows, const Identities& identities, const Family& family,
                                                const LevelOptions& options = {}) {
  constexpr std::string_view kName = "fit_finite_family";
  detail::check_level_options(kName, options);
  std::vector<detail::CandidateRisks> candidates;
  for (const auto& similarity : family) {
    const SimilarityRisks risks =
        similarity_risks(rows, identities, similarity, {.threads = options.threads, .progress = options.progress});
    candidates.push_back({risks.genuine.value, risks.impostor.value});
  }
  if (candidates.empty()) reject(kName, option("family"), " is empty", cure("pass at least one similarity"));
  return detail::best_candidate(candidates, options);
}

/// The best of the nested family of sets {score >= t}, given the scores' curve, from `pair_roc` or `roc_curve`. The
/// result's `model` is t, or none for the empty set. Any nested family is of this form, where a pair's score says how
/// early it enters. O(log n), or O(n) with a multiplier.
/// @throws std::invalid_argument if the curve stops short of the level, or with a multiplier short of 1.
[[nodiscard]] inline LevelFit<std::optional<double>> fit_nested_family(const RocCurve& curve,
                                                                       const LevelOptions& options = {}) {
  constexpr std::string_view kName = "fit_nested_family";
  detail::check_level_options(kName, options);
  const double bound = options.multiplier ? 1 : std::min(1.0, options.level + options.allowance);
  if (bound > curve.max_fpr())
    reject(kName, "this needs the curve up to an FPR of ", bound, cure("raise its ", option("max_fpr")));
  std::vector<RocPoint> points(1);
  if (options.multiplier) {
    points = curve.points();
  } else if (bound >= 0) {
    const OperatingPoint point = curve.at_fpr(bound);
    points.push_back({point.fpr, point.tpr, point.threshold});
  }
  std::vector<detail::CandidateRisks> candidates;
  candidates.reserve(points.size());
  for (const RocPoint& point : points) candidates.push_back({point.tpr, point.fpr});
  const LevelFit<Index> best = detail::best_candidate(candidates, options);
  return {points[best.model].threshold, best.status, best.genuine_risk, best.impostor_risk, best.smallest_level};
}

}  // namespace pairrank
