#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/synthetic/labelled_sample.hpp>

namespace pairrank::synthetic {

/// Thesis 7.2.2 and 7.3.2: points uniform on the first quarter of the unit disc, positive with a chance in proportion
/// to their angle.
struct QuarterCircle {
  static constexpr double kOptimalAuc = 5.0 / 6;

  /// The chance that a point is positive, which is an optimal score.
  [[nodiscard]] static double posterior(double x1, double x2) { return 2 * std::atan2(x2, x1) / std::numbers::pi; }

  /// The optimal ROC curve. @throws std::invalid_argument unless `fpr` is in [0, 1].
  [[nodiscard]] static double optimal_tpr(double fpr) {
    detail::check_rate("QuarterCircle::optimal_tpr", "fpr", fpr);
    return 2 * std::sqrt(fpr) - fpr;
  }

  /// @throws std::invalid_argument if `count` is negative.
  [[nodiscard]] static LabelledSample sample(Index count, std::uint64_t seed) {
    detail::check_at_least("QuarterCircle::sample", "count", count, 0);
    LabelledSample drawn{RowMatrix<double>(count, 2), std::vector<int>(count)};
    for (Index row = 0; row < count; ++row) {
      RandomStream random(seed, 0x71756172, row);
      const double chance = random.uniform();
      const double radius = std::sqrt(1 - random.uniform());
      drawn.rows(row, 0) = radius * std::cos(chance * std::numbers::pi / 2);
      drawn.rows(row, 1) = radius * std::sin(chance * std::numbers::pi / 2);
      drawn.labels[row] = int(random.uniform() < chance);
    }
    return drawn;
  }
};

}  // namespace pairrank::synthetic
