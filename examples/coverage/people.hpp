#pragma once

#include <algorithm>
#include <vector>

#include <pairrank/core/types.hpp>

namespace pairrank::coverage {

/// Rows with their identities, which count from 0. Matcher A is the cosine. Matcher B sees 7/8 of the coordinates.
struct People {
  RowMatrix<float> rows;
  std::vector<int> identities;

  [[nodiscard]] int count() const { return std::ranges::max(identities) + 1; }

  [[nodiscard]] RowMatrix<float> as_b_sees_them() const {
    RowMatrix<float> seen = rows;
    seen.rightCols(rows.cols() / 8).setZero();
    return seen;
  }
};

}  // namespace pairrank::coverage
