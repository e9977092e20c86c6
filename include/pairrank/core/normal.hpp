#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include <pairrank/core/checks.hpp>

namespace pairrank {

/// P(Z <= z) for a standard normal Z, with small relative error in the lower tail too.
[[nodiscard]] inline double normal_cdf(double z) { return 0.5 * std::erfc(-z / std::numbers::sqrt2); }

/// The inverse of `normal_cdf`; infinite at 0 and 1.
/// @throws std::invalid_argument if `probability` is outside [0, 1].
[[nodiscard]] inline double normal_quantile(double probability) {
  detail::check_rate("normal_quantile", "probability", probability);
  if (probability == 0.5) return 0;
  const double tail = std::min(probability, 1 - probability);
  const double sign = probability < 0.5 ? 1 : -1;
  if (tail == 0) return -sign * std::numeric_limits<double>::infinity();
  // log(cdf) is concave, so Newton's method climbs to the root from this start, which lies below it.
  double z = -std::sqrt(-2 * std::log(2 * tail));
  for (int step = 0; step < 50; ++step) {
    const double cdf = normal_cdf(z);
    if (cdf == 0) break;
    const double density = std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
    const double move = std::log(tail / cdf) * cdf / density;
    z += move;
    if (std::abs(move) < 1e-9) break;  // the error left is the square of that
  }
  return sign * z;
}

}  // namespace pairrank
