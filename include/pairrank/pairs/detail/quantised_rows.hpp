#pragma once
// Rows as bytes, with the terms of a bound that no score exceeds.
//
// Let x be a row as the float kernels see it, times a power of two that brings the longest near 1, and u = x - mean.
//   x.y = u.v + a(x) + a(y),  with a(x) = mean.u + |mean|^2 / 2;
//   -|x - y|^2 / 2 = u.v + a(x) + a(y),  with a(x) = -|u|^2 / 2.
// A rotation keeps u.v. After it write u = s (q + e) and v = t (p + f), with integer q and p and the steps s and t:
//   u.v / (s t) = q.p + e.(p + f / 2) + f.(q + e / 2) <= q.p + m(u) + m(v),
// where m(u) = (b |e|^2 + |q + e / 2|^2 / b) / 2 for any balance b > 0, because g.h <= (b |g|^2 + |h|^2 / b) / 2.
// So the score is at most s t (q.p + m(u) + m(v)) + a(x) + a(y). Every rounding is paid for by raising m or a:
// - A chain of d FMAs errs by at most (d + 2) eps (|x|^2 + |y|^2) / 2, or for the distance by (d + 2) eps
//   (|u|^2 + |v|^2), plus d times the least normal number for underflow. The cosine of two whole rows errs by
//   less than two more FMAs would.
// - The kernel rounds its integer sum, and the sum's product with t, by less than 2^-22 of the sum, which is at most
//   |q|^2 / 2 + m(u) and the same for v. Its FMA needs nothing: rounding never takes a value under a float bar.
// - The doubles of this file err by far less than (d + 64) 2^-48 (|x|^2 + |mean|^2).
//
// With terms the score is g c + h, where g >= 0 is the sum of the two rows' scales and h that of their offsets. It
// rises with c, and rounding keeps order, so the kernel may put the bound in the place of c. Since |c| and |a| are
// under 32, the float roundings of the score and of that test come to less than 2^-15 g plus 2^-21 of each offset's
// size.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/packed_rows.hpp>
#include <pairrank/pairs/simd/jobs.hpp>
#include <pairrank/pairs/simd/screen_job.hpp>

namespace pairrank::detail {

/// A float no greater than `value`, or as good as one: every bound lies far within 2^100.
inline float float_below(double value) {
  const double bounded = std::clamp(value, -0x1p100, 0x1p100);
  return float(bounded - std::abs(bounded) * 0x1p-22 - 0x1p-120);
}

/// The orthogonal Walsh-Hadamard transform of a power of two of values.
inline void hadamard(std::span<double> values) {
  for (std::size_t half = 1; half < values.size(); half *= 2)
    for (std::size_t first = 0; first < values.size(); first += 2 * half)
      for (std::size_t k = first; k < first + half; ++k) {
        const double difference = values[k] - values[k + half];
        values[k] += values[k + half];
        values[k + half] = difference;
      }
  const double scale = 1 / std::sqrt(double(values.size()));
  for (double& value : values) value *= scale;
}

/// s, m and a of one row, and the sum of its q.
struct RowBound {
  float step = 0;
  std::int32_t margin = 0;
  float offset = 0;
  std::int32_t sum = 0;
};

/// A row's scale and offset, as the screening kernels take them.
struct RaisedTerms {
  float gain = 0;
  float shift = 0;
};

enum class Side { rows, columns };

/// The mean, rotation and balance, fitted to a sample. They decide how tight the bound is, never whether it holds.
template <Real T>
class Quantiser {
 public:
  /// Whether the sums fit 32 bits, and the scale of the rows leaves room above the underflow.
  static bool suits(const KernelOperands<T>& operands) {
    if (operands.left.depth() > 65536 || longest(operands) == 0) return false;
    if (std::abs(std::ilogb(longest(operands))) > std::numeric_limits<T>::max_exponent / 3) return false;
    // So that no bound with terms passes 2^100.
    const auto moderate = [&](simd::Terms<T> largest) {
      return double(largest.scale) < 0x1p60 && double(largest.offset) < 0x1p60 * longest(operands) * longest(operands);
    };
    return moderate(operands.left.terms().largest()) && moderate(operands.right.terms().largest());
  }

