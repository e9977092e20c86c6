#pragma once
// The exact ROC curve over all pairs. No score matrix is ever held: memory is linear in the rows and the genuine pairs.

#include <algorithm>
#include <concepts>
#include <iterator>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/cluster.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/sample.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/core/workers.hpp>
#include <pairrank/pairs/detail/labelled_pairs.hpp>
#include <pairrank/pairs/detail/with_scorer.hpp>
#include <pairrank/pairs/similarity.hpp>
#include <pairrank/roc/curve.hpp>
#include <pairrank/roc/detail/curve_counter.hpp>
#include <pairrank/roc/detail/identities.hpp>
#include <pairrank/roc/pair_roc_options.hpp>

namespace pairrank {
namespace detail {

template <Real Score>
RocCurve count_curve(const Scorer<Score>& scorer, std::span<const LabelledPairs> sets, const PairRocOptions& options,
                     Cluster* cluster = nullptr) {
  check_options("pair_roc", options);
  ThreadTeam team("pair_roc", options.threads);
  return CurveCounter<Score>("pair_roc", scorer, sets, options, team, cluster).count();
}

template <Sample X, LabelRange L, Similarity<X> S>
RocCurve curve_within(const X& embeddings, const L& identities, const S& similarity, const PairRocOptions& options,
                      Cluster* cluster) {
  const LabelledPairs pairs = pairs_within(Cohort(identity_codes("pair_roc", embeddings, identities)));
  return with_scorer("pair_roc", embeddings, similarity,
                     [&](const auto& scorer) { return count_curve(scorer, {&pairs, 1}, options, cluster); });
}

/// The pairs within and across the strata that the rows of equal weight make.
inline std::vector<LabelledPairs> pairs_by_weight(std::span<const int> codes, const std::vector<double>& weights) {
  constexpr std::size_t kMaxStrata = 64;
  std::map<double, std::vector<Index>> strata;
  for (Index row = 0; row < std::ssize(weights); ++row)
    if (weights[row] > 0) strata[weights[row]].push_back(row);
  if (strata.size() > kMaxStrata)
    reject("pair_roc", "`weights` takes ", strata.size(),
           " values, and each pair of values is counted apart; pass one "
           "weight for each of at most ",
           kMaxStrata, " strata");
  if (!strata.empty() && (strata.begin()->first < 1e-100 || strata.rbegin()->first > 1e100))
    reject("pair_roc", "`weights` has a value outside 1e-100 to 1e100; rescale them");
  std::vector<std::pair<double, Cohort>> cohorts;
  std::vector<LabelledPairs> sets;
  for (auto& [weight, rows] : strata) {
    Cohort cohort(std::move(rows), codes);
    sets.emplace_back(pairs_within(cohort)).weight = weight * weight;
    for (const auto& [other_weight, other] : cohorts)
      sets.emplace_back(pairs_across(other, cohort)).weight = other_weight * weight;
    cohorts.emplace_back(weight, std::move(cohort));
  }
  return sets;
}

}  // namespace detail

/// The ROC curve of all unordered pairs of distinct rows; a pair is genuine when its two identities are equal.
/// @throws std::invalid_argument for a row that cannot be scored, lengths that differ, or no genuine or impostor pair.
/// @throws Cancelled if the progress callback stops it.
template <Sample X, LabelRange L, Similarity<X> S>
[[nodiscard]] RocCurve pair_roc(const X& embeddings, const L& identities, const S& similarity,
                                const PairRocOptions& options = {}) {
  return detail::curve_within(embeddings, identities, similarity, options, nullptr);
}

/// The same curve, with the pairs shared out over the workers' processes. Each passes all the rows and gets the curve.
template <Sample X, LabelRange L, Similarity<X> S, Workers W>
[[nodiscard]] RocCurve pair_roc(const X& embeddings, const L& identities, const S& similarity, const W& workers,
                                const PairRocOptions& options = {}) {
  detail::Cluster cluster(workers);
  std::optional<RocCurve> curve;
  cluster.run([&] { curve = detail::curve_within(embeddings, identities, similarity, options, &cluster); });
  return std::move(*curve);
}

/// The curve for another population than the sample's: a pair weighs the product of its rows' `weights`. These are
/// one value for each stratum, with at most 64 values; rows of weight 0 are left out.
template <Sample X, LabelRange L, NumberRange W, Similarity<X> S>
[[nodiscard]] RocCurve pair_roc(const X& embeddings, const L& identities, const W& weights, const S& similarity,
                                const PairRocOptions& options = {}) {
  detail::check_length("pair_roc", "weights", std::ssize(weights), "embeddings", detail::item_count(embeddings));
  detail::check_weights("pair_roc", "weights", weights);
  const auto sets = detail::pairs_by_weight(detail::identity_codes("pair_roc", embeddings, identities),
                                            std::vector<double>(std::begin(weights), std::end(weights)));
  return detail::with_scorer("pair_roc", embeddings, similarity,
                             [&](const auto& scorer) { return detail::count_curve(scorer, sets, options); });
}

/// The ROC curve of every probe against every gallery item.
template <Sample X, LabelRange L, SampleLike<X> Y, LabelsLike<L> M, Similarity<X> S>
[[nodiscard]] RocCurve pair_roc(const X& probes, const L& probe_identities, const Y& gallery,
                                const M& gallery_identities, const S& similarity, const PairRocOptions& options = {}) {
  const auto [probe_codes, gallery_codes] =
      detail::identity_codes("pair_roc", probes, probe_identities, gallery, gallery_identities);
  const auto pairs = detail::pairs_across(detail::Cohort(probe_codes), detail::Cohort(gallery_codes));
  if (pairs.genuine.pairs() == 0)
    detail::reject("pair_roc", "there is no genuine pair, since no probe's identity is in the gallery; check that ",
                   "both are labelled alike");
  return detail::with_scorer("pair_roc", probes, gallery, similarity,
                             [&](const auto& scorer) { return detail::count_curve(scorer, {&pairs, 1}, options); });
}

}  // namespace pairrank
