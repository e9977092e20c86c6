#pragma once
// The exact rates over all pairs, with intervals that take identities as the independent units.

#include <iterator>
#include <string>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/sample.hpp>
#include <pairrank/pairs/detail/with_scorer.hpp>
#include <pairrank/pairs/similarity.hpp>
#include <pairrank/roc/detail/evaluation_plan.hpp>
#include <pairrank/roc/detail/evaluator.hpp>
#include <pairrank/roc/detail/groups.hpp>
#include <pairrank/roc/detail/identities.hpp>
#include <pairrank/roc/evaluate_options.hpp>
#include <pairrank/roc/evaluation.hpp>

namespace pairrank {
namespace detail {

template <Real Score>
Evaluation evaluate_scores(const Scorer<Score>& scorer, const EvaluationPlan& plan) {
  return Evaluator<Score>(scorer, plan).run();
}

template <Sample X, Similarity<X> S>
Evaluation run_evaluation(const X& embeddings, const S& similarity, const EvaluationPlan& plan) {
  return with_scorer("evaluate", embeddings, similarity,
                     [&](const auto& scorer) { return evaluate_scores(scorer, plan); });
}

}  // namespace detail

/// The curve of `pair_roc`, and at each target FPR and threshold the error rates with their intervals. It takes one
/// more pass over the pairs, and keeps no impostor score: memory is linear in the rows and the genuine pairs.
/// @throws std::invalid_argument as `pair_roc` does, or for an option out of range.
/// @throws Cancelled if the progress callback stops it.
template <Sample X, LabelRange L, Similarity<X> S>
[[nodiscard]] Evaluation evaluate(const X& embeddings, const L& identities, const S& similarity,
                                  const EvaluateOptions& options = {}) {
  return detail::run_evaluation(embeddings, similarity,
                                {detail::identity_codes("evaluate", embeddings, identities), {}, options});
}

/// The same with a group for each row, of at most 256 groups; the empty string stands for none. Adds the groups' rates
/// at the thresholds that they share, and their own curves.
template <Sample X, LabelRange L, LabelRange G, Similarity<X> S>
[[nodiscard]] Evaluation evaluate(const X& embeddings, const L& identities, const G& groups, const S& similarity,
                                  const EvaluateOptions& options = {}) {
  detail::check_length("evaluate", "groups", std::ssize(groups), "embeddings", detail::item_count(embeddings));
  return detail::run_evaluation(
      embeddings, similarity,
      {detail::identity_codes("evaluate", embeddings, identities), detail::encode_groups(groups), options});
}

}  // namespace pairrank
