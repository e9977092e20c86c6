#pragma once

#include <cstdint>
#include <vector>

#include "support/random_data.hpp"

namespace pairrank::testing {

struct NoisyIdentities {
  RowMatrix<double> rows;
  std::vector<int> identities;
};

/// Rows dealt to the identities in turn. The first half of the columns tell who it is, and the rest are only noise, of
/// deviation `noise`, which a learned similarity should come to ignore.
inline NoisyIdentities noisy_identities(Index count, Index people, Index columns, double noise, std::uint64_t seed) {
  const Index telling = columns / 2;
  const RowMatrix<double> centres = normal_rows<double>(people, telling, 2 * seed);
  NoisyIdentities data{normal_rows<double>(count, columns, 2 * seed + 1), std::vector<int>(count)};
  data.rows.leftCols(telling) *= 0.25;
  data.rows.rightCols(columns - telling) *= noise;
  for (Index row = 0; row < count; ++row) {
    data.identities[row] = int(row % people);
    data.rows.row(row).head(telling) += centres.row(row % people);
  }
  return data;
}

}  // namespace pairrank::testing
