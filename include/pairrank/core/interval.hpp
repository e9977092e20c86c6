#pragma once

#include <pairrank/core/detail/toolchain.hpp>

namespace pairrank {

/// A closed interval, such as a confidence interval.
struct Interval {
  double low = 0;
  double high = 0;

  [[nodiscard]] bool contains(double value) const { return low <= value && value <= high; }
};

}  // namespace pairrank
