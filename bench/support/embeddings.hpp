#pragma once

#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/core/types.hpp>

namespace pairrank::bench {

struct LabelledRows {
  RowMatrix<float> rows;
  std::vector<int> identities;
};

/// A row is its identity's standard normal centre plus normal noise, of deviation 2 in dimension 512 and 1.25
/// otherwise, which in dimension 128 also gives an AUC near 0.999.
inline LabelledRows synthetic_embeddings(Index rows, Index depth, Index rows_each = 8) {
  const double noise = depth == 512 ? 2 : 1.25;
  LabelledRows data{RowMatrix<float>(rows, depth), std::vector<int>(rows)};
  for (Index row = 0; row < rows; ++row) {
    data.identities[row] = int(row / rows_each);
    RandomStream centre(1, data.identities[row]);
    RandomStream around(2, row);
    for (float& value : data.rows.row(row)) value = float(centre.normal() + noise * around.normal());
  }
  return data;
}

}  // namespace pairrank::bench
