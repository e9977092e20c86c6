#pragma once

#include <algorithm>
#include <cmath>
#include <functional>

#include <pairrank/core/types.hpp>

namespace pairrank::testing {

/// The largest gap between `gradient` and central differences of `value`, which reads `point`, as a share of the
/// largest difference. NaN, which passes no comparison, if the function is flat.
template <class Dense>
double gradient_error(Dense& point, const Dense& gradient, const std::function<double()>& value, double step = 1e-6) {
  double gap = 0;
  double size = 0;
  for (Index i = 0; i < point.size(); ++i) {
    double& entry = point.data()[i];
    const double centre = entry;
    entry = centre + step;
    const double above = value();
    entry = centre - step;
    const double slope = (above - value()) / (2 * step);
    entry = centre;
    if (!std::isfinite(slope - gradient.data()[i])) return NAN;
    gap = std::max(gap, std::abs(slope - gradient.data()[i]));
    size = std::max(size, std::abs(slope));
  }
  return size > 0 ? gap / size : NAN;
}

}  // namespace pairrank::testing
