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
#include <cstring>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/product.hpp>

namespace pairrank::detail {

/// A matrix of zeros to fill. Eigen's would be slow to compile here, and pairrank::compiled may own none.
template <Real T>
struct PlainRows {
  Index rows;
  Index columns;
  std::vector<T> values = std::vector<T>(rows * columns);

  [[nodiscard]] T* operator[](Index row) { return values.data() + row * columns; }
  [[nodiscard]] const T* operator[](Index row) const { return values.data() + row * columns; }
  [[nodiscard]] StridedMatrix<T> transposed() const { return {values.data(), columns, rows, 1, columns}; }
  [[nodiscard]] StridedMatrix<T> view() const { return {values.data(), rows, columns, columns, 1}; }
  [[nodiscard]] PlainRows first(Index count) const { return {count, columns, {(*this)[0], (*this)[count]}}; }

  [[nodiscard]] PlainRows times(const StridedMatrix<T>& other) const {
    PlainRows out{rows, other.columns};
    multiply_strided(view(), other, out[0], out.columns, Into::overwrite);
    return out;
  }
};

class LeadingAxes {
 public:
  /// Rounds of subspace iteration. The variance that the axes hold settles long before the axes themselves do.
  static constexpr int kRounds = 3;

  /// Any axes, one in each row.
  explicit LeadingAxes(PlainRows<float> axes) : axes_(std::move(axes)) {
    // No eigenvalue of PP' exceeds the largest absolute sum of one of its rows.
    const PlainRows<double> wide{axes_.rows, axes_.columns, {axes_.values.begin(), axes_.values.end()}};
    const PlainRows<double> overlaps = wide.times(wide.transposed());
    double squared_norm = 1;
    for (Index axis = 0; axis < count(); ++axis) {
      double sum = 0;
      for (Index other = 0; other < count(); ++other) sum += std::abs(overlaps[axis][other]);
      squared_norm = std::max(squared_norm, sum);
    }
    // The products in doubles err by less than this share.
    const double rounding = double(axes_.values.size()) * 0x1p-50;
    shrinkage_ = 1 / std::sqrt(squared_norm * (1 + rounding));
  }

  /// About the `count` principal axes of some centred rows, of which there are at least as many, the greatest first.
  static LeadingAxes fitted_to(const PlainRows<float>& sample, Index count) {
    PlainRows<float> axes = sample.first(count);
    for (int round = 0; round < kRounds; ++round) {
      axes = axes.times(sample.transposed()).times(sample.view());
      orthonormalise(axes);
    }
    // One pass leaves the axes of small variance leaning on the others.
    orthonormalise(axes);
    return LeadingAxes(std::move(axes));
  }

  [[nodiscard]] Index count() const { return axes_.rows; }

  /// Fewer axes have no greater norm.
  [[nodiscard]] LeadingAxes first(Index count) const {
    LeadingAxes fewer = *this;
    fewer.axes_ = axes_.first(count);
    return fewer;
  }

  [[nodiscard]] PlainRows<float> project(const PlainRows<float>& centred) const {
    return centred.times(axes_.transposed());
  }

  /// Writes (z, r) for the row u, from its row of `project` and from |u|^2.
  void shorten(const float* projected, double squares, std::vector<double>& shortened) const {
    shortened.resize(count() + 1);
    double kept_squares = 0;
    for (Index axis = 0; axis < count(); ++axis) {
      shortened[axis] = double(projected[axis]) * shrinkage_;
      kept_squares += shortened[axis] * shortened[axis];
    }
    const double g = double(axes_.columns + 2) * std::numeric_limits<float>::epsilon() * std::sqrt(double(count()));
    const double h = 2 * g + g * g;
    shortened[count()] = std::sqrt((1 + 2 * h) * squares - kept_squares + 0x1p-90);
  }

 private:
  static float dot(const float* a, const float* b, Index count) {
    simd::FloatQuad sums{};
    Index k = 0;
    for (; k + 4 <= count; k += 4) sums += quad_at({a, 1}, k) * quad_at({b, 1}, k);
    return std::inner_product(a + k, a + count, b + k, (sums[0] + sums[1]) + (sums[2] + sums[3]));
  }

  static void subtract(simd::ScaledRow<float> row, Index count, float* from) {
    Index k = 0;
    for (; k + 4 <= count; k += 4) {
      const simd::FloatQuad rest = quad_at({from, 1}, k) - quad_at(row, k);
      std::memcpy(from + k, &rest, sizeof rest);
    }
    for (; k < count; ++k) from[k] -= row.values[k] * row.scale;
  }

  static simd::FloatQuad quad_at(simd::ScaledRow<float> row, Index k) {
    return simd::load_scaled<simd::FloatQuad>(row, k);
  }

  /// Gram and Schmidt's method. An axis of which the earlier ones leave only rounding becomes zero.
  static void orthonormalise(PlainRows<float>& axes) {
    constexpr float kLeastShareLeft = 1e-6F;
    const Index depth = axes.columns;
    for (Index axis = 0; axis < axes.rows; ++axis) {
      float* own = axes[axis];
      const float before = std::sqrt(dot(own, own, depth));
      for (Index earlier = 0; earlier < axis; ++earlier)
        subtract({axes[earlier], dot(own, axes[earlier], depth)}, depth, own);
      const float left = std::sqrt(dot(own, own, depth));
      const float scale = left > kLeastShareLeft * before && left > 0x1p-60F ? 1 / left : 0;
      for (Index k = 0; k < depth; ++k) own[k] *= scale;
    }
  }

  PlainRows<float> axes_;
  double shrinkage_ = 1;
};

/// The number of axes of equal variance that would make centred rows overlap as much as these do, which is
/// (trace C)^2 / trace C^2 for their covariance C. It is infinite where no two rows overlap.
inline double effective_dimension(const PlainRows<float>& centred) {
  const PlainRows<float> products = centred.times(centred.transposed());
  double lengths = 0;
  double overlaps = 0;
  for (Index i = 0; i < products.rows; ++i)
    for (Index j = 0; j < i; ++j) {
      lengths += double(products[i][i]) * double(products[j][j]);
      overlaps += double(products[i][j]) * double(products[i][j]);
    }
  return overlaps > 0 ? lengths / overlaps : std::numeric_limits<double>::infinity();
}

}  // namespace pairrank::detail
