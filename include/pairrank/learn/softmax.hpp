#pragma once

#include <cmath>
#include <iterator>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/learn/batch.hpp>
#include <pairrank/learn/detail/row_checks.hpp>

namespace pairrank {
namespace detail {

/// The mean over rows of weight * -log softmax(logits)[class]. Adds its gradient to `gradient`.
template <Real Scalar>
double add_cross_entropy(std::string_view function, const RowsRef<Scalar>& logits, std::span<const int> classes,
                         std::span<const double> weights, RowMatrix<Scalar>& gradient) {
  const auto count = double(logits.rows());
  Eigen::Array<Scalar, 1, Eigen::Dynamic> odds(logits.cols());
  CompensatedSum loss;
  for (Index row = 0; row < logits.rows(); ++row) {
    const int truth = classes[row];
    if (truth < 0 || truth >= logits.cols())
      reject(function, "there is a class ", truth, " but the logits have ", logits.cols(), " columns",
             cure("number the classes from 0, as encode_labels does"));
    const Scalar largest = logits.row(row).maxCoeff();
    odds = (logits.row(row).array() - largest).exp();
    const auto total = double(odds.sum());
    loss += weights[row] * (std::log(total) + double(largest - logits(row, truth)));
    gradient.row(row).array() += Scalar(weights[row] / (count * total)) * odds;
    gradient(row, truth) -= Scalar(weights[row] / count);
  }
  return loss.value() / count;
}

}  // namespace detail

/// Softmax cross-entropy as a `BatchLoss`, for a model with one output for each class.
class SoftmaxLoss {
 public:
  /// `classes` holds, for each row of the data, its class from 0.
  explicit SoftmaxLoss(std::vector<int> classes) : classes_(std::move(classes)) {}

  template <Real Scalar>
  double operator()(const Batch<Scalar>& batch, BatchGradient<Scalar>& gradient) const {
    std::vector<int> classes;
    classes.reserve(batch.rows.size());
    for (const Index row : batch.rows) {
      if (row >= std::ssize(classes_))
        reject("SoftmaxLoss", option("classes"), " has no entry ", detail::at_row(row), cure("pass one for each row"));
      classes.push_back(classes_[row]);
    }
    return detail::add_cross_entropy<Scalar>("SoftmaxLoss", batch.scores, classes, batch.weights, gradient.scores);
  }

 private:
  std::vector<int> classes_;
};

}  // namespace pairrank