  Quantiser(const KernelOperands<T>& operands, std::span<const simd::ScaledRow<T>> sample,
            const simd::ScreenKernel& kernel)
      : kernel_(kernel),
        form_(operands.form),
        unit_(std::ldexp(1.0, -std::ilogb(longest(operands)))),
        mean_(operands.left.depth()),
        signs_(mean_.size()) {
    RandomStream random(0);
    for (double& sign : signs_) sign = random.below(2) == 0 ? 1 : -1;
    for (const auto& row : sample)
      for (Index k = 0; k < depth(); ++k) mean_[k] += scaled(row, k) / double(sample.size());
    signed_mean_ = mean_;
    negate_tail(signed_mean_);
    for (Index k = 0; k < depth(); ++k) {
      mean_product_ += mean_[k] * signed_mean_[k];
      mean_squares_ += mean_[k] * mean_[k];
    }
    fit_rotation_and_balance(sample.first(std::min<std::size_t>(sample.size(), 48)));
  }

  [[nodiscard]] const simd::ScreenKernel& kernel() const { return kernel_; }
  [[nodiscard]] Index quads() const { return round_up(depth(), 8) / 4; }
  [[nodiscard]] bool has_one_side() const { return form_.negative_coordinates == 0; }

  /// What a comparison is multiplied by on its way to the bound.
  [[nodiscard]] double score_unit() const { return unit_ * unit_ * (is_distance() ? 0.5 : 1); }

  /// What the bound of a pair must reach, less its row's offset, for its score to reach `floor`.
  [[nodiscard]] float bar(T floor, const RowBound& row) const {
    if (form_.comparison == Comparison::cosine && floor <= -1) return -std::numeric_limits<float>::infinity();
    return float_below(double(floor) * score_unit() - double(row.offset));
  }

  /// A row's terms in the bound's unit, with the offset raised to pay for the roundings that they bring.
  [[nodiscard]] RaisedTerms raised(simd::Terms<T> terms) const {
    const double offset = double(terms.offset) * score_unit();
    const double underflow = double(std::numeric_limits<T>::min()) * score_unit() + 0x1p-100;
    const double slack = 0x1p-15 * double(terms.scale) + 0x1p-21 * std::abs(offset) + underflow;
    return {float(terms.scale), -float_below(-offset - slack)};
  }

  /// The bar of a row with terms.
  [[nodiscard]] float bar(T floor, RaisedTerms row) const {
    return float_below(double(floor) * score_unit() - double(row.shift));
  }

  using Scratch = std::vector<double>;

  /// Writes 4 * `quads()` bytes.
  RowBound quantise(simd::ScaledRow<T> row, Side side, Scratch& u, std::uint8_t* bytes) const {
    centre(row, u);
    const double offset = offset_of(u);
    if (side == Side::columns) negate_tail(u);
    if (rotates_) rotate(u);
    const Rounding rounding = round_to_levels(u);
    const double margin = (balance_ * rounding.errors + rounding.lengths / balance_) / 2;
    std::int32_t sum = 0;
    const Index count = depth();
    const double* levels = u.data();
    const int bias = kernel_.row_bias;
    for (Index k = 0; k < count; ++k) {
      const auto level = std::int32_t(levels[k]);
      sum += level;
      bytes[k] = std::uint8_t(level + bias);
    }
    std::fill(bytes + count, bytes + 4 * quads(), std::uint8_t(bias));
    // |q|^2 / 2 is at most the lengths plus a quarter of the errors.
    const double rounded_margin = margin + 0x1p-21 * (margin + rounding.lengths + rounding.errors) + 1;
    return {rounding.step, std::int32_t(rounded_margin), -float_below(-offset), sum};
  }

 private:
  struct Rounding {
    float step;
    double errors;   ///< |e|^2
    double lengths;  ///< |q + e / 2|^2
  };

  static double longest(const KernelOperands<T>& operands) {
    return std::max(operands.left.longest(), operands.right.longest());
  }
  [[nodiscard]] bool is_distance() const { return form_.comparison == Comparison::euclidean; }
  [[nodiscard]] Index depth() const { return std::ssize(mean_); }
  [[nodiscard]] double scaled(simd::ScaledRow<T> row, Index k) const {
    return double(row.values[k] * row.scale) * unit_;
  }

  void centre(simd::ScaledRow<T> row, Scratch& u) const {
    u.resize(mean_.size());
    for (Index k = 0; k < depth(); ++k) u[k] = scaled(row, k) - mean_[k];
  }

  void negate_tail(std::span<double> values) const {
    for (double& value : values.last(form_.negative_coordinates)) value = -value;
  }

