#pragma once

#include <cstdint>
#include <vector>

#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/tile_driver.hpp>

namespace pairrank::detail {

/// Some pairs: regions of the matrix whose rows and columns are the listed samples, in the listed order.
struct PairSet {
  std::vector<Index> row_ids;
  std::vector<Index> column_ids;
  std::vector<Staircase> regions;

  [[nodiscard]] std::int64_t pairs(Span among = kAllColumns) const {
    std::int64_t count = 0;
    for (const Staircase& region : regions) count += region.pairs(among);
    return count;
  }
};

inline PairSet probes_by_gallery(Index probes, Index gallery) {
  return {all_rows(probes), all_rows(gallery), {Staircase::rectangle(probes, gallery)}};
}

}  // namespace pairrank::detail
