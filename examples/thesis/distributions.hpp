#pragma once
// Distributions of the thesis that only its experiments, and the tests, draw from.

#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/synthetic/labelled_sample.hpp>
#include <pairrank/synthetic/two_groups.hpp>

namespace pairrank::synthetic {

/// Thesis 7.2.2 and 7.3.2: points uniform on the first quarter of the unit disc, positive with a chance in proportion
/// to their angle.
struct QuarterCircle {
  static constexpr double kOptimalAuc = 5.0 / 6;

  /// The chance that a point is positive, which is an optimal score.
  [[nodiscard]] static double posterior(double x1, double x2) { return 2 * std::atan2(x2, x1) / std::numbers::pi; }

  /// The optimal ROC curve.
  [[nodiscard]] static double optimal_tpr(double fpr) { return 2 * std::sqrt(fpr) - fpr; }

  [[nodiscard]] static LabelledSample sample(Index count, std::uint64_t seed) {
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

/// Thesis example 10.12: the first quarter of the unit disc, with group 0 within radius 1/2 and group 1, as likely,
/// beyond it. A point is positive with a chance in proportion to its angle.
struct GroupedRings {
  bool uniform_in_area = false;  ///< As the thesis prints it. Its results come from a uniform radius.

  [[nodiscard]] GroupedSample sample(Index count, std::uint64_t seed) const {
    GroupedSample drawn{RowMatrix<double>(count, 2), std::vector<int>(count), std::vector<int>(count)};
    for (Index row = 0; row < count; ++row) {
      RandomStream random(seed, 0x72696e67, row);
      drawn.groups[row] = int(random.uniform() < 0.5);
      const double inner = drawn.groups[row] / 2.0;
      const double outer = inner + 0.5;
      const double radius = uniform_in_area ? std::sqrt(std::lerp(inner * inner, outer * outer, random.uniform()))
                                            : std::lerp(inner, outer, random.uniform());
      const double chance = random.uniform();
      drawn.rows(row, 0) = radius * std::cos(chance * std::numbers::pi / 2);
      drawn.rows(row, 1) = radius * std::sin(chance * std::numbers::pi / 2);
      drawn.labels[row] = int(random.uniform() < chance);
    }
    return drawn;
  }
};

}  // namespace pairrank::synthetic
