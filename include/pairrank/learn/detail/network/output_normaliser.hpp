#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include <pairrank/learn/detail/row_checks.hpp>

namespace pairrank::detail {

/// Standardises each column over one batch. The gradient passes through the batch's mean and deviation.
template <Real Scalar>
struct NormalisedBatch {
  RowMatrix<Scalar> values;
  Eigen::VectorX<Scalar> mean;
  Eigen::VectorX<Scalar> deviation;

  void forward(RowMatrix<Scalar>& outputs) {
    constexpr auto kLeastVariance = Scalar(1e-16);  // so that equal outputs give 0, not NaN
    mean.resize(outputs.cols());
    deviation.resize(outputs.cols());
    for (Index k = 0; k < outputs.cols(); ++k) {
      auto column = outputs.col(k).array();
      mean[k] = column.mean();
      column -= mean[k];
      deviation[k] = std::sqrt(column.square().mean() + kLeastVariance);
      column /= deviation[k];
    }
    values = outputs;
  }

  void backward(RowMatrix<Scalar>& slope) const {
    for (Index k = 0; k < slope.cols(); ++k) {
      auto column = slope.col(k).array();
      const Scalar shift = column.mean();
      const Scalar stretch = (column * values.col(k).array()).mean();
      column = (column - shift - stretch * values.col(k).array()) / deviation[k];
    }
  }
};

/// Running averages of the batches' means and deviations, which stand in for them once the model is trained.
template <Real Scalar>
class OutputNormaliser {
  using Vector = Eigen::VectorX<Scalar>;

 public:
  explicit OutputNormaliser(Index outputs) : mean_(Vector::Zero(outputs)), deviation_(Vector::Ones(outputs)) {}
  OutputNormaliser(Index outputs, Vector mean, Vector deviation)
      : mean_(std::move(mean)), deviation_(std::move(deviation)) {
    if (mean_.size() != outputs || deviation_.size() != outputs || !mean_.allFinite())
      reject("Network", "this shape needs ", outputs, " finite numbers in ", option("output_mean"), " and in ",
             option("output_deviation"));
    for (const Scalar value : deviation_) check_above_zero("Network", "output_deviation", double(value));
  }

  [[nodiscard]] const Vector& mean() const { return mean_; }
  [[nodiscard]] const Vector& deviation() const { return deviation_; }

  void observe(const NormalisedBatch<Scalar>& batch) {
    constexpr Index kWindow = 20;
    batches_ = std::min(batches_ + 1, kWindow);
    const Scalar share = Scalar(1) / Scalar(batches_);
    mean_ = (1 - share) * mean_ + share * batch.mean;
    deviation_ = (1 - share) * deviation_ + share * batch.deviation;
  }

  void apply(RowMatrix<Scalar>& outputs) const {
    for (Index k = 0; k < outputs.cols(); ++k) outputs.col(k) = (outputs.col(k).array() - mean_[k]) / deviation_[k];
  }

 private:
  Vector mean_;
  Vector deviation_;
  Index batches_ = 0;
};

}  // namespace pairrank::detail
