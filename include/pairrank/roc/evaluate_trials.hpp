#pragma once
// The intervals, groups and worst pairs of `evaluate`, for a list of trials whose identities are known.

#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/ranges.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/pair_set.hpp>
#include <pairrank/pairs/row_pair.hpp>
#include <pairrank/roc/detail/evaluation_counter.hpp>
#include <pairrank/roc/detail/evaluation_plan.hpp>
#include <pairrank/roc/detail/evaluator.hpp>
#include <pairrank/roc/detail/groups.hpp>
#include <pairrank/roc/detail/pass/passes.hpp>
#include <pairrank/roc/detail/pass/source.hpp>
#include <pairrank/roc/detail/protocol.hpp>
#include <pairrank/roc/evaluate_options.hpp>
#include <pairrank/roc/evaluation.hpp>

namespace pairrank {
namespace detail {

/// The rows that some trials name, ascending. The others take no part in an evaluation.
inline std::vector<Index> rows_named_by(std::span<const RowPair> pairs, Index rows) {
  std::vector<char> is_named(rows);
  for (Index trial = 0; trial < std::ssize(pairs); ++trial) {
    for (const Index row : {pairs[trial].first, pairs[trial].second}) {
      if (row < 0 || row >= rows)
        reject("evaluate_trials", option("pairs"), " has the row ", row, " ", at_row(trial), ", and ",
               option("identities"), " has ", rows, " entries", cure("pass rows from 0 up"));
      is_named[row] = 1;
    }
  }
  std::vector<Index> named;
  for (Index row = 0; row < rows; ++row)
    if (is_named[row] != 0) named.push_back(row);
  return named;
}

inline void check_trial_options(const EvaluateOptions& options) {
  if (options.max_rows_per_identity > 0 || options.false_accepts > 0 || options.impostor_pairs > 0 ||
      has_sessions(options) || options.exact_fpr || !options.weights.empty())
    reject("evaluate_trials",
           "the list says which pairs count, so it takes no cap on rows, sessions, weights or sampling",
           cure("leave those options unset"));
  if (options.on_checkpoint || options.resume_from != nullptr)
    reject("evaluate_trials", "the scores are given, so there is nothing to save",
           cure("leave ", option("on_checkpoint"), " and ", option("resume_from"), " unset"));
}

/// `next_score` gives the score of each of `pairs` in turn. `groups` has no codes if there are none.
template <Real Score>
Evaluation evaluate_list(FunctionRef<Score()> next_score, std::span<const RowPair> pairs,
                         const std::vector<int>& identities, EncodedLabels<std::string> groups,
                         const EvaluateOptions& options) {
  check_trial_options(options);
  const std::vector<Index> named = rows_named_by(pairs, std::ssize(identities));
  if (!groups.codes.empty()) groups.codes = values_at<int>(groups.codes, named);
  const EvaluationPlan plan({encode_labels(values_at<int>(identities, named)).codes}, groups, options);
  std::vector<std::int32_t> place_of(identities.size());
  for (Index place = 0; place < std::ssize(named); ++place) place_of[named[place]] = std::int32_t(place);

  // Each genuine trial is a row and a column of its own, so they lie along a diagonal.
  PairSet genuine_set{{}, {}, {{}}};
  std::vector<Score> genuine_scores;
  KeptPairs impostors{-HUGE_VAL};
  impostors.pairs.reserve(pairs.size());
  for (const auto [first, second] : pairs) {
    const Score score = next_score();
    if (identities[first] != identities[second]) {
      impostors.pairs.push_back({place_of[first], place_of[second], score});
      continue;
    }
    genuine_set.regions[0].columns.push_back({std::ssize(genuine_scores), std::ssize(genuine_scores) + 1});
    genuine_set.row_ids.push_back(place_of[first]);
    genuine_set.column_ids.push_back(place_of[second]);
    genuine_scores.push_back(score);
  }
  if (genuine_scores.empty() || impostors.pairs.empty())
    reject("evaluate_trials", "there is no ", genuine_scores.empty() ? "genuine" : "impostor", " trial",
           cure("check that ", option("identities"), " has the identity of each row"));
  check_pair_counts("evaluate_trials", std::ssize(genuine_scores), 1, plan.counting.max_genuine_pairs);

  const LabelledPairs sets{std::move(genuine_set), {all_rows(std::ssize(named)), all_rows(std::ssize(named)), {}}};
  Source source{make_feeder<Score>, nullptr, &sets.impostor, std::ssize(impostors.pairs)};
  source.kept = std::move(impostors);
  Passes passes("evaluate_trials", options.threads, options.progress);
  CounterInPrecision<Score> counter(plan, sets, passes, std::move(genuine_scores), std::move(source));
  Evaluation evaluation = Evaluator(plan, counter).run();
  for (auto* worst : {&evaluation.highest_impostors, &evaluation.lowest_genuine})
    for (ScoredPair& pair : *worst) pair = {named[pair.first], named[pair.second], pair.score};
  return evaluation;
}
PAIRRANK_INSTANCE_OF(evaluate_list<double>);

Evaluation evaluate_listed(const auto& scores, std::span<const RowPair> pairs, const LabelRange auto& identities,
                           EncodedLabels<std::string> groups, const EvaluateOptions& options) {
  check_length("evaluate_trials", "pairs", std::ssize(pairs), "scores", std::ssize(scores));
  check_scores("evaluate_trials", "scores", scores);
  auto next = std::begin(scores);
  return evaluate_list<double>([&] { return double(*next++); }, pairs, encode_labels(identities).codes,
                               std::move(groups), options);
}

}  // namespace detail

/// `evaluate` for listed trials: each has a score and two rows, and is genuine if those have one identity. The rows
/// are places in `identities`, so the scores may come from any system. It has no `identity_weighted_fpr`.
/// @throws std::invalid_argument for a NaN score, a row out of range, lengths that differ, no genuine or impostor
/// trial, or an option that chooses pairs or saves checkpoints.
template <NumberRange R, LabelRange L>
[[nodiscard]] Evaluation evaluate_trials(const R& scores, std::span<const RowPair> pairs, const L& identities,
                                         const EvaluateOptions& options = {}) {
  return detail::evaluate_listed(scores, pairs, identities, {}, options);
}

/// The same with a group for each row.
template <NumberRange R, LabelRange L, LabelRange G>
[[nodiscard]] Evaluation evaluate_trials(const R& scores, std::span<const RowPair> pairs, const L& identities,
                                         const G& groups, const EvaluateOptions& options = {}) {
  detail::check_length("evaluate_trials", "groups", std::ssize(groups), "identities", std::ssize(identities));
  return detail::evaluate_listed(scores, pairs, identities, detail::encode_groups(groups), options);
}

}  // namespace pairrank
