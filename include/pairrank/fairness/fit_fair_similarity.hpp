#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/fairness/rate_parity.hpp>
#include <pairrank/learn/fit_embedding.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/evaluate.hpp>

namespace pairrank {

/// A fair similarity, and each group's errors on the validation rows. Those count every pair once, whatever `weights`.
template <Real Scalar>
struct FairSimilarityFit : EmbeddingFit<Network<Scalar>> {
  std::vector<std::string> groups{};  ///< Their labels, ascending.
  EvaluatedPoint by_group{};          ///< At the target FPR. Its `groups` are in the same order.
  EvaluatedPoint start_by_group{};    ///< The same for cosine on the rows as they are.
  Disparity training{};               ///< On the training rows, or on 20,000 or more of them. Empty if it ended early.
};

namespace detail {

inline constexpr std::string_view kFitFairSimilarity = "fit_fair_similarity";

/// Refuses rows on which a rate that is to be equalised would be undefined.
inline void check_group_rates(const EncodedLabels<std::string>& groups, std::span<const int> identities,
                              std::span<const Index> rows, std::string_view which, bool fnr) {
  std::vector<std::vector<int>> people(groups.classes.size());
  for (const Index row : rows) people[groups.codes[row]].push_back(identities[row]);
  for (Index group = 0; group < std::ssize(people); ++group) {
    const Index distinct = std::ssize(encode_labels(people[group]).classes);
    if (distinct < 2 || (fnr && distinct == std::ssize(people[group])))
      reject(kFitFairSimilarity, "the group '", groups.classes[group], "' has no ",
             distinct < 2 ? "impostor" : "genuine", " pair among the ", which, " rows, so its rate is undefined",
             cure("pass more of its rows"), cure("merge it with another group"));
  }
}

/// The training rows must meet the constraint. The validation rows often hold too few errors to confirm it, so they
/// need only not refute it. A ratio that is undefined on the training rows, as when a group has no error, is not met.
inline bool meets_parity(const Disparity& training, const EvaluatedPoint& validation, const RateParity& parity) {
  const auto within = [&](const RateSpread& spread) { return spread.ratio && *spread.ratio <= parity.max_ratio; };
  const auto refutes = [&](const IntervalEstimate& ratio) {
    return ratio.interval && (ratio.interval->low > parity.max_ratio || ratio.interval->high < 1 / parity.max_ratio);
  };
  for (const GroupErrors& group : validation.groups)
    if (refutes(group.fpr_ratio) || (parity.fnr && refutes(group.fnr_ratio))) return false;
  return within(training.fpr) && (!parity.fnr || training.fnr.gap == 0.0 || within(training.fnr));
}

/// The rows to train on, or enough of them to compare the groups; and the rows held out.
inline RowSplit rows_to_judge(const EncodedLabels<std::string>& groups, const HeldOutSplit& task,
                              const RateParity& parity) {
  check_group_rates(groups, task.codes, task.split.training, "training", parity.fnr);
  check_group_rates(groups, task.codes, task.split.held_out, "validation", parity.fnr);
  constexpr double kFalseAccepts = 1000;  // enough for a ratio between groups, even if one is small
  constexpr Index kFewestRows = 20'000;
  const Index limit = std::max(kFewestRows, rows_for_false_accepts(kFalseAccepts, task.options.fpr));
  if (std::ssize(task.split.training) <= limit) return task.split;
  return {thinned_rows(task.training, limit, task.options.seed), task.split.held_out};
}

template <Real Scalar>
FairSimilarityFit<Scalar> fit_fair_network(const HeldOutSplit& task, const RowsRef<Scalar>& rows,
                                           const std::vector<std::string>& groups, const AnyEmbeddingLoss<Scalar>& loss,
                                           const RateParity& parity) {
  const EmbeddingFitOptions& options = task.options;
  check_length(kFitFairSimilarity, "groups", std::ssize(groups), "rows", rows.rows());
  if (loss.comparison() != Comparison::cosine)
    reject(kFitFairSimilarity, option("loss"), " does not compare by cosine",
           cure("pass it to fit_embedding with a RateParityPenalty"));
  RateParityPenalty penalty(groups, parity);
  EncodedLabels<std::string> encoded = encode_groups(groups);
  const RowSplit judged = rows_to_judge(encoded, task, parity);

  FairSimilarityFit<Scalar> fit{fit_network_embedding<Scalar>(task, rows, loss, refer_to_loss<Scalar>(penalty)),
                                std::move(encoded.classes)};
  const auto errors_of = [&](const std::vector<Index>& some, bool learned) {
    const RowMatrix<Scalar> taken = take_rows(rows, some);
    return evaluate(learned ? fit.model.embed(taken) : taken, take_entries(task.codes, some),
                    take_entries(groups, some), Cosine{},
                    {.fprs = {options.fpr}, .max_fpr = options.fpr, .threads = options.threads})
        .points.front();
  };
  fit.by_group = errors_of(judged.held_out, true);
  fit.start_by_group = errors_of(judged.held_out, false);
  if (fit.status == FitStatus::stopped || fit.status == FitStatus::diverged) return fit;
  fit.training = errors_of(judged.training, true).disparity;
  if (!meets_parity(fit.training, fit.by_group, parity)) fit.status = FitStatus::constraint_unmet;
  return fit;
}

}  // namespace detail

/// Learns a cosine similarity whose one threshold gives every group the same FPR, and on request FNR: `fit_embedding`
/// with a `RateParityPenalty`. `loss` is a `ProcLoss` for `options.fpr`, whose threshold the penalty is shown. The
/// model needs no group to score a pair. Ends as `step_limit`, `stopped`, `diverged`, or `constraint_unmet`: the rates
/// on the training rows are not within `parity.max_ratio`, or an interval on the validation rows rules that out.
/// @throws std::invalid_argument for one group, an empty label, or a group whose training or validation rows lack the
/// pairs that its rate needs.
template <RealMatrix Matrix, LabelRange Identities, LabelRange Groups, PairLoss<typename Matrix::Scalar> Loss>
[[nodiscard]] FairSimilarityFit<typename Matrix::Scalar> fit_fair_similarity(const Matrix& rows,
                                                                             const Identities& identities,
                                                                             const Groups& groups, Loss loss,
                                                                             const RateParity& parity = {},
                                                                             const EmbeddingFitOptions& options = {}) {
  using Scalar = typename Matrix::Scalar;
  const EncodedLabels<std::string> encoded = detail::encode_groups(groups);
  detail::check_groups(detail::kFitFairSimilarity, encoded);
  std::vector<std::string> names;
  names.reserve(encoded.codes.size());
  for (const int code : encoded.codes) names.push_back(encoded.classes[code]);
  const RowsRef<Scalar> data(rows.matrix());
  return detail::fit_fair_network<Scalar>({detail::kFitFairSimilarity, data, identities, options}, data, names,
                                          detail::AnyEmbeddingLoss<Scalar>(std::move(loss)), parity);
}

}  // namespace pairrank
