#pragma once
// The exact ROC curve over all pairs. No score matrix is ever held: memory is linear in the rows and the genuine pairs.

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/cluster.hpp>
#include <pairrank/core/ranges.hpp>
#include <pairrank/core/sample.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/core/workers.hpp>
#include <pairrank/pairs/detail/labelled_pairs.hpp>
#include <pairrank/pairs/detail/scorer.hpp>
#include <pairrank/pairs/detail/with_scorer.hpp>
#include <pairrank/pairs/similarity.hpp>
#include <pairrank/pairs/tile_driver.hpp>
#include <pairrank/roc/curve.hpp>
#include <pairrank/roc/detail/curve_counter.hpp>
#include <pairrank/roc/detail/fingerprint.hpp>
#include <pairrank/roc/detail/identities.hpp>
#include <pairrank/roc/detail/pass/passes.hpp>
#include <pairrank/roc/detail/pass/source.hpp>
#include <pairrank/roc/detail/protocol.hpp>
#include <pairrank/roc/pair_roc_options.hpp>

namespace pairrank {
namespace detail {

template <Real Score>
Tally tally_genuine(const Scorer<Score>& scorer, std::span<const LabelledPairs> sets, const Walk& walk) {
  const auto scores_of = [&](const LabelledPairs& set) {
    return GenuinePairs<Score>{set.genuine, all_scores(scorer, set.genuine, walk)}.ascending();
  };
  if (sets.size() == 1 && sets[0].weight == 1) return Tally::of_ascending(scores_of(sets[0]));
  std::vector<WeightedScore<Score>> scores;
  for (const LabelledPairs& set : sets)
    for (const Score score : scores_of(set)) scores.push_back({score, set.genuine_weight.value_or(set.weight)});
  return Tally::of_weighted(std::move(scores));
}

/// The curve of some sets of pairs, each with its weight. Every process scores all the genuine pairs.
template <Real Score>
RocCurve count_curve(const Scorer<Score>& scorer, std::span<const LabelledPairs> sets, const PairRocOptions& options,
                     Cluster& cluster) {
  Passes passes("pair_roc", options, cluster);
  if (passes.journal().is_in_use() && (sets.size() != 1 || sets[0].weight != 1))
    reject("pair_roc", "a weighted curve has no checkpoints",
           cure("leave ", option("on_checkpoint"), " and ", option("resume_from"), " unset"));
  CurveData curve{.max_fpr = options.max_fpr, .asked_thresholds = options.thresholds};
  std::vector<Source> impostors;
  std::int64_t genuine_to_keep = 0;
  std::int64_t impostor_pairs = 0;
  for (const LabelledPairs& set : sets) {
    impostors.push_back(Source::of_tiles(scorer, set.impostor, set.weight));
    impostor_pairs += impostors.back().pairs;
    genuine_to_keep += set.genuine.pairs();
    curve.genuine_pairs += set.genuine.pairs_that_count();
    curve.sampling = set.sampling;
  }
  check_pair_counts("pair_roc", genuine_to_keep, impostor_pairs, options.max_genuine_pairs);
  curve.genuine = tally_genuine(scorer, sets, passes.walk("genuine pairs"));
  passes.check_same_input(options.memory_limit,
                          [&] { return curve_fingerprint(scorer, sets[0], curve.genuine, options, 0, passes.team()); });
  RocCurve counted = CurveCounter<Score>(passes, std::move(curve), impostors, options.memory_limit).count();
  passes.journal().check_none_left();
  return counted;
}
PAIRRANK_COMPILED_ONCE(count_curve);

inline std::vector<LabelledPairs> pairs_of_curve(const RowCodes& identities, const PairRocOptions& options) {
  check_options("pair_roc", options);
  std::vector<LabelledPairs> sets(1);
  sets[0] = choose_pairs("pair_roc", RowsByIdentity(identities.codes), identities, options);
  return sets;
}

/// `list_pairs` may refuse its input, so it too runs where the other processes will hear of that.
RocCurve run_pair_roc(const PairRocOptions& options, const auto& list_pairs, const auto&... rows_and_similarity) {
  return on_workers(options.workers, [&](Cluster& cluster) {
    const std::vector<LabelledPairs> sets = list_pairs();
    return with_scorer("pair_roc", rows_and_similarity...,
                       [&](const auto& scorer) { return count_curve(scorer, sets, options, cluster); });
  });
}

/// The pairs within and across the strata that the rows of equal weight make.
inline std::vector<LabelledPairs> pairs_by_weight(const RowCodes& identities, const std::vector<double>& weights,
                                                  const PairRocOptions& options) {
  constexpr std::size_t kMaxStrata = 64;
  check_options("pair_roc", options);
  if (asks_for_sampling(options) || has_sessions(options))
    reject("pair_roc", "a weighted curve takes neither sessions nor a sample of the pairs",
           cure("leave those options unset"));
  const WeightsOf drawn = checked_weights_of("pair_roc", options.weights_of, identities.codes, weights);
  std::map<double, std::vector<Index>> strata;
  for (Index row = 0; row < std::ssize(weights); ++row)
    if (weights[row] > 0) strata[weights[row]].push_back(row);
  if (strata.size() > kMaxStrata)
    reject("pair_roc", option("weights"), " takes ", strata.size(), " values, and each pair of values is counted apart",
           cure("pass one weight for each of at most ", kMaxStrata, " strata"));
  if (!strata.empty() && (strata.begin()->first < 1e-100 || strata.rbegin()->first > 1e100))
    reject("pair_roc", option("weights"), " has a value outside 1e-100 to 1e100", cure("rescale them"));
  std::vector<std::pair<double, RowsByIdentity>> earlier;
  std::vector<LabelledPairs> sets;
  for (const auto& [weight, rows] : strata) {
    RowsByIdentity stratum(rows, identities.codes);
    sets.emplace_back(pairs_within(stratum)).weight = weight * weight;
    sets.back().genuine_weight = weight * mate_weight(drawn, weight);
    for (const auto& [other_weight, other] : earlier)
      sets.emplace_back(pairs_across(other, stratum)).weight = other_weight * weight;
    earlier.emplace_back(weight, std::move(stratum));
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
  const auto list_pairs = [&] {
    return detail::pairs_of_curve(detail::coded_identities("pair_roc", embeddings, identities), options);
  };
  return detail::run_pair_roc(options, list_pairs, embeddings, similarity);
}

/// The same, with `workers` in place of the option of that name.
template <Sample X, LabelRange L, Similarity<X> S, Workers W>
[[nodiscard]] RocCurve pair_roc(const X& embeddings, const L& identities, const S& similarity, const W& workers,
                                const PairRocOptions& options = {}) {
  PairRocOptions shared = options;
  shared.workers = workers;
  return pair_roc(embeddings, identities, similarity, shared);
}

/// The curve for another population than the sample's: `weights` has one for each row, and `options.weights_of`
/// says what a genuine pair weighs. They take at most 64 values; rows of weight 0 are left out.
template <Sample X, LabelRange L, NumberRange W, Similarity<X> S>
[[nodiscard]] RocCurve pair_roc(const X& embeddings, const L& identities, const W& weights, const S& similarity,
                                const PairRocOptions& options = {}) {
  const auto list_pairs = [&] {
    detail::check_length("pair_roc", "weights", std::ssize(weights), "embeddings", detail::item_count(embeddings));
    detail::check_weights("pair_roc", "weights", weights);
    return detail::pairs_by_weight(detail::coded_identities("pair_roc", embeddings, identities),
                                   std::vector<double>(std::begin(weights), std::end(weights)), options);
  };
  return detail::run_pair_roc(options, list_pairs, embeddings, similarity);
}

/// The ROC curve of every probe against every gallery item.
template <Sample X, LabelRange L, SampleLike<X> Y, LabelsLike<L> M, Similarity<X> S>
[[nodiscard]] RocCurve pair_roc(const X& probes, const L& probe_identities, const Y& gallery,
                                const M& gallery_identities, const S& similarity, const PairRocOptions& options = {}) {
  const auto list_pairs = [&] {
    return detail::pairs_of_curve(
        detail::coded_identities("pair_roc", probes, probe_identities, gallery, gallery_identities), options);
  };
  return detail::run_pair_roc(options, list_pairs, probes, gallery, similarity);
}

}  // namespace pairrank
