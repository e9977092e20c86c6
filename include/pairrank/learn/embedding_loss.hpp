#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <functional>
#include <iterator>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/learn/batch.hpp>
#include <pairrank/learn/detail/row_checks.hpp>
#include <pairrank/pairs/detail/callables.hpp>
#include <pairrank/pairs/product.hpp>
#include <pairrank/pairs/similarity.hpp>

namespace pairrank {
namespace detail {

/// For rows listed by identity, where each row's identity ends: row i is genuine with i + 1 to ends[i] - 1.
inline std::vector<Index> identity_ends(std::span<const int> identities) {
  std::vector<Index> ends(identities.size());
  const RowsByClass grouped = RowsByClass::of(identities);
  for (Index code = 0; code < grouped.classes(); ++code)
    for (const Index row : grouped.rows_of(code)) ends[row] = grouped.rows_of(code).back() + 1;
  return ends;
}

/// The step from a batch of embeddings to the scores of its pairs, and back for the gradient. It lists the rows by
/// identity, and multiplies only the upper triangle.
template <Real Scalar>
class PairBatch {
 public:
  /// The batch of pairs, valid until the next call. `slopes()` is then zero.
  Batch<Scalar> score(const Batch<Scalar>& embeddings, Comparison comparison, ThreadTeam& team) {
    comparison_ = comparison;
    gather(embeddings);
    const Index count = points_.rows();
    if (scores_.rows() != count) {
      scores_.setZero(count, count);
      slopes_.scores.setZero(count, count);
    }
    team.for_each(divide_up(count, kColumns), [&](Index panel, int) {
      const Index first = panel * kColumns;
      const Index width = std::min(kColumns, count - first);
      multiply(points_.topRows(first + width), points_.middleRows(first, width).transpose(),
               scores_.block(0, first, first + width, width));
    });
    for (Index row = 0; row < count; ++row) {
      const Index from = row - row % kRows;
      slopes_.scores.row(row).tail(count - from).setZero();
      if (comparison == Comparison::euclidean) {
        auto later = scores_.row(row).tail(count - row).array();
        later = (2 * later - sizes_.tail(count - row).transpose() - sizes_[row]).min(Scalar(0));
      }
    }
    slopes_.threshold = slopes_.bandwidth = 0;
    return {.step = embeddings.step,
            .rows = rows_,
            .weights = weights_,
            .scores = scores_,
            .identities = identities_,
            .weights_of = embeddings.weights_of};
  }

  [[nodiscard]] BatchGradient<Scalar>& slopes() { return slopes_; }

  /// Adds to `gradient` what `slopes()` means for the embeddings, in their own order.
  void backward(RowMatrix<Scalar>& gradient, ThreadTeam& team) {
    const Index count = points_.rows();
    const RowMatrix<Scalar>& slopes = slopes_.scores;
    pulls_.resize(count, points_.cols());
    team.for_each(divide_up(count, kRows), [&](Index panel, int) {
      const Index first = panel * kRows;
      const Index height = std::min(kRows, count - first);
      auto pull = pulls_.middleRows(first, height);
      multiply(slopes.block(first, first, height, count - first), points_.bottomRows(count - first), pull);
      multiply(slopes.block(0, first, first + height, height).transpose(), points_.topRows(first + height), pull,
               Into::add);
    });
    Eigen::ArrayX<Scalar> totals = Eigen::ArrayX<Scalar>::Zero(count);
    for (Index row = 0; row < count; ++row) {
      auto target = gradient.row(order_[row]);
      if (comparison_ == Comparison::cosine) {
        target += sizes_[row] * (pulls_.row(row) - pulls_.row(row).dot(points_.row(row)) * points_.row(row));
      } else if (comparison_ == Comparison::euclidean) {
        const auto later = slopes.row(row).tail(count - row - 1);
        totals.tail(later.size()) += later.transpose().array();
        target += 2 * (pulls_.row(row) - (totals[row] + later.sum()) * points_.row(row));
      } else {
        target += pulls_.row(row);
      }
    }
  }

 private:
  static constexpr Index kColumns = 64;
  static constexpr Index kRows = 48;

  void gather(const Batch<Scalar>& embeddings) {
    order_ = RowsByClass::of(embeddings.identities).rows;
    rows_.clear();
    weights_.clear();
    identities_.clear();
    points_.resize(embeddings.scores.rows(), embeddings.scores.cols());
    sizes_.resize(points_.rows());
    for (Index row = 0; row < points_.rows(); ++row) {
      rows_.push_back(embeddings.rows[order_[row]]);
      weights_.push_back(embeddings.weights[order_[row]]);
      identities_.push_back(embeddings.identities[order_[row]]);
      const auto source = embeddings.scores.row(order_[row]);
      if (comparison_ == Comparison::cosine) {
        const double squares = simd::kernels<Scalar>().sum_of_squares(source.data(), source.size());
        sizes_[row] = squares > 0 ? Scalar(1 / std::sqrt(squares)) : 0;
        points_.row(row) = sizes_[row] * source;
      } else {
        // Distances do not move with the origin, and near it their expanded square cancels less.
        points_.row(row) = source;
        if (comparison_ == Comparison::euclidean) points_.row(row) -= embeddings.scores.row(0);
        sizes_[row] = points_.row(row).squaredNorm();
      }
    }
  }

  Comparison comparison_ = Comparison::cosine;
  std::vector<Index> order_;
  std::vector<Index> rows_;
  std::vector<double> weights_;
  std::vector<int> identities_;
  RowMatrix<Scalar> points_;
  Eigen::ArrayX<Scalar> sizes_;  ///< For cosine, 1 / length; otherwise the squared length.
  RowMatrix<Scalar> scores_;
  BatchGradient<Scalar> slopes_;
  RowMatrix<Scalar> pulls_;
};

}  // namespace detail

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
concept EmbeddingLoss =
    std::copy_constructible<L> && BatchLoss<std::conditional_t<PairLoss<L, Scalar>, detail::AnyScore, L>, Scalar>;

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
                                                     Loss&& loss, std::span<const double> weights = {},
                                                     std::optional<WeightsOf> weights_of = {}) {
  constexpr std::string_view kName = "embedding_loss";
  const RowMatrix<Scalar> points = embeddings.matrix();
  detail::check_training_rows<Scalar>(kName, "embeddings", points, 1);
  detail::check_length(kName, "identities", std::ssize(identities), "embeddings", points.rows());
  const std::vector<double> all_weights = detail::weights_or_ones(kName, weights, points.rows());
  const std::vector<Index> rows = detail::all_rows(points.rows());
  BatchGradient<Scalar> gradient{.scores = RowMatrix<Scalar>::Zero(points.rows(), points.cols())};
  detail::ThreadTeam team(kName, 1);
  const Batch<Scalar> batch{.step = 0,
                            .rows = rows,
                            .weights = all_weights,
                            .scores = points,
                            .identities = identities,
                            .weights_of = detail::checked_weights_of(kName, weights_of, identities, weights)};
  const double value = detail::AnyEmbeddingLoss<Scalar>(std::ref(loss)).add(batch, gradient, {}, team);
  return {.value = value, .gradient = std::move(gradient.scores)};
}

}  // namespace pairrank
