#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/tile_driver.hpp>

namespace pairrank::detail {

/// Some pairs: regions of the matrix whose rows and columns are the listed samples, in the listed order.
///
/// Pairs that do not count, and are too scattered for a region to go round, are *holes*: those whose row and column
/// have the same key. Holes are scored with their tile, and never reach a count.
struct PairSet {
  std::vector<Index> row_ids;
  std::vector<Index> column_ids;
  std::vector<Staircase> regions;
  std::vector<int> row_keys{};  ///< From 0 up. Empty if there are no holes.
  std::vector<int> column_keys{};

  /// With the holes.
  [[nodiscard]] std::int64_t pairs(Span among = kAllColumns) const {
    std::int64_t count = 0;
    for (const Staircase& region : regions) count += region.pairs(among);
    return count;
  }

  [[nodiscard]] std::int64_t pairs_that_count() const {
    std::int64_t count = pairs();
    for_each_row_of_holes([&](Index, std::span<const Index> holes) { count -= std::ssize(holes); });
    return count;
  }

  /// Each span has a key for every row of its sample.
  void make_holes(std::span<const int> keys_of_rows, std::span<const int> keys_of_columns) {
    row_keys = values_at(keys_of_rows, row_ids);
    column_keys = values_at(keys_of_columns, column_ids);
  }

  [[nodiscard]] bool has_holes() const { return !row_keys.empty(); }
  [[nodiscard]] bool is_hole(Index row, Index column) const {
    return has_holes() && row_keys[row] == column_keys[column];
  }

  /// Calls `visit(piece)` for each stretch of `columns` between the holes of `row`.
  void for_each_piece(Index row, Span columns, auto&& visit) const {
    const int* keys = column_keys.data();
    for (Index begin = columns.begin; begin < columns.end;) {
      const Index end = has_holes() ? std::find(keys + begin, keys + columns.end, row_keys[row]) - keys : columns.end;
      if (end > begin) visit(Span{begin, end});
      begin = end + 1;
    }
  }

  /// Calls `visit(row, columns)` with the holes of each row in each region.
  void for_each_row_of_holes(FunctionRef<void(Index, std::span<const Index>)> visit) const {
    if (!has_holes() || column_keys.empty()) return;
    const RowsByClass by_key(column_keys, std::max(greatest(row_keys), greatest(column_keys)) + 1);
    for (Index row = 0; row < std::ssize(row_keys); ++row) {
      const std::span<const Index> alike = by_key.rows_of(row_keys[row]);
      for (const Staircase& region : regions) {
        const Span span = region.columns[row];
        if (span.empty()) continue;
        visit(row, {std::lower_bound(alike.begin(), alike.end(), span.begin),
                    std::lower_bound(alike.begin(), alike.end(), span.end)});
      }
    }
  }
};

inline PairSet probes_by_gallery(Index probes, Index gallery) {
  return {all_rows(probes), all_rows(gallery), {Staircase::rectangle(probes, gallery)}};
}

/// Some rows and some columns of a set, by their places in it, ascending.
struct Selection {
  std::vector<Index> rows{};
  std::vector<Index> columns{};
};

/// The pairs of `set` whose row and column are both chosen.
inline PairSet subset(const PairSet& set, const Selection& chosen) {
  PairSet part{values_at<Index>(set.row_ids, chosen.rows), values_at<Index>(set.column_ids, chosen.columns), {}};
  const auto new_place = [&](Index column) { return first_reaching(chosen.columns, column); };
  for (const Staircase& region : set.regions) {
    std::vector<Span>& spans = part.regions.emplace_back().columns;
    for (const Index row : chosen.rows)
      spans.push_back({new_place(region.columns[row].begin), new_place(region.columns[row].end)});
  }
  if (set.has_holes()) {
    part.row_keys = values_at<int>(set.row_keys, chosen.rows);
    part.column_keys = values_at<int>(set.column_keys, chosen.columns);
  }
  return part;
}

/// A fixed random choice of one row and one column from each stride of them.
inline Selection one_in_each_stride(const PairSet& set, Index row_stride, Index column_stride) {
  const auto choose = [](Index count, Index stride, std::uint64_t side) {
    std::vector<Index> places;
    RandomStream random(0, side);
    for (Index first = 0; first < count; first += stride)
      places.push_back(first + random.below(std::min(stride, count - first)));
    return places;
  };
  return {choose(std::ssize(set.row_ids), row_stride, 0), choose(std::ssize(set.column_ids), column_stride, 1)};
}

struct Thinned {
  PairSet set;
  std::vector<Index> row_places;  ///< Where its rows stand in the whole set.
};

inline Thinned thinned(const PairSet& set, Index row_stride, Index column_stride) {
  const Selection chosen = one_in_each_stride(set, row_stride, column_stride);
  return {subset(set, chosen), chosen.rows};
}

}  // namespace pairrank::detail
