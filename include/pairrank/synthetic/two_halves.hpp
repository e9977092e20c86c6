#pragma once

#include <cstdint>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/synthetic/labelled_sample.hpp>

namespace pairrank::synthetic {

/// Thesis 7.3.1: x is uniform on [0, 1], and of class 1 with chance 0.2 under 1/2 and 0.8 from there on.
struct TwoHalves {
  static constexpr double kOptimalAuc = 0.68;  ///< Over pairs.

  /// The chance that two points share a class, which is an optimal similarity.
  [[nodiscard]] static double pair_posterior(double x, double y) { return (x < 0.5) == (y < 0.5) ? 0.68 : 0.32; }

  /// @throws std::invalid_argument if `count` is negative.
  [[nodiscard]] static LabelledSample sample(Index count, std::uint64_t seed) {
    detail::check_at_least("TwoHalves::sample", "count", count, 0);
    LabelledSample drawn{RowMatrix<double>(count, 1), std::vector<int>(count)};
    for (Index row = 0; row < count; ++row) {
      RandomStream random(seed, 0x68616c66, row);
      drawn.rows(row, 0) = random.uniform();
      drawn.labels[row] = int(random.uniform() < (drawn.rows(row, 0) < 0.5 ? 0.2 : 0.8));
    }
    return drawn;
  }
};

}  // namespace pairrank::synthetic
