#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/learn/detail/row_checks.hpp>
#include <pairrank/learn/fit.hpp>

namespace pairrank {

/// What is done to the columns before a back end is fitted or applied.
enum class ColumnCentring {
  none,
  mean,         ///< Take off the training rows' mean. It helps speaker embeddings, and harms some of faces.
  standardise,  ///< Also divide by their deviations, for columns of very different scales. At most 1,024 columns.
};

/// Maps each feature x to (x - mean) / deviation.
class Standardiser {
 public:
  /// @throws std::invalid_argument unless the sizes agree, all is finite and each deviation is above 0.
  Standardiser(Eigen::VectorXd mean, Eigen::VectorXd deviation)
      : mean_(std::move(mean)), deviation_(std::move(deviation)) {
    detail::check_length("Standardiser", "deviation", deviation_.size(), "mean", mean_.size());
    if (!detail::all_finite(mean_))
      reject("Standardiser", option("mean"), " is not finite", cure("pass finite numbers"));
    for (const double value : std::span(deviation_.data(), deviation_.size()))
      detail::check_above_zero("Standardiser", "deviation", value);
  }

  [[nodiscard]] const Eigen::VectorXd& mean() const { return mean_; }
  [[nodiscard]] const Eigen::VectorXd& deviation() const { return deviation_; }

  template <RealMatrix Matrix, class Scalar = typename Matrix::Scalar>
  [[nodiscard]] RowMatrix<Scalar> transform(const Matrix& rows) const {
    RowMatrix<Scalar> result = rows.matrix();
    detail::check_model_width("Standardiser::transform", result.cols(), mean_.size());
    detail::check_finite<Scalar>("Standardiser::transform", "rows", result);
    for (Index row = 0; row < result.rows(); ++row)
      for (Index column = 0; column < result.cols(); ++column)
        result(row, column) = Scalar((double(result(row, column)) - mean_[column]) / deviation_[column]);
    return result;
  }

 private:
  Eigen::VectorXd mean_;
  Eigen::VectorXd deviation_;
};

namespace detail {

/// Summed as offsets from a row that counts, so that a constant feature's mean is that constant exactly.
template <Real Scalar>
Eigen::VectorXd column_means(const RowsRef<Scalar>& rows, std::span<const double> weights) {
  const Index heaviest = std::ranges::max_element(weights) - weights.begin();
  const Eigen::VectorXd origin = rows.row(heaviest).template cast<double>();
  Eigen::VectorXd sum = Eigen::VectorXd::Zero(rows.cols());
  CompensatedSum total;
  for (Index row = 0; row < rows.rows(); ++row) {
    sum += weights[row] * (rows.row(row).transpose().template cast<double>() - origin);
    total += weights[row];
  }
  return origin + sum / total.value();
}

}  // namespace detail

/// Each feature's mean and deviation (dividing by n), under optional sample weights. A constant feature gets
/// deviation 1, so it maps to 0.
template <RealMatrix Matrix>
[[nodiscard]] Fit<Standardiser> fit_standardiser(const Matrix& rows, std::span<const double> weights = {}) {
  using Scalar = typename Matrix::Scalar;
  const RowsRef<Scalar> data(rows.matrix());
  detail::check_training_rows<Scalar>("fit_standardiser", "rows", data, 1);
  const std::vector<double> all = detail::weights_or_ones("fit_standardiser", weights, data.rows());
  Eigen::VectorXd mean = detail::column_means<Scalar>(data, all);
  Eigen::VectorXd squares = Eigen::VectorXd::Zero(data.cols());
  detail::CompensatedSum total;
  for (Index row = 0; row < data.rows(); ++row) {
    squares += all[row] * (data.row(row).transpose().template cast<double>() - mean).cwiseAbs2();
    total += all[row];
  }
  Eigen::VectorXd deviation = (squares / total.value()).cwiseSqrt();
  std::replace(deviation.begin(), deviation.end(), 0.0, 1.0);
  return {.model = Standardiser(std::move(mean), std::move(deviation))};
}

}  // namespace pairrank
