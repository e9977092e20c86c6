#pragma once
// The exact ROC curve over all pairs. No score matrix is ever held: memory is linear in the rows and the genuine pairs.

#include <optional>
#include <utility>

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
#include <pairrank/roc/detail/count/genuine_tally.hpp>
#include <pairrank/roc/detail/curve_counter.hpp>
#include <pairrank/roc/detail/fingerprint.hpp>
#include <pairrank/roc/detail/identities.hpp>
#include <pairrank/roc/detail/pass/passes.hpp>
#include <pairrank/roc/detail/pass/source.hpp>
#include <pairrank/roc/detail/protocol.hpp>
#include <pairrank/roc/pair_roc_options.hpp>

namespace pairrank {
namespace detail {

/// All of a curve that is settled before a pair is scored.
struct CurvePlan {
  std::optional<PairWeights> weights;
  LabelledPairs pairs;

  CurvePlan(const RowCodes& identities, const PairRocOptions& options) {
    check_options("pair_roc", options);
    weights = checked_weights("pair_roc", identities, options);
    const RowsByIdentity listed(weighty_rows(all_rows(std::ssize(identities.codes)), options.weights),
                                identities.codes);
    pairs = choose_pairs("pair_roc", listed, identities, options);
  }
};

/// Every process scores all the genuine pairs.
template <Real Score>
RocCurve count_curve(const Scorer<Score>& scorer, const CurvePlan& plan, const PairRocOptions& options,
                     Cluster& cluster) {
  const LabelledPairs& pairs = plan.pairs;
  const PairWeights* weights = plan.weights ? &*plan.weights : nullptr;
  Passes passes("pair_roc", options, cluster);
  const Source impostors = Source::of_tiles(scorer, pairs.impostor, weights);
  check_pair_counts("pair_roc", pairs.genuine.pairs(), impostors.pairs, options.max_genuine_pairs);
  GenuinePairs<Score> genuine{pairs.genuine, all_scores(scorer, pairs.genuine, passes.walk("genuine pairs"))};
  CurveData curve{.genuine = tally_of(std::move(genuine), weights, passes.team()),
                  .genuine_pairs = pairs.genuine.pairs_that_count(),
                  .max_fpr = options.max_fpr,
                  .asked_thresholds = options.thresholds,
                  .sampling = pairs.sampling};
  passes.check_same_input(options.memory_limit,
                          [&] { return curve_fingerprint(scorer, pairs, curve.genuine, options, 0, passes.team()); });
  std::optional<BodySource> body;
  if (pairs.body_sample) body = {impostors.over(*pairs.body_sample, weights), *options.exact_fpr};
  RocCurve counted =
      CurveCounter<Score>(passes, std::move(curve), impostors, std::move(body), options.memory_limit).count();
  passes.journal().check_none_left();
  return counted;
}
PAIRRANK_COMPILED_ONCE(count_curve);

/// `code_identities` may refuse its input, so it too runs where the other processes will hear of that.
RocCurve run_pair_roc(const PairRocOptions& options, const auto& code_identities, const auto&... rows_and_similarity) {
  return on_workers(options.workers, [&](Cluster& cluster) {
    const CurvePlan plan(code_identities(), options);
    return with_scorer("pair_roc", rows_and_similarity...,
                       [&](const auto& scorer) { return count_curve(scorer, plan, options, cluster); });
  });
}

}  // namespace detail

/// The ROC curve of all unordered pairs of distinct rows; a pair is genuine when its two identities are equal.
/// @throws std::invalid_argument for a row that cannot be scored, lengths that differ, or no genuine or impostor pair.
/// @throws Cancelled if the progress callback stops it.
template <Sample X, LabelRange L, Similarity<X> S>
[[nodiscard]] RocCurve pair_roc(const X& embeddings, const L& identities, const S& similarity,
                                const PairRocOptions& options = {}) {
  const auto code_identities = [&] { return detail::coded_identities("pair_roc", embeddings, identities); };
  return detail::run_pair_roc(options, code_identities, embeddings, similarity);
}

/// The same, with `workers` in place of the option of that name.
template <Sample X, LabelRange L, Similarity<X> S, Workers W>
[[nodiscard]] RocCurve pair_roc(const X& embeddings, const L& identities, const S& similarity, const W& workers,
                                const PairRocOptions& options = {}) {
  PairRocOptions shared = options;
  shared.workers = workers;
  return pair_roc(embeddings, identities, similarity, shared);
}

/// The same, with `weights` in place of the option of that name.
template <Sample X, LabelRange L, NumberRange W, Similarity<X> S>
[[nodiscard]] RocCurve pair_roc(const X& embeddings, const L& identities, const W& weights, const S& similarity,
                                const PairRocOptions& options = {}) {
  PairRocOptions weighted = options;
  weighted.weights.assign(std::begin(weights), std::end(weights));
  const auto code_identities = [&] {
    detail::check_length("pair_roc", "weights", std::ssize(weights), "embeddings", detail::item_count(embeddings));
    return detail::coded_identities("pair_roc", embeddings, identities);
  };
  return detail::run_pair_roc(weighted, code_identities, embeddings, similarity);
}

/// The ROC curve of every probe against every gallery item.
template <Sample X, LabelRange L, SampleLike<X> Y, LabelsLike<L> M, Similarity<X> S>
[[nodiscard]] RocCurve pair_roc(const X& probes, const L& probe_identities, const Y& gallery,
                                const M& gallery_identities, const S& similarity, const PairRocOptions& options = {}) {
  const auto code_identities = [&] {
    return detail::coded_identities("pair_roc", probes, probe_identities, gallery, gallery_identities);
  };
  return detail::run_pair_roc(options, code_identities, probes, gallery, similarity);
}

}  // namespace pairrank
