#pragma once

#include <concepts>

namespace pairrank::detail {

/// The least integer from `low` to `high` at which `holds` is true. It must stay true from there on, and is taken to be
/// true at `high` without being asked.
template <std::integral Integer>
Integer first_where(Integer low, Integer high, std::predicate<Integer> auto&& holds) {
  while (low < high) {
    const Integer middle = low + (high - low) / 2;
    if (holds(middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return high;
}

}  // namespace pairrank::detail
