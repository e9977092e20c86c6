#pragma once

#include <numeric>
#include <vector>

#include <pairrank/core/types.hpp>

namespace pairrank::detail {

/// The row numbers 0, 1, ..., count - 1.
inline std::vector<Index> all_rows(Index count) {
  std::vector<Index> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

}  // namespace pairrank::detail
