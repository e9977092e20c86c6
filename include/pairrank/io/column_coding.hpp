#pragma once

#include <algorithm>
#include <iterator>
#include <string>
#include <vector>

#include <pairrank/core/types.hpp>

namespace pairrank {

/// How one column of a table becomes features.
struct ColumnCoding {
  std::string name{};
  std::vector<std::string> categories{};  ///< Ascending, one feature each. None for a column of numbers.
  double mean = 0;                        ///< A number x becomes (x - mean) / deviation, and a missing one 0.
  double deviation = 1;
  bool flags_missing = false;  ///< Whether one more feature is 1 where the cell is missing.
  bool dates = false;          ///< Whether the cells are dates, year first. Their number is the days since 1970.
  /// Ascending. Each two neighbours give a number one more feature, a ramp: 0 up to the first, 1 from the second on,
  /// and a straight line between. A linear score of the ramps can bend at every knot.
  std::vector<double> knots{};

  [[nodiscard]] Index ramps() const { return std::max<Index>(std::ssize(knots) - 1, 0); }
  [[nodiscard]] Index width() const {
    return std::max<Index>(std::ssize(categories), 1) + ramps() + Index(flags_missing);
  }
  bool operator==(const ColumnCoding&) const = default;
};

}  // namespace pairrank
