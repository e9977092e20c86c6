#pragma once
// The losses that keep a vector for each identity. Each call moves those vectors one step, after taking the value and
// the gradient. Identities are numbered from 0, as `encode_labels` numbers them.

#include <iterator>
#include <string_view>

#include <pairrank/learn/batch.hpp>
#include <pairrank/learn/optimisers.hpp>
#include <pairrank/learn/softmax.hpp>
#include <pairrank/pairs/product.hpp>

namespace pairrank {

struct ClassLossOptions {
  double head_rate = 0.1;      ///< Adam's rate for the classifier.
  double center_weight = 0.1;  ///< Of the centre term beside the softmax term.
  double center_rate = 0.5;    ///< About the share of the way to its rows' mean that a centre moves at a step.
};

namespace detail {

/// Gives the per-identity vectors their width at the first batch, and checks each batch against them.
template <Real Scalar>
void fit_class_vectors(std::string_view function, const Batch<Scalar>& batch, RowMatrix<Scalar>& vectors) {
  if (vectors.cols() == 0) vectors.setZero(vectors.rows(), batch.scores.cols());
  check_model_width(function, batch.scores.cols(), vectors.cols());
  check_length(function, "identities", std::ssize(batch.identities), "embeddings", batch.scores.rows());
  for (const int identity : batch.identities)
    if (identity < 0 || identity >= vectors.rows())
      reject(function, "there is an identity ", identity, " but the loss was made for ", vectors.rows(),
             cure("pass their number, and count them from 0"));
}

}  // namespace detail

/// Thesis (7.1): the cross-entropy of a linear classifier of the embeddings, which is trained along with them.
/// Time and memory at each step grow with the number of identities. Models `EmbeddingLoss`.
template <Real Scalar>
class ClassifierLoss {
 public:
  explicit ClassifierLoss(Index identities, const ClassLossOptions& options = {}) : rate_(options.head_rate) {
    detail::check_at_least("ClassifierLoss", "identities", identities, 2);
    detail::check_zero_or_more("ClassifierLoss", "head_rate", rate_);
    head_.resize(identities, 0);
  }

  /// A row of weights for each identity. It has no columns until the first batch, and then starts at 0.
  [[nodiscard]] RowMatrix<Scalar>& head() { return head_; }
  [[nodiscard]] const RowMatrix<Scalar>& head() const { return head_; }

  double operator()(const Batch<Scalar>& batch, BatchGradient<Scalar>& gradient) {
    detail::fit_class_vectors("ClassifierLoss", batch, head_);
    const RowMatrix<Scalar> logits = detail::product(batch.scores, head_.transpose());
    RowMatrix<Scalar> slopes = RowMatrix<Scalar>::Zero(logits.rows(), logits.cols());
    const double value =
        detail::add_cross_entropy<Scalar>("ClassifierLoss", logits, batch.identities, batch.weights, slopes);
    detail::multiply(slopes, head_, gradient.scores, detail::Into::add);
    RowMatrix<Scalar> head_slopes = detail::product(slopes.transpose(), batch.scores);
    using Flat = Eigen::Map<Eigen::VectorX<Scalar>>;
    adam_.update(Flat(head_.data(), head_.size()), Flat(head_slopes.data(), head_slopes.size()), rate_);
    return value;
  }

 private:
  double rate_;
  RowMatrix<Scalar> head_;
  Adam<Scalar> adam_;
};

/// Thesis (7.4): `center_weight` times the mean of |embedding - its identity's centre|^2 / 2, added to a
/// `ClassifierLoss`. Alone it is least when all embeddings are equal. Models `EmbeddingLoss`.
template <Real Scalar>
class CenterLoss {
 public:
  explicit CenterLoss(Index identities, const ClassLossOptions& options = {})
      : classifier_(identities, options), options_(options), centers_(identities, 0) {
    detail::check_zero_or_more("CenterLoss", "center_weight", options.center_weight);
    detail::check_rate("CenterLoss", "center_rate", options.center_rate);
  }

  [[nodiscard]] ClassifierLoss<Scalar>& classifier() { return classifier_; }
  [[nodiscard]] const ClassifierLoss<Scalar>& classifier() const { return classifier_; }
  /// A row for each identity. One that is all zeros is put at the first embedding of that identity.
  [[nodiscard]] RowMatrix<Scalar>& centers() { return centers_; }
  [[nodiscard]] const RowMatrix<Scalar>& centers() const { return centers_; }

  double operator()(const Batch<Scalar>& batch, BatchGradient<Scalar>& gradient) {
    detail::fit_class_vectors("CenterLoss", batch, centers_);
    const Index count = batch.scores.rows();
    RowMatrix<Scalar> offsets = batch.scores;
    Eigen::VectorXd class_weights = Eigen::VectorXd::Zero(centers_.rows());
    double value = 0;
    for (Index i = 0; i < count; ++i) {
      auto center = centers_.row(batch.identities[i]);
      if (center.isZero(0)) center = batch.scores.row(i);
      offsets.row(i) -= center;
      const double share = options_.center_weight * batch.weights[i] / double(count);
      value += share * double(offsets.row(i).squaredNorm()) / 2;
      gradient.scores.row(i) += Scalar(share) * offsets.row(i);
      class_weights[batch.identities[i]] += batch.weights[i];
    }
    for (Index i = 0; i < count; ++i)
      centers_.row(batch.identities[i]) +=
          Scalar(options_.center_rate * batch.weights[i] / (1 + class_weights[batch.identities[i]])) * offsets.row(i);
    return value + classifier_(batch, gradient);
  }

 private:
  ClassifierLoss<Scalar> classifier_;
  ClassLossOptions options_;
  RowMatrix<Scalar> centers_;
};

}  // namespace pairrank
