#pragma once

#include <cstdint>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/synthetic/labelled_sample.hpp>

namespace pairrank::testing {

/// Rows of unit normal noise about their class's centre. The classes take turns, and their centres, which are
/// `spread` times normal, do not depend on `seed`.
inline synthetic::LabelledSample blobs(Index rows, Index columns, int classes, double spread, std::uint64_t seed) {
  synthetic::LabelledSample drawn{RowMatrix<double>(rows, columns), std::vector<int>(rows)};
  for (Index row = 0; row < rows; ++row) {
    drawn.labels[row] = int(row % classes);
    RandomStream centre(0, 1, drawn.labels[row]);
    RandomStream noise(seed, 2, row);
    for (Index column = 0; column < columns; ++column)
      drawn.rows(row, column) = spread * centre.normal() + noise.normal();
  }
  return drawn;
}

/// Whole weights from 0 to 3, and the list of rows in which each stands that often.
struct RepeatedRows {
  std::vector<double> weights;
  std::vector<Index> rows;

  RepeatedRows(Index count, std::uint64_t seed) {
    RandomStream random(seed);
    for (Index row = 0; row < count; ++row) {
      weights.push_back(double(random.below(4)));
      rows.insert(rows.end(), std::size_t(weights.back()), row);
    }
  }
};

}  // namespace pairrank::testing
