#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include <pairrank/learn/detail/row_checks.hpp>
#include <pairrank/learn/detail/unit_rows.hpp>

namespace pairrank {
namespace detail {

/// Each unit row's mean cosine with its two nearest prototypes.
template <Real Scalar>
Eigen::VectorXd nearness_to(const RowMatrix<Scalar>& units, const RowMatrix<Scalar>& prototypes) {
  Eigen::VectorXd nearness(units.rows());
  for_each_row_of_cosines(units, prototypes, [&](Index row, std::span<Scalar> cosines) {
    Eigen::Map<Eigen::VectorX<Scalar>> all(cosines.data(), prototypes.rows());
    Index nearest = 0;
    const double best = all.maxCoeff(&nearest);
    all[nearest] = -1;
    nearness[row] = (best + double(all.maxCoeff())) / 2;
  });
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
    if (!std::isfinite(typical)) reject("Crowding", option("typical"), " is ", typical, cure("pass a cosine"));
  }

  [[nodiscard]] const RowMatrix<Scalar>& prototypes() const { return prototypes_; }
  [[nodiscard]] double typical() const { return typical_; }
  [[nodiscard]] double strength() const { return strength_; }

  /// Gives each row its corrected length. The result is compared by dot product.
  [[nodiscard]] RowMatrix<Scalar> correct(RowMatrix<Scalar> embeddings) const {
    detail::check_model_width("Crowding", embeddings.cols(), prototypes_.cols());
    detail::scale_to_unit_rows(embeddings);
    const Eigen::VectorXd nearness = detail::nearness_to(embeddings, prototypes_);
    constexpr double kShortest = 1.0 / 16;  // a length of 0 or less would lose the row's direction
    for (Index row = 0; row < embeddings.rows(); ++row) {
      const double length = std::fma(strength_, typical_ - nearness[row], 1.0);
      embeddings.row(row) *= Scalar(std::max(kShortest, length));
    }
    return embeddings;
  }

 private:
  RowMatrix<Scalar> prototypes_;
  double typical_;
  double strength_;
};

}  // namespace pairrank
