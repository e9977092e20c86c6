#pragma once

#include <cstdint>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/core/types.hpp>

namespace pairrank::synthetic {

/// Points of two classes and two groups.
struct GroupedSample {
  RowMatrix<double> rows{};
  std::vector<int> labels{};  ///< 1 for a positive, else 0.
  std::vector<int> groups{};  ///< 0 or 1.
};

/// Thesis example 10.11: points uniform on the unit square, 17 in 20 of them in group 1. A point is positive with
/// chance x1 in group 0 and x2 in group 1, so the best score ranks the small group badly.
struct GroupedSquare {
  /// @throws std::invalid_argument if `count` is negative.
  [[nodiscard]] static GroupedSample sample(Index count, std::uint64_t seed) {
    detail::check_at_least("GroupedSquare::sample", "count", count, 0);
    GroupedSample drawn{RowMatrix<double>(count, 2), std::vector<int>(count), std::vector<int>(count)};
    for (Index row = 0; row < count; ++row) {
      RandomStream random(seed, 0x73717561, row);
      drawn.rows(row, 0) = random.uniform();
      drawn.rows(row, 1) = random.uniform();
      drawn.groups[row] = int(random.uniform() < 0.85);
      drawn.labels[row] = int(random.uniform() < drawn.rows(row, drawn.groups[row]));
    }
    return drawn;
  }
};

}  // namespace pairrank::synthetic
