#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/roc/curve.hpp>

namespace pairrank {

/// At most `most` vertices of a curve, with both its ends, for a file or a plot. They are spread evenly along the curve
/// on log-odds axes, so rare errors keep their detail. Each is a true vertex, with its own rates and threshold.
/// @throws std::invalid_argument if `most` is under 2.
[[nodiscard]] inline std::vector<RocPoint> thinned_points(const RocCurve& curve, Index most) {
  detail::check_at_least("thinned_points", "most", most, 2);
  std::vector<RocPoint> points = curve.points();
  if (std::ssize(points) <= most) return points;

  const auto log_odds = [](double rate, double pairs) {
    const double half_an_error = 0.5 / pairs;  // keeps the rates 0 and 1 finite
    return std::log((rate + half_an_error) / (1 - rate + half_an_error));
  };
  const auto place_of = [&](const RocPoint& point) {
    return log_odds(point.fpr, double(curve.impostor_pairs())) + log_odds(point.tpr, double(curve.genuine_pairs()));
  };
  const double end = place_of(points.back());
  std::vector<RocPoint> kept{points.front()};
  auto next = points.begin() + 1;
  const auto last = points.end() - 1;
  while (std::ssize(kept) < most - 1) {
    // What is left of the curve is shared out afresh, since vertices can lie far apart where errors are rare.
    const double here = place_of(kept.back());
    const double wanted = here + (end - here) / double(most - std::ssize(kept));
    next = std::partition_point(next, last, [&](const RocPoint& point) { return place_of(point) < wanted; });
    next = std::find_if(next, last, [](const RocPoint& point) { return point.threshold.has_value(); });
    if (next == last) break;
    kept.push_back(*next++);
  }
  kept.push_back(points.back());
  return kept;
}

}  // namespace pairrank
