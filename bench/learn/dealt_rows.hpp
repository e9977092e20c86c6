#pragma once
// Made-up identities, dealt to the rows in turn.

#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/core/types.hpp>

namespace pairrank::bench {

inline std::vector<int> dealt(Index count, Index people) {
  std::vector<int> identities(count);
  for (Index row = 0; row < count; ++row) identities[row] = int(row % people);
  return identities;
}

inline RowMatrix<float> dealt_rows(Index count, Index columns, Index people) {
  RowMatrix<float> rows(count, columns);
  for (Index row = 0; row < count; ++row) {
    RandomStream person(1, row % people);
    RandomStream noise(2, row);
    for (float& value : rows.row(row)) value = float(person.uniform() + 2 * noise.uniform() - 1.5);
  }
  return rows;
}

}  // namespace pairrank::bench
