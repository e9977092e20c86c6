#pragma once

#include <cmath>
#include <numbers>
#include <utility>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/learn/detail/row_checks.hpp>
#include <pairrank/learn/detail/unit_rows.hpp>
#include <pairrank/pairs/product.hpp>
#include <pairrank/pairs/similarity.hpp>

namespace pairrank {

/// Two-covariance PLDA: an embedding, scaled to the length sqrt(d), is `mean` plus a normal vector for the person plus
/// normal noise. A pair's score is the log-likelihood ratio of one person against two.
template <Real Scalar>
class Plda {
 public:
  /// Each row of `transform` is a direction in which the noise has variance 1 and people have the variance `between`.
  /// @throws std::invalid_argument unless the sizes agree, all is finite and no variance is negative.
  Plda(Eigen::VectorXd mean, RowMatrix<double> transform, Eigen::VectorXd between)
      : mean_(std::move(mean)), transform_(std::move(transform)), between_(std::move(between)) {
    detail::check_training_rows<double>("Plda", "transform", transform_, 1);
    detail::check_length("Plda", "between", between_.size(), "transform", transform_.rows());
    if (mean_.size() != transform_.cols() || !mean_.allFinite())
      reject("Plda", option("mean"), " must hold ", transform_.cols(), " finite numbers, one for each column");
    for (const double variance : between_) detail::check_zero_or_more("Plda", "between", variance);
  }

  [[nodiscard]] const Eigen::VectorXd& mean() const { return mean_; }
  [[nodiscard]] const RowMatrix<double>& transform() const { return transform_; }
  [[nodiscard]] const Eigen::VectorXd& between() const { return between_; }

  /// `transform`, with each direction weighed as the score weighs it.
  [[nodiscard]] RowMatrix<double> projection() const {
    const Eigen::VectorXd gains = (between_.array() / (1 + 2 * between_.array())).sqrt();
    return gains.asDiagonal() * transform_;
  }

  /// Vectors whose dot product is the part of the score that depends on both rows.
  [[nodiscard]] RowMatrix<Scalar> project(RowMatrix<Scalar> embeddings) const {
    detail::check_model_width("Plda", embeddings.cols(), mean_.size());
    detail::scale_to_unit_rows(embeddings);
    embeddings *= Scalar(std::sqrt(double(mean_.size())));
    embeddings.rowwise() -= mean_.transpose().template cast<Scalar>();
    const RowMatrix<Scalar> map = projection().template cast<Scalar>();
    return detail::product(embeddings, map.transpose());
  }

  /// The rest of the score, as an offset for each of the vectors that `project` gave.
  [[nodiscard]] RowTerms row_terms(const RowsRef<Scalar>& projected) const {
    detail::check_model_width("Plda", projected.cols(), between_.size());
    double constant = 0;
    for (const double variance : between_) constant += std::log1p(variance) / 2 - std::log1p(2 * variance) / 4;
    const Eigen::VectorXd weights = -between_.array() / (2 * (1 + between_.array()));
    Eigen::VectorXd offsets = Eigen::VectorXd::Constant(projected.rows(), constant);
    for (Index row = 0; row < projected.rows(); ++row)
      for (Index k = 0; k < projected.cols(); ++k)
        offsets[row] = std::fma(weights[k] * projected(row, k), double(projected(row, k)), offsets[row]);
    const Eigen::VectorXd halves = Eigen::VectorXd::Constant(projected.rows(), 0.5);
    return {halves, offsets, halves, offsets};
  }

  /// Adds two columns to those vectors, so that the whole score is their dot product with the last column counted
  /// negatively. Offsets q and r add up to (q / c + c) (r / c + c) / 2 - (q / c - c) (r / c - c) / 2.
  [[nodiscard]] RowMatrix<Scalar> with_offsets(const RowMatrix<Scalar>& projected) const {
    constexpr double kBalance = 8;  // c: near the root of a usual offset, where the two products cancel least
    const Eigen::VectorXd offsets = row_terms(projected).probe_offsets;
    RowMatrix<Scalar> points(projected.rows(), projected.cols() + 2);
    points.leftCols(projected.cols()) = projected;
    for (Index row = 0; row < points.rows(); ++row) {
      points(row, projected.cols()) = Scalar((offsets[row] / kBalance + kBalance) / std::numbers::sqrt2);
      points(row, projected.cols() + 1) = Scalar((offsets[row] / kBalance - kBalance) / std::numbers::sqrt2);
    }
    return points;
  }

 private:
  Eigen::VectorXd mean_;
  RowMatrix<double> transform_;
  Eigen::VectorXd between_;
};

}  // namespace pairrank