  [[nodiscard]] double offset_of(const Scratch& u) const {
    using Limits = std::numeric_limits<T>;
    double centred = 0;
    double whole = 0;
    double along_mean = 0;
    for (Index k = 0; k < depth(); ++k) {
      centred += u[k] * u[k];
      whole += (u[k] + mean_[k]) * (u[k] + mean_[k]);
      along_mean += u[k] * signed_mean_[k];
    }
    const auto d = double(depth());
    const double slack = (d + 4) * double(Limits::epsilon()) * (is_distance() ? centred : whole / 2) +
                         d * double(Limits::min()) * unit_ * unit_ + (d + 64) * 0x1p-48 * (whole + mean_squares_);
    return slack + (is_distance() ? -centred / 2 : along_mean + mean_product_ / 2);
  }

  /// Spreads a few large coordinates over all. Two overlapping transforms cover a depth that is no power of two.
  void rotate(std::span<double> u) const {
    const std::size_t size = std::bit_floor(u.size());
    for (const std::span<double> part : {u.first(size), u.last(size)}) {
      for (Index k = 0; k < depth(); ++k) u[k] *= signs_[k];
      hadamard(part);
      if (size == u.size()) return;
    }
  }

  /// Replaces u by q.
  Rounding round_to_levels(std::span<double> u) const {
    double largest = 0;
    for (const double value : u) largest = std::max(largest, std::abs(value));
    Rounding rounding{float(std::max(largest / kernel_.levels, 0x1p-60)), 0, 0};
    const double scale = 1 / double(rounding.step);
    for (double& value : u) {
      constexpr double kNoFraction = 0x1.8p52;
      const double exact = value * scale;
      value = (exact + kNoFraction) - kNoFraction;
      rounding.errors += (exact - value) * (exact - value);
      rounding.lengths += (exact + value) * (exact + value) / 4;
    }
    return rounding;
  }

  void fit_rotation_and_balance(std::span<const simd::ScaledRow<T>> sample) {
    Scratch scratch;
    double plain_steps = 0;
    for (const bool rotated : {false, true}) {
      double steps = 0;
      double errors = 1;
      double lengths = 1;
      for (const auto& row : sample) {
        centre(row, scratch);
        if (rotated) rotate(scratch);
        const Rounding rounding = round_to_levels(scratch);
        steps += double(rounding.step);
        errors += rounding.errors;
        lengths += rounding.lengths;
      }
      if (rotated && steps > 0.8 * plain_steps) return;
      plain_steps = steps;
      rotates_ = rotated;
      balance_ = std::clamp(std::sqrt(lengths / errors), 4.0, 4096.0);
    }
  }

  const simd::ScreenKernel& kernel_;
  PairForm form_;
  double unit_;
  std::vector<double> mean_;
  std::vector<double> signs_;
  std::vector<double>
      signed_mean_;  ///< With the form's negative coordinates negated, as they are on the columns' side.
  double mean_product_ = 0;
  double mean_squares_ = 0;
  bool rotates_ = false;
  double balance_ = 1;
};

/// The listed rows, quantised, in that order: a byte a coordinate.
class QuantisedRows {
 public:
  template <Real T>
  QuantisedRows(const Quantiser<T>& quantiser, const PackedRows<T>& rows, std::span<const Index> ids, Side side,
                ThreadTeam& team)
      : stride_(4 * quantiser.quads()), bounds_(ids.size()) {
    // The kernels read a whole last block, and fetch one more.
    const Index padding = 3 * stride_ * simd::kBlockRows;
    bytes_.resize(std::ssize(ids) * stride_ + padding);
    constexpr Index kTask = 256;
    team.for_each(divide_up(std::ssize(ids), kTask), [&](Index task, int) {
      typename Quantiser<T>::Scratch scratch;
      for (Index row = task * kTask; row < std::min((task + 1) * kTask, std::ssize(ids)); ++row)
        bounds_[row] = quantiser.quantise(rows[ids[row]], side, scratch, bytes_.data() + row * stride_);
    });
  }

  [[nodiscard]] const std::uint8_t* bytes(Index row) const { return bytes_.data() + row * stride_; }
  [[nodiscard]] const RowBound& bound(Index row) const { return bounds_[row]; }

 private:
  Index stride_;
  std::vector<std::uint8_t> bytes_;
  std::vector<RowBound> bounds_;
};

}  // namespace pairrank::detail
