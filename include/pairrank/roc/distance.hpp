#pragma once
// Distances between two ROC curves as functions of the FPR, over the FPRs that both know.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include <pairrank/core/sum.hpp>
#include <pairrank/roc/curve.hpp>

namespace pairrank {
namespace detail {

/// Calls `visit(width, gap at the left, gap at the right)` for each stretch of FPR on which both curves are straight,
/// and last for the final FPR alone, where a curve may still rise.
void for_each_gap(const RocCurve& first, const RocCurve& second, auto&& visit) {
  const std::vector<RocPoint> a = first.points();
  const std::vector<RocPoint> b = second.points();
  const auto height = [](const std::vector<RocPoint>& points, std::size_t left, double fpr) {
    if (left + 1 == points.size()) return points[left].tpr;
    const double along = (fpr - points[left].fpr) / (points[left + 1].fpr - points[left].fpr);
    return std::lerp(points[left].tpr, points[left + 1].tpr, along);
  };
  std::size_t i = 0;
  std::size_t j = 0;
  for (double from = 0;;) {
    while (i + 1 < a.size() && a[i + 1].fpr <= from) ++i;
    while (j + 1 < b.size() && b[j + 1].fpr <= from) ++j;
    const bool last = i + 1 == a.size() || j + 1 == b.size();
    const double to = last ? from : std::min(a[i + 1].fpr, b[j + 1].fpr);
    visit(to - from, height(a, i, from) - height(b, j, from), height(a, i, to) - height(b, j, to));
    if (last) return;
    from = to;
  }
}

}  // namespace detail

/// The largest difference in TPR between two curves at one FPR, up to the lesser `max_fpr()`.
[[nodiscard]] inline double sup_distance(const RocCurve& first, const RocCurve& second) {
  double largest = 0;
  detail::for_each_gap(first, second, [&](double, double left, double right) {
    largest = std::max({largest, std::abs(left), std::abs(right)});
  });
  return largest;
}

/// The area between two curves, up to the lesser `max_fpr()`.
[[nodiscard]] inline double l1_distance(const RocCurve& first, const RocCurve& second) {
  detail::CompensatedSum area;
  detail::for_each_gap(first, second, [&](double width, double left, double right) {
    const double span = std::abs(left) + std::abs(right);
    const bool crossing = (left < 0 && right > 0) || (left > 0 && right < 0);
    area += width / 2 * (crossing ? (left * left + right * right) / span : span);
  });
  return area.value();
}

}  // namespace pairrank
