#pragma once
// The first step of the screening bound: a score is at most the product of two centred rows, plus an offset for each.
//
// Let x be a row as the float kernels see it, times a power of two that brings the longest near 1, and u = x - mean.
//   x.y = u.v + a(x) + a(y),  with a(x) = mean.u + |mean|^2 / 2;
//   -|x - y|^2 / 2 = u.v + a(x) + a(y),  with a(x) = -|u|^2 / 2.
// Roundings are paid for by raising a:
// - A chain of d FMAs errs by at most (d + 2) eps (|x|^2 + |y|^2) / 2, or for the distance by (d + 2) eps
//   (|u|^2 + |v|^2), plus d times the least normal number for underflow. The cosine of two whole rows errs by less than
//   two more FMAs would. Clamping raises no cosine above -1, which x.y with that allowance reaches.
// - The doubles of all the steps err by far less than (d + 64) 2^-48 (|x|^2 + |mean|^2).
//
// With terms the score is g c + h, where c is the comparison, g >= 0 the sum of the two rows' scales and h that of
// their offsets. It rises with c, and rounding keeps order, so the kernel may put the bound in the place of c. Since
// |c| and |a| are under 32, the float roundings of the score and of that test come to less than 2^-15 g plus 2^-21 of
// each offset's size, by which the offsets are raised.

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

#include <pairrank/core/sort.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/packed_rows.hpp>
#include <pairrank/pairs/simd/dispatch.hpp>
#include <pairrank/pairs/simd/jobs.hpp>

namespace pairrank::detail {

/// A float no greater than `value`, or as good as one: every bound lies far within 2^100.
inline float float_below(double value) {
  const double bounded = std::clamp(value, -0x1p100, 0x1p100);
  return float(bounded - std::abs(bounded) * 0x1p-22 - 0x1p-120);
}

inline float float_above(double value) { return -float_below(-value); }

/// A row's scale and offset, as the screening kernels take them.
struct RaisedTerms {
  float gain = 0;
  float shift = 0;
};

enum class Side { rows, columns };

struct CentredRow {
  double squares = 0;  ///< |u|^2
  float offset = 0;    ///< a, raised.
};

/// The mean is a sample's. It decides how tight the bound is, never whether it holds.
template <Real T>
class Centring {
 public:
  /// Whether the byte sums fit 32 bits, and the rows and their terms keep far from underflow and overflow.
  static bool suits(const KernelOperands<T>& operands) {
    const double length = longest(operands);
    if (operands.left.depth() > 65536 || length == 0) return false;
    if (std::abs(std::ilogb(length)) > std::numeric_limits<T>::max_exponent / 3) return false;
    const auto moderate = [&](simd::Terms<T> largest) {
      return double(largest.scale) < 0x1p60 && double(largest.offset) < 0x1p60 * length * length;
    };
    return moderate(operands.left.terms().largest()) && moderate(operands.right.terms().largest());
  }

  Centring(const KernelOperands<T>& operands, std::span<const simd::ScaledRow<T>> sample)
      : form_(operands.form),
        unit_(std::ldexp(1.0, -std::ilogb(longest(operands)))),
        score_unit_(unit_ * unit_ * (is_distance() ? 0.5 : 1)),
        mean_(operands.left.depth()) {
    const double share = unit_ / double(sample.size());
    for (const auto& row : sample)
      for (Index k = 0; k < depth(); ++k) mean_[k] += share * double(row.values[k] * row.scale);
    signed_mean_ = mean_;
    negate_last(signed_mean_);
    mean_product_ = std::inner_product(mean_.begin(), mean_.end(), signed_mean_.begin(), 0.0);
    mean_squares_ = std::inner_product(mean_.begin(), mean_.end(), mean_.begin(), 0.0);
  }

  [[nodiscard]] Index depth() const { return std::ssize(mean_); }
  [[nodiscard]] bool has_one_side() const { return form_.negative_coordinates == 0; }

  /// Writes u, with the form's negative coordinates negated on the side of the columns.
  CentredRow centre(simd::ScaledRow<T> row, Side side, std::vector<double>& u) const {
    u.resize(depth());
    const auto [squares, along_mean, uncentred] =
        simd::kernels<T>().centre_row({row, unit_, mean_.data(), signed_mean_.data(), depth(), u.data()});
    // No checked row is longer than 2 here, so neither is the mean.
    if (!(squares < 32)) refuse_overwritten();
    if (side == Side::columns) negate_last(u);

    const auto d = double(depth());
    const double chain = (d + 4) * double(Limits::epsilon()) * (is_distance() ? squares : uncentred / 2);
    const double underflow = d * double(Limits::min()) * unit_ * unit_;
    const double doubles = (d + 64) * 0x1p-48 * (uncentred + mean_squares_);
    const double offset = is_distance() ? -squares / 2 : along_mean + mean_product_ / 2;
    return {squares, float_above(offset + (chain + underflow + doubles))};
  }

  [[nodiscard]] RaisedTerms raised(simd::Terms<T> terms) const {
    const double offset = double(terms.offset) * score_unit_;
    const double underflow = double(Limits::min()) * score_unit_ + 0x1p-100;
    const double slack = 0x1p-15 * double(terms.scale) + 0x1p-21 * std::abs(offset) + underflow;
    return {float(terms.scale), float_above(offset + slack)};
  }

  /// What the rest of a pair's bound must reach for its score to reach `floor`, when its row brings `own_part`.
  [[nodiscard]] float bar(T floor, float own_part) const { return float_below(floor * score_unit_ - own_part); }

 private:
  using Limits = std::numeric_limits<T>;

  static double longest(const KernelOperands<T>& operands) {
    return std::max(operands.left.longest(), operands.right.longest());
  }
  [[nodiscard]] bool is_distance() const { return form_.comparison == Comparison::euclidean; }

  void negate_last(std::vector<double>& vector) const {
    for (double& value : std::span(vector).last(form_.negative_coordinates)) value = -value;
  }

  PairForm form_;
  double unit_;
  double score_unit_;  ///< What a comparison is multiplied by on its way to the bound.
  std::vector<double> mean_;
  std::vector<double> signed_mean_;  ///< With the form's negative coordinates negated.
  double mean_product_ = 0;
  double mean_squares_ = 0;
};

}  // namespace pairrank::detail
