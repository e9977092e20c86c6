#pragma once
// The second step of the screening bound, which is optional: a row is shortened to its coordinates on a few axes and
// one more, the length that they leave. Real embeddings have most of their variance on such axes, so little is lost.
//
// Let P have k rows and a norm of at most 1. Then M = I - P'P is positive semidefinite, so by Cauchy and Schwarz
//   u.v = Pu.Pv + u'Mv <= Pu.Pv + sqrt(m(u) m(v)),  with m(u) = u'Mu = |u|^2 - |Pu|^2.
// The axes need not be principal, nor even orthogonal: their norm is measured and divided out.
// In floats we get z in the place of Pu. Each coordinate errs by under (d + 2) eps |u|, so |z - Pu| <= g |u| with
// g = (d + 2) eps sqrt(k). With h = 2 g + g^2, that gives Pu.Pv <= z(u).z(v) + h |u| |v|, and
// m(u) <= (1 + h) |u|^2 - |z|^2. By Cauchy and Schwarz once more,
//   u.v <= z(u).z(v) + r(u) r(v),  with r(u)^2 = (1 + 2 h) |u|^2 - |z|^2,
// which is the product of the shortened rows (z, r). Underflow moves that by less than 2^-90, which r^2 also gets.

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/product.hpp>

namespace pairrank::detail {

class LeadingAxes {
 public:
  /// Rounds of subspace iteration. The variance that the axes hold settles long before the axes themselves do.
  static constexpr int kRounds = 3;

  /// Any axes, one in each row.
  explicit LeadingAxes(RowMatrix<float> axes) : axes_(std::move(axes)) {
    // No eigenvalue of PP' exceeds the largest absolute sum of one of its rows.
    const RowMatrix<double> wide = axes_.cast<double>();
    const RowMatrix<double> overlaps = product(wide, wide.transpose());
    double squared_norm = 1;
    for (Index axis = 0; axis < count(); ++axis) squared_norm = std::max(squared_norm, overlaps.row(axis).lpNorm<1>());
    // The products in doubles err by less than this share.
    const double rounding = double(axes_.size()) * 0x1p-50;
    shrinkage_ = 1 / std::sqrt(squared_norm * (1 + rounding));
  }

  /// About the `count` principal axes of some centred rows, of which there are at least as many, the greatest first.
  static LeadingAxes fitted_to(const RowMatrix<float>& sample, Index count) {
    RowMatrix<float> axes = sample.topRows(count);
    for (int round = 0; round < kRounds; ++round) {
      axes = product(product(axes, sample.transpose()), sample);
      orthonormalise(axes);
    }
    // One pass leaves the axes of small variance leaning on the others.
    orthonormalise(axes);
    return LeadingAxes(std::move(axes));
  }

  [[nodiscard]] Index count() const { return axes_.rows(); }

  /// Fewer axes have no greater norm.
  [[nodiscard]] LeadingAxes first(Index count) const {
    LeadingAxes fewer = *this;
    fewer.axes_ = axes_.topRows(count);
    return fewer;
  }

  [[nodiscard]] RowMatrix<float> project(const RowMatrix<float>& centred) const {
    return product(centred, axes_.transpose());
  }

  /// Writes (z, r) for the row u, from its row of `project` and from |u|^2.
  void shorten(const float* projected, double squares, Eigen::VectorXd& shortened) const {
    shortened.resize(count() + 1);
    shortened.head(count()) = Row<float>(projected, count()).cast<double>() * shrinkage_;
    const double g = double(axes_.cols() + 2) * std::numeric_limits<float>::epsilon() * std::sqrt(double(count()));
    const double h = 2 * g + g * g;
    shortened[count()] = std::sqrt((1 + 2 * h) * squares - shortened.head(count()).squaredNorm() + 0x1p-90);
  }

 private:
  /// Gram and Schmidt's method. An axis of which the earlier ones leave only rounding becomes zero.
  static void orthonormalise(RowMatrix<float>& axes) {
    constexpr float kLeastShareLeft = 1e-6F;
    for (Index axis = 0; axis < axes.rows(); ++axis) {
      auto own = axes.row(axis);
      const float before = own.norm();
      for (Index earlier = 0; earlier < axis; ++earlier) own -= own.dot(axes.row(earlier)) * axes.row(earlier);
      const float left = own.norm();
      own *= left > kLeastShareLeft * before && left > 0x1p-60F ? 1 / left : 0;
    }
  }

  RowMatrix<float> axes_;
  double shrinkage_ = 1;
};

/// The number of axes of equal variance that would make centred rows overlap as much as these do, which is
/// (trace C)^2 / trace C^2 for their covariance C. It is infinite where no two rows overlap.
inline double effective_dimension(const RowMatrix<float>& centred) {
  const RowMatrix<float> products = product(centred, centred.transpose());
  double lengths = 0;
  double overlaps = 0;
  for (Index i = 0; i < products.rows(); ++i)
    for (Index j = 0; j < i; ++j) {
      lengths += double(products(i, i)) * double(products(j, j));
      overlaps += double(products(i, j)) * double(products(i, j));
    }
  return overlaps > 0 ? lengths / overlaps : std::numeric_limits<double>::infinity();
}

}  // namespace pairrank::detail
