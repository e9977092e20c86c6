#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/pair_weights.hpp>

namespace pairrank {

/// Appends one batch's rows to the empty list `rows`, drawing only from `random`.
using BatchSampler = std::function<void(RandomStream& random, std::vector<Index>& rows)>;

/// Which rows `fit_model` uses for what. `{}` trains on all rows, equally weighted.
struct TrainingPlan {
  std::vector<Index> training{};    ///< If empty, every row that is in neither of the next two lists.
  std::vector<Index> validation{};  ///< Rows that choose the best checkpoint and stop the run early.
  std::vector<Index> adaptation{};  ///< Rows that a penalty's `adapt` sees. They may be the validation rows.
  Index adaptation_size = 0;        ///< If above 0, `adapt` sees a fresh draw of this many of them, not all.
  std::vector<double> weights{};    ///< One for each row of the data, or none.
  BatchSampler sampler{};           ///< If set, draws the training batches in place of the uniform draw.
};

/// What a loss or a penalty sees of one step. It is valid during the call only.
template <Real Scalar>
struct Batch {
  Index step;
  std::span<const Index> rows;      ///< Numbered as in the caller's data, so they index its labels and groups.
  std::span<const double> weights;  ///< Of those rows. They are scaled to mean 1 over the set that they come from.
  /// The model's outputs, a row for each of `rows`: one column for a scoring function. A penalty on a similarity sees
  /// a square matrix instead, where (i, j) is the score of a pair, and may use only the entries with i < j.
  const RowMatrix<Scalar>& scores;
  std::optional<double> threshold{};  ///< In a pointwise-ROC solver, the one that meets the target on this batch.
  double bandwidth = 0;               ///< In a pointwise-ROC solver, the h of its sigmoid((score - threshold) / h).
  std::span<const int> identities{};  ///< For an embedding, those of `rows`, as numbers from 0.
  WeightsOf weights_of = WeightsOf::rows;

  /// A genuine pair (i, j) weighs `weights[i] * mate_weight(j)`, and an impostor pair `weights[i] * weights[j]`.
  [[nodiscard]] double mate_weight(Index j) const { return detail::mate_weight(weights_of, weights[j]); }
};

/// Derivatives of the step's loss, to which each loss and penalty ADDS its own.
template <Real Scalar>
struct BatchGradient {
  RowMatrix<Scalar> scores{};  ///< Shaped as `Batch::scores`.
  double threshold = 0;        ///< The solver passes this on to the scores that set the threshold.
  double bandwidth = 0;        ///< Likewise.
};

/// A loss or a penalty: `loss(batch, gradient)` adds its derivatives to `gradient` and returns its value. It may keep
/// state, and is called on one thread. A lambda is enough.
/// Optional for a loss: `loss.validate(batch) -> double`, used on the validation rows in place of the loss itself.
/// Optional for a penalty: `penalty.adapt(batch)`, called every `adapt_every` steps on rows not trained on.
template <class L, class Scalar>
concept BatchLoss = requires(L& loss, const Batch<Scalar>& batch, BatchGradient<Scalar>& gradient) {
  { loss(batch, gradient) } -> std::convertible_to<double>;
};

/// A loss's value and its gradient with respect to the scores or embeddings that it was given.
template <Real Scalar>
struct LossAndGradient {
  double value = 0;
  RowMatrix<Scalar> gradient{};
};

namespace detail {

/// A reference to any `BatchLoss`, or to none, so that a solver is compiled once whatever the loss and the penalty.
template <Real Scalar>
struct LossRef {
  std::function<double(const Batch<Scalar>&, BatchGradient<Scalar>&)> add;
  std::function<double(const Batch<Scalar>&)> validate;
  std::function<void(const Batch<Scalar>&)> adapt;
};

template <Real Scalar, BatchLoss<Scalar> L>
LossRef<Scalar> refer_to_loss(L& loss) {
  LossRef<Scalar> reference;
  reference.add = std::ref(loss);
  if constexpr (requires(const Batch<Scalar>& batch) { loss.validate(batch); })
    reference.validate = [&loss](const Batch<Scalar>& batch) { return loss.validate(batch); };
  if constexpr (requires(const Batch<Scalar>& batch) { loss.adapt(batch); })
    reference.adapt = [&loss](const Batch<Scalar>& batch) { loss.adapt(batch); };
  return reference;
}

}  // namespace detail
}  // namespace pairrank
