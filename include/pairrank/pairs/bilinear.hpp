#pragma once

#include <cmath>
#include <limits>
#include <type_traits>
#include <utility>

#include <Eigen/Eigenvalues>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/listed_rows.hpp>
#include <pairrank/pairs/product.hpp>
#include <pairrank/pairs/row_lengths.hpp>
#include <pairrank/pairs/similarity.hpp>

namespace pairrank {

/// The similarity x'Ay for a symmetric A, definite or not. It is kept as A = F'SF, with S a diagonal of signs, because
/// (Ax).y and (Ay).x round differently and (Fx)'S(Fy) is symmetric to the bit.
class Bilinear : public detail::LengthGuard<Bilinear> {
 public:
  /// @throws std::invalid_argument unless `matrix` is square, finite and symmetric up to rounding.
  template <RealMatrix A>
  explicit Bilinear(const A& matrix) {
    // A dependent type, so that only programs that call this compile the decomposition.
    using Square = Eigen::MatrixX<std::common_type_t<typename A::Scalar, double>>;
    if (matrix.rows() != matrix.cols() || matrix.rows() == 0)
      reject("Bilinear", option("matrix"), " is ", matrix.rows(), " by ", matrix.cols(), cure("pass a square matrix"));
    const Square& square = matrix.template cast<double>();
    detail::check_finite<double>("Bilinear", "matrix", square);
    const double rounding = std::sqrt(double(std::numeric_limits<typename A::Scalar>::epsilon()));
    if ((square - square.transpose()).cwiseAbs().maxCoeff() > rounding * square.cwiseAbs().maxCoeff())
      reject("Bilinear", option("matrix"), " is not symmetric, and pairs have no order",
             cure("pass (A + A.transpose()) / 2"));
    const Eigen::SelfAdjointEigenSolver<Square> spectrum(square);
    factor_.resize(square.rows(), square.cols());
    for (Index row = 0; row < factor_.rows(); ++row) {
      const Index rank = factor_.rows() - 1 - row;
      factor_.row(row) = std::sqrt(std::abs(spectrum.eigenvalues()[rank])) * spectrum.eigenvectors().col(rank);
      negative_coordinates_ += Index(spectrum.eigenvalues()[rank] < 0);
    }
  }

  /// From the stored parameters: F, and the number of its last rows whose sign is negative.
  Bilinear(RowMatrix<double> factor, Index negative_coordinates)
      : factor_(std::move(factor)), negative_coordinates_(negative_coordinates) {
    if (factor_.size() == 0)
      reject("Bilinear", option("factor"), " is empty", cure("pass at least one row and one column"));
    detail::check_finite<double>("Bilinear", "factor", factor_);
    if (negative_coordinates < 0 || negative_coordinates > factor_.rows())
      reject("Bilinear", option("negative_coordinates"), " is ", negative_coordinates,
             cure("pass 0 to ", factor_.rows()));
  }

  [[nodiscard]] const RowMatrix<double>& factor() const { return factor_; }
  [[nodiscard]] Index negative_coordinates() const { return negative_coordinates_; }
  [[nodiscard]] static constexpr Comparison comparison() { return Comparison::dot; }

  /// Fx for each row x, in the precision of `rows`.
  template <RealMatrix X>
  [[nodiscard]] RowMatrix<typename X::Scalar> embed(const X& rows) const {
    using Scalar = typename X::Scalar;
    if (rows.cols() != factor_.cols())
      reject("Bilinear", "the rows have ", rows.cols(), " columns but the form has ", factor_.cols(),
             cure("pass the features that it was made for"));
    const RowsRef<Scalar> data(rows.matrix());
    check_scale(data);
    return detail::product(data, RowsRef<Scalar>(factor_.cast<Scalar>()).transpose());
  }

  /// One pair's score, with the bits that it has in `pair_roc`.
  template <RealMatrix A, RealMatrix B>
  [[nodiscard]] typename A::Scalar operator()(const A& a, const B& b) const {
    return detail::score_two_rows("Bilinear", embed(detail::two_rows("Bilinear", a, b)),
                                  {comparison(), negative_coordinates_});
  }

 private:
  RowMatrix<double> factor_;
  Index negative_coordinates_ = 0;
};

}  // namespace pairrank
