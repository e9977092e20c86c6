#pragma once

#include <concepts>
#include <functional>
#include <iterator>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/learn/batch.hpp>
#include <pairrank/learn/detail/embedding/pair_batch.hpp>
#include <pairrank/learn/detail/row_checks.hpp>

namespace pairrank {

/// A loss on the scores of a batch's pairs. `loss.on_pairs(batch, gradient)` is called as a `BatchLoss` is, with the
/// rows listed by identity and a square matrix of scores, and reads and writes only the entries (i, j) with i < j.
/// Models: `ProcLoss`, `ContrastiveLoss`, `TripletLoss`.
template <class L, class Scalar>
concept PairLoss = requires(L& loss, const Batch<Scalar>& batch, BatchGradient<Scalar>& gradient) {
  { loss.on_pairs(batch, gradient) } -> std::convertible_to<double>;
};

/// A loss for an embedding: a `PairLoss`, or a `BatchLoss` on the embeddings themselves, where `batch.identities` is
/// set. Optional: a data member `Comparison comparison`, for embeddings that are not compared by cosine.
template <class L, class Scalar>
concept EmbeddingLoss = std::copy_constructible<L> && (PairLoss<L, Scalar> || BatchLoss<L, Scalar>);

namespace detail {

template <Real Scalar>
using PenaltyCall = std::function<double(const Batch<Scalar>&, BatchGradient<Scalar>&)>;

/// Any `EmbeddingLoss`. A copy has its own state, if the loss was stored by value.
template <Real Scalar>
class AnyEmbeddingLoss {
 public:
  /// `holder` is a loss, or a `std::reference_wrapper` of one.
  template <class Holder>
    requires(!std::same_as<Holder, AnyEmbeddingLoss>)
  explicit AnyEmbeddingLoss(Holder holder) {
    using Loss = std::remove_reference_t<std::unwrap_reference_t<Holder>>;
    if constexpr (requires(Loss& loss) { Comparison(loss.comparison); })
      comparison_ = static_cast<Loss&>(holder).comparison;
    on_pairs_ = PairLoss<Loss, Scalar>;
    call_ = [holder = std::move(holder)](const Batch<Scalar>& batch, BatchGradient<Scalar>& gradient,
                                         const PenaltyCall<Scalar>& penalty) mutable {
      Loss& loss = holder;
      double value = 0;
      if constexpr (requires { loss.on_pairs(batch, gradient, penalty); }) {
        value = loss.on_pairs(batch, gradient, penalty);  // it has a threshold to show the penalty
      } else {
        if constexpr (PairLoss<Loss, Scalar>) {
          value = loss.on_pairs(batch, gradient);
        } else {
          value = loss(batch, gradient);
        }
        if (penalty) value += penalty(batch, gradient);
      }
      return value;
    };
  }

  [[nodiscard]] Comparison comparison() const { return comparison_; }

  /// The loss and the penalty on a batch of embeddings. Adds their gradient.
  double add(const Batch<Scalar>& batch, BatchGradient<Scalar>& gradient, const PenaltyCall<Scalar>& penalty,
             ThreadTeam& team) {
    if (!on_pairs_) return call_(batch, gradient, penalty);
    const double value = call_(pairs_.score(batch, comparison_, team), pairs_.slopes(), penalty);
    pairs_.backward(gradient.scores, team);
    return value;
  }

  /// Shows `viewer` what a penalty would see of this batch, without training on it.
  void show(const Batch<Scalar>& batch, const std::function<void(const Batch<Scalar>&)>& viewer,
            ThreadTeam& team) const {
    if (!on_pairs_) return viewer(batch);
    PairBatch<Scalar> pairs;
    const auto untouched = call_;
    untouched(pairs.score(batch, comparison_, team), pairs.slopes(), [&](const Batch<Scalar>& seen, auto&) {
      viewer(seen);
      return 0.0;
    });
  }

 private:
  std::function<double(const Batch<Scalar>&, BatchGradient<Scalar>&, const PenaltyCall<Scalar>&)> call_;
  Comparison comparison_ = Comparison::cosine;
  bool on_pairs_ = false;
  PairBatch<Scalar> pairs_;
};

}  // namespace detail

/// A loss's value on one batch and its gradient with respect to the embeddings, for training a network of your own.
/// `identities` numbers each row's identity, in any order. A loss with state is updated as in a training step.
template <RealMatrix Matrix, class Loss, class Scalar = typename Matrix::Scalar>
  requires EmbeddingLoss<std::remove_reference_t<Loss>, Scalar>
[[nodiscard]] LossAndGradient<Scalar> embedding_loss(const Matrix& embeddings, std::span<const int> identities,
                                                     Loss&& loss, std::span<const double> weights = {}) {
  constexpr std::string_view kName = "embedding_loss";
  const RowMatrix<Scalar> points = embeddings.matrix();
  detail::check_training_rows<Scalar>(kName, "embeddings", points, 1);
  detail::check_length(kName, "identities", std::ssize(identities), "embeddings", points.rows());
  const std::vector<double> all_weights = detail::weights_or_ones(kName, weights, points.rows());
  const std::vector<Index> rows = detail::all_rows(points.rows());
  BatchGradient<Scalar> gradient{.scores = RowMatrix<Scalar>::Zero(points.rows(), points.cols())};
  detail::ThreadTeam team(kName, 1);
  const Batch<Scalar> batch{
      .step = 0, .rows = rows, .weights = all_weights, .scores = points, .identities = identities};
  const double value = detail::AnyEmbeddingLoss<Scalar>(std::ref(loss)).add(batch, gradient, {}, team);
  return {.value = value, .gradient = std::move(gradient.scores)};
}

}  // namespace pairrank
