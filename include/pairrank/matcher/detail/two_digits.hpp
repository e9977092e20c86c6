#pragma once

#include <cmath>

namespace pairrank::detail {

/// Rounded to two significant digits, for a sentence.
inline double two_digits(double value) {
  if (!std::isnormal(value)) return value;
  const double unit = std::pow(10.0, std::floor(std::log10(std::abs(value))) - 1);
  return std::round(value / unit) * unit;
}

}  // namespace pairrank::detail
