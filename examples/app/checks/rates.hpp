#pragma once
// Checks of a request that come before the work, so that a long run cannot end at a bad number.

#include <cmath>
#include <span>

#include "app/wording.hpp"

namespace pairrank::app {

inline void check_rates(const char* name, std::span<const double> rates) {
  for (const double rate : rates) {
    const bool is_rate = rate >= 0 && rate <= 1;
    if (!is_rate)
      refuse(option(name), " is ", rate, cure("pass a rate from 0 to 1, such as 1e-3, with a decimal point"));
  }
}

/// For a rate that may be neither 0 nor 1.
inline void check_level(const char* name, double level) {
  const bool is_level = level > 0 && level < 1;
  if (!is_level) refuse(option(name), " is ", level, cure("pass a value strictly between 0 and 1"));
}

inline void check_thresholds(std::span<const double> thresholds) {
  for (const double threshold : thresholds)
    if (std::isnan(threshold)) refuse(option("thresholds"), ": NaN is not a number", cure("write it as 0.001 or 1e-3"));
}

}  // namespace pairrank::app
