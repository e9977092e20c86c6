#pragma once
// The exact rates over all pairs, with intervals that take identities as the independent units.

#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/cluster.hpp>
#include <pairrank/core/ranges.hpp>
#include <pairrank/core/sample.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/labelled_pairs.hpp>
#include <pairrank/pairs/detail/scorer.hpp>
#include <pairrank/pairs/detail/with_scorer.hpp>
#include <pairrank/pairs/similarity.hpp>
#include <pairrank/roc/detail/evaluation_counter.hpp>
#include <pairrank/roc/detail/evaluation_plan.hpp>
#include <pairrank/roc/detail/evaluator.hpp>
#include <pairrank/roc/detail/fingerprint.hpp>
#include <pairrank/roc/detail/groups.hpp>
#include <pairrank/roc/detail/identities.hpp>
#include <pairrank/roc/detail/pass/passes.hpp>
#include <pairrank/roc/detail/pass/source.hpp>
#include <pairrank/roc/evaluate_options.hpp>
#include <pairrank/roc/evaluation.hpp>

namespace pairrank {
namespace detail {

template <Real Score>
Evaluation evaluate_scores(const Scorer<Score>& scorer, const EvaluationPlan& plan, const LabelledPairs& pairs,
                           Cluster& cluster) {
  Passes passes("evaluate", plan.options, cluster);
  std::vector<Score> genuine = all_scores(scorer, pairs.genuine, passes.walk("genuine pairs"));
  CounterInPrecision<Score> counter(plan, pairs, passes, std::move(genuine),
                                    Source::of_tiles(scorer, pairs.impostor, plan.weights ? &*plan.weights : nullptr));
  passes.check_same_input(plan.options.memory_limit, [&] {
    return curve_fingerprint(scorer, pairs, counter.sorted_genuine(), plan.counting, plan.settings_digest(),
                             passes.team());
  });
  Evaluation evaluation = Evaluator(plan, counter).run();
  // The guards' pass comes last, so a run without them can resume from one with them.
  if (plan.options.guard) passes.journal().check_none_left();
  return evaluation;
}
PAIRRANK_COMPILED_ONCE(evaluate_scores);

/// `make_plan` may refuse its input, so it too runs where the other processes will hear of that.
Evaluation run_evaluation(const EvaluateOptions& options, const auto& make_plan, const auto&... rows_and_similarity) {
  return on_workers(options.workers, [&](Cluster& cluster) {
    const EvaluationPlan plan = make_plan();
    const LabelledPairs pairs = plan.pairs();
    return with_scorer("evaluate", rows_and_similarity...,
                       [&](const auto& scorer) { return evaluate_scores(scorer, plan, pairs, cluster); });
  });
}

}  // namespace detail

/// The curve of `pair_roc`, and at each target FPR and threshold the error rates with their intervals. At low FPRs it
/// scores each pair once, and keeps the few highest impostors; at high ones it scores them again. Memory beyond
/// `memory_limit` is linear in the rows and the genuine pairs.
/// @throws std::invalid_argument as `pair_roc` does, or for an option out of range.
/// @throws Cancelled if the progress callback stops it.
template <Sample X, LabelRange L, Similarity<X> S>
[[nodiscard]] Evaluation evaluate(const X& embeddings, const L& identities, const S& similarity,
                                  const EvaluateOptions& options = {}) {
  const auto make_plan = [&] {
    return detail::EvaluationPlan(detail::coded_identities("evaluate", embeddings, identities), {}, options);
  };
  return detail::run_evaluation(options, make_plan, embeddings, similarity);
}

/// The same with a group for each row, of at most 256 groups; the empty string stands for none. Adds the groups' rates
/// at the thresholds that they share, and their own curves.
template <Sample X, LabelRange L, LabelRange G, Similarity<X> S>
[[nodiscard]] Evaluation evaluate(const X& embeddings, const L& identities, const G& groups, const S& similarity,
                                  const EvaluateOptions& options = {}) {
  const auto make_plan = [&] {
    detail::check_length("evaluate", "groups", std::ssize(groups), "embeddings", detail::item_count(embeddings));
    return detail::EvaluationPlan(detail::coded_identities("evaluate", embeddings, identities),
                                  detail::encode_groups(groups), options);
  };
  return detail::run_evaluation(options, make_plan, embeddings, similarity);
}

/// The same for every probe against every gallery item. It has no `identity_weighted_fpr`.
template <Sample X, LabelRange L, SampleLike<X> Y, LabelsLike<L> M, Similarity<X> S>
[[nodiscard]] Evaluation evaluate(const X& probes, const L& probe_identities, const Y& gallery,
                                  const M& gallery_identities, const S& similarity,
                                  const EvaluateOptions& options = {}) {
  const auto make_plan = [&] {
    return detail::EvaluationPlan(
        detail::coded_identities("evaluate", probes, probe_identities, gallery, gallery_identities), {}, options);
  };
  return detail::run_evaluation(options, make_plan, probes, gallery, similarity);
}

/// Probes against a gallery, with a group for each row of both.
template <Sample X, LabelRange L, LabelRange G, SampleLike<X> Y, LabelsLike<L> M, LabelsLike<G> H, Similarity<X> S>
[[nodiscard]] Evaluation evaluate(const X& probes, const L& probe_identities, const G& probe_groups, const Y& gallery,
                                  const M& gallery_identities, const H& gallery_groups, const S& similarity,
                                  const EvaluateOptions& options = {}) {
  const auto make_plan = [&] {
    detail::check_length("evaluate", "probe_groups", std::ssize(probe_groups), "probes", detail::item_count(probes));
    detail::check_length("evaluate", "gallery_groups", std::ssize(gallery_groups), "gallery",
                         detail::item_count(gallery));
    return detail::EvaluationPlan(
        detail::coded_identities("evaluate", probes, probe_identities, gallery, gallery_identities),
        detail::encode_groups(detail::joined_labels(probe_groups, gallery_groups)), options);
  };
  return detail::run_evaluation(options, make_plan, probes, gallery, similarity);
}

}  // namespace pairrank
