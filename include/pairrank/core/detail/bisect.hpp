#pragma once

#include <concepts>

#include <pairrank/core/detail/toolchain.hpp>

namespace pairrank::detail {

/// The least integer from `low` to `high` at which `holds` is true. It must stay true from there on, and is taken to be
/// true at `high` without being asked.
template <std::integral Integer>
Integer first_where(Integer low, Integer high, const auto& holds) {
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

/// The greatest integer from 0 to `most` at which `holds` is true, or -1. It must be true at all lower ones too.
template <std::integral Integer>
Integer last_where(Integer most, const auto& holds) {
  return first_where(Integer(0), most + 1, [&](Integer value) { return !holds(value); }) - 1;
}

}  // namespace pairrank::detail
