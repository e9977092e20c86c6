#pragma once

#include <vector>

#include <pairrank/core/types.hpp>

namespace pairrank::testing {

/// Small whole numbers, whose scores are exact on any machine. The stored samples of checkpoints have counted a
/// part of 600 such rows, under the dot product.
struct CheckpointedRows {
  RowMatrix<double> rows;
  std::vector<int> identities;

  explicit CheckpointedRows(int count = 600) : rows(count, 2) {
    for (int row = 0; row < count; ++row) {
      rows(row, 0) = row % 3;
      rows(row, 1) = row * row % 5;
      identities.push_back(row / 2);
    }
  }
};

}  // namespace pairrank::testing
