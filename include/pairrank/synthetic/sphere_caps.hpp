#pragma once

#include <cstdint>
#include <numbers>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/synthetic/labelled_sample.hpp>

namespace pairrank::synthetic {

/// Thesis 7.2.1: three equally likely classes, uniform on caps of the unit sphere of half-angle pi / 4. Two overlap.
struct SphereCaps {
  /// Each class's mean, as a row. It points at the centre of the cap.
  template <class Matrix = Eigen::Matrix3d>  // templates, so that only their callers compile the expressions
  [[nodiscard]] static Matrix means() {
    const Matrix centres{{0.5, std::numbers::sqrt3 / 2, 0}, {0, 1, 0}, {0, 0, 1}};
    return centres * (1 + kRimCosine) / 2;
  }

  /// @throws std::invalid_argument if `count` is negative.
  template <class Matrix = Eigen::Matrix3d, class Sample = LabelledSample>
  [[nodiscard]] static Sample sample(Index count, std::uint64_t seed) {
    detail::check_at_least("SphereCaps::sample", "count", count, 0);
    const Matrix centres = means<Matrix>().rowwise().normalized();
    Sample drawn{RowMatrix<double>(count, 3), std::vector<int>(count)};
    for (Index row = 0; row < count; ++row) {
      RandomStream random(seed, 0x63617073, row);
      drawn.labels[row] = int(random.below(3));
      auto point = drawn.rows.row(row);
      do {
        for (double& coordinate : point) coordinate = random.normal();
        point.normalize();
      } while (point.dot(centres.row(drawn.labels[row])) <= kRimCosine);
    }
    return drawn;
  }

 private:
  static constexpr double kRimCosine = std::numbers::sqrt2 / 2;
};

}  // namespace pairrank::synthetic
