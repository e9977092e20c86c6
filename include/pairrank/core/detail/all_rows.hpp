#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include <pairrank/core/types.hpp>

namespace pairrank::detail {

/// The row numbers 0, 1, ..., count - 1.
inline std::vector<Index> all_rows(Index count) {
  std::vector<Index> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

/// The entries of `values` at the listed rows.
template <class T>
std::vector<T> values_at(std::span<const T> values, std::span<const Index> rows) {
  std::vector<T> chosen;
  chosen.reserve(rows.size());
  for (const Index row : rows) chosen.push_back(values[row]);
  return chosen;
}

/// Of a list that is not empty. Like the next, it compiles several times faster than its match in `std::ranges`.
template <class T>
T greatest(const std::vector<T>& values) {
  return *std::max_element(values.begin(), values.end());
}

/// The place of the first entry of `ascending` that is not under `value`.
Index first_reaching(const auto& ascending, auto value) {
  return std::lower_bound(ascending.begin(), ascending.end(), value) - ascending.begin();
}

}  // namespace pairrank::detail
