#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <vector>

#include <pairrank/io/table.hpp>

namespace pairrank {
namespace detail {

/// 0 may be the first place, or somebody's mark for an unknown one. It is a place if no row speaks against that: by
/// two zeros, by a whole ranking without one, or by a place beyond the last.
inline bool could_count_from_zero(std::span<const double> places) {
  const auto zeros = std::ranges::count(places, 0.0);
  const bool whole = std::ranges::none_of(places, [](double place) { return std::isnan(place); });
  const bool beyond = std::ranges::any_of(places, [&](double place) { return place >= double(places.size()); });
  return !beyond && (zeros == 1 || (zeros == 0 && !whole));
}

}  // namespace detail

/// The places that the columns `names` give their labels, side by side in that order, with NaN for a missing cell.
/// @throws std::invalid_argument for a column named twice, or for a cell that may be a mark for an unknown place: one
/// that is negative or infinite, or 0 in a table that does not count from 0.
[[nodiscard]] inline RowMatrix<double> places_in(const Table& table, const std::vector<std::string>& names) {
  std::vector<Index> columns;
  for (const std::string& name : names) {
    const Index column = table.column(name);
    if (std::ranges::count(columns, column) > 0)
      detail::InputFile{"places_in", table.path()}.fail("column ", excerpt(name), " is named twice",
                                                        cure("name each label's column once"));
    columns.push_back(column);
  }
  RowMatrix<double> places = table.matrix(columns, MissingValues::as_nan);
  bool from_zero = true;
  for (Index row = 0; row < places.rows(); ++row)
    from_zero = from_zero && detail::could_count_from_zero({places.data() + row * places.cols(), columns.size()});
  for (Index row = 0; row < places.rows(); ++row)
    for (Index label = 0; label < places.cols(); ++label)
      if (places(row, label) < 0 || (places(row, label) == 0 && !from_zero))
        table.reject_cell(row, columns[label], "is no place",
                          cure("count places from 1, and leave an unknown one empty"));
  return places;
}

}  // namespace pairrank
