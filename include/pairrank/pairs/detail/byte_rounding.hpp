#pragma once
// The last step of the screening bound: the product of two vectors is at most that of their bytes, plus a margin for
// each.
//
// A rotation keeps u.v. After it write u = s (q + e) and v = t (p + f), with integer q and p and the steps s and t:
//   u.v / (s t) = q.p + e.(p + f / 2) + f.(q + e / 2) <= q.p + m(u) + m(v),
// where m(u) = (b |e|^2 + |q + e / 2|^2 / b) / 2 for any balance b > 0, because g.h <= (b |g|^2 + |h|^2 / b) / 2.
// The kernel rounds its integer sum, and the sum's product with t, by less than 2^-22 of the sum, which is at most
// |q|^2 / 2 + m(u) and the same for v; m is raised by that. Its FMA needs nothing: rounding never takes a value under a
// float bar.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/simd/jobs.hpp>

namespace pairrank::detail {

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

/// s and m of one row, the sum of its q, and the offset that centring gave it.
struct RowBound {
  float step = 0;
  std::int32_t margin = 0;
  float offset = 0;
  std::int32_t sum = 0;
};

/// The rotation and the balance are fitted to a sample. They decide how tight the bound is, never whether it holds.
class ByteRounding {
 public:
  ByteRounding(const std::vector<std::vector<double>>& sample, const simd::ScreenKernel& kernel)
      : kernel_(&kernel), signs_(sample.front().size()) {
    RandomStream random(0);
    for (double& sign : signs_) sign = random.below(2) == 0 ? 1 : -1;
    const Totals plain = totals_of(sample);
    rotates_ = true;
    const Totals rotated = totals_of(sample);
    // The rotation takes time, so it must make the steps finer by a fifth.
    rotates_ = rotated.steps <= 0.8 * plain.steps;
    const Totals& chosen = rotates_ ? rotated : plain;
    // Within these limits the margins fit 32 bits.
    balance_ = std::clamp(std::sqrt(chosen.lengths / chosen.errors), 4.0, 4096.0);
  }

  [[nodiscard]] const simd::ScreenKernel& kernel() const { return *kernel_; }
  [[nodiscard]] Index quads() const { return round_up(std::ssize(signs_), 8) / 4; }

  /// Writes 4 * `quads()` bytes, and spoils `u`.
  RowBound to_bytes(std::vector<double>& u, float offset, std::uint8_t* bytes) const {
    const Rounding rounding = round_to_levels(u);
    std::int32_t sum = 0;
    const Index count = std::ssize(u);
    const double* levels = u.data();
    const int bias = kernel_->row_bias;
    for (Index k = 0; k < count; ++k) {
      const auto level = std::int32_t(levels[k]);
      sum += level;
      bytes[k] = std::uint8_t(level + bias);
    }
    std::fill(bytes + count, bytes + 4 * quads(), std::uint8_t(bias));
    const double margin = (balance_ * rounding.errors + rounding.lengths / balance_) / 2;
    // |q|^2 / 2 is at most the lengths plus a quarter of the errors.
    const double raised_margin = margin + 0x1p-21 * (margin + rounding.lengths + rounding.errors) + 1;
    return {rounding.step, std::int32_t(raised_margin), offset, sum};
  }

 private:
  struct Rounding {
    float step;
    double errors;   ///< |e|^2
    double lengths;  ///< |q + e / 2|^2
  };

  struct Totals {
    double steps = 0;
    double errors = 1;
    double lengths = 1;
  };

  /// Spreads a few large coordinates over all. Two overlapping transforms cover a length that is no power of two.
  void rotate(std::vector<double>& u) const {
    const std::span<double> all(u);
    const std::size_t size = std::bit_floor(all.size());
    for (const std::span<double> part : {all.first(size), all.last(size)}) {
      for (std::size_t k = 0; k < all.size(); ++k) all[k] *= signs_[k];
      hadamard(part);
      if (size == all.size()) return;
    }
  }

  /// Replaces u by q.
  Rounding round_to_levels(std::vector<double>& u) const {
    if (rotates_) rotate(u);
    double largest = 0;
    for (const double value : u) largest = std::max(largest, std::abs(value));
    Rounding rounding{float(std::max(largest / kernel_->levels, 0x1p-60)), 0, 0};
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

  [[nodiscard]] Totals totals_of(const std::vector<std::vector<double>>& sample) const {
    Totals totals;
    for (std::vector<double> u : sample) {
      const Rounding rounding = round_to_levels(u);
      totals.steps += double(rounding.step);
      totals.errors += rounding.errors;
      totals.lengths += rounding.lengths;
    }
    return totals;
  }

  const simd::ScreenKernel* kernel_;
  std::vector<double> signs_;
  bool rotates_ = false;
  double balance_ = 1;
};

}  // namespace pairrank::detail
