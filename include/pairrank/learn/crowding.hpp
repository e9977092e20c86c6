#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include <pairrank/learn/detail/row_checks.hpp>
#include <pairrank/pairs/product.hpp>

namespace pairrank {
namespace detail {

/// Scales each row to length 1, leaving a zero row as it is. A row's result does not depend on its place.
template <Real Scalar>
void scale_to_unit_rows(RowMatrix<Scalar>& rows) {
  for (Index row = 0; row < rows.rows(); ++row) {
    const double length = std::sqrt(simd::kernels<Scalar>().sum_of_squares(rows.row(row).data(), rows.cols()));
    if (length > 0) rows.row(row) *= Scalar(1 / length);
  }
}

/// Each unit row's mean cosine with its two nearest prototypes.
template <Real Scalar>
Eigen::VectorXd nearness_to(const RowMatrix<Scalar>& units, const RowMatrix<Scalar>& prototypes) {
  constexpr Index kBlockRows = 192;
  Eigen::VectorXd nearness(units.rows());
  for (Index first = 0; first < units.rows(); first += kBlockRows) {
    RowMatrix<Scalar> cosines =
        product(units.middleRows(first, std::min(kBlockRows, units.rows() - first)), prototypes.transpose());
    for (Index i = 0; i < cosines.rows(); ++i) {
      Index nearest = 0;
      const Scalar best = cosines.row(i).maxCoeff(&nearest);
      cosines(i, nearest) = -1;
      nearness[first + i] = (double(best) + double(cosines.row(i).maxCoeff())) / 2;
    }
  }
  return nearness;
}

}  // namespace detail

/// Lowers the scores of embeddings that lie where identities are crowded, which is where false accepts come from.
/// A unit embedding is multiplied by 1 - strength * (nearness - typical), at least 1/16, where its nearness is its
/// mean cosine with the two nearest prototypes.
template <Real Scalar>
class Crowding {
 public:
  /// `prototypes` has two unit rows or more. @throws std::invalid_argument for fewer, or a number that is not finite.
  Crowding(RowMatrix<Scalar> prototypes, double typical, double strength)
      : prototypes_(std::move(prototypes)), typical_(typical), strength_(strength) {
    detail::check_training_rows<Scalar>("Crowding", "prototypes", prototypes_, 2);
    detail::check_zero_or_more("Crowding", "strength", strength);
    if (!std::isfinite(typical)) detail::reject("Crowding", "`typical` is ", typical, "; pass a cosine");
  }

  [[nodiscard]] const RowMatrix<Scalar>& prototypes() const { return prototypes_; }
  [[nodiscard]] double typical() const { return typical_; }
  [[nodiscard]] double strength() const { return strength_; }

  /// Gives each row its corrected length. The result is compared by dot product.
  [[nodiscard]] RowMatrix<Scalar> correct(RowMatrix<Scalar> embeddings) const {
    detail::check_model_width("Crowding", embeddings.cols(), prototypes_.cols());
    detail::scale_to_unit_rows(embeddings);
    const Eigen::VectorXd nearness = detail::nearness_to(embeddings, prototypes_);
    for (Index row = 0; row < embeddings.rows(); ++row)
      embeddings.row(row) *= Scalar(std::max(0.0625, std::fma(strength_, typical_ - nearness[row], 1.0)));
    return embeddings;
  }

 private:
  RowMatrix<Scalar> prototypes_;
  double typical_;
  double strength_;
};

}  // namespace pairrank
