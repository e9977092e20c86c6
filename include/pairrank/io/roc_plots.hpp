#pragma once
// The usual plots of a matcher. Each is a plain `Plot`, to which a caller may add bands, points or other curves.

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/plot.hpp>
#include <pairrank/roc/curve.hpp>

namespace pairrank {
namespace detail {

/// The power of ten at or below one error in `pairs`, and well below `top`.
inline double lowest_rate_shown(double pairs, double top) {
  return std::pow(10.0, std::floor(std::log10(std::min(1 / pairs, std::max(top, 1e-15) / 10))));
}

/// Whether a rate has moved by enough to be seen on a linear, log or probit axis.
inline bool moved_visibly(double from, double to) {
  return std::abs(to - from) > 0.004 * std::min({from, to, 1 - from, 1 - to});
}

/// Drops the vertices that a plot could not tell from their neighbours.
inline std::vector<RocPoint> visible_points(const RocCurve& curve) {
  const std::vector<RocPoint> points = curve.points();
  const auto apart = [](const RocPoint& a, const RocPoint& b) {
    return moved_visibly(a.fpr, b.fpr) || moved_visibly(a.tpr, b.tpr);
  };
  std::vector<RocPoint> kept{points.front()};
  for (Index k = 1; k < std::ssize(points); ++k)
    if (k + 1 == std::ssize(points) || apart(kept.back(), points[k + 1])) kept.push_back(points[k]);
  return kept;
}

/// `rate` is the class's share accepted, whose rise at a vertex is the share of the class with that score.
inline PlotSeries density_series(std::string name, std::span<const RocPoint> points, double RocPoint::* rate,
                                 double low, double high) {
  constexpr int kBins = 80;
  const double width = high / kBins - low / kBins;
  std::vector<double> heights(kBins);
  for (Index k = 1; k < std::ssize(points); ++k)
    if (const double score = *points[k].threshold; std::isfinite(score))
      heights[std::clamp(int(score / width - low / width), 0, kBins - 1)] +=
          (points[k].*rate - points[k - 1].*rate) / width;
  PlotSeries series{.name = std::move(name)};
  for (int edge = 0; edge < 2 * kBins; ++edge) {
    const int bin = edge / 2;
    series.x.push_back(low + width * (bin + edge % 2));
    series.y.push_back(heights[bin]);
  }
  series.low.assign(series.x.size(), 0);
  series.high = series.y;
  return series;
}

}  // namespace detail

/// TPR against FPR as the steps that thresholds reach: a tie is not drawn as a slope, since no threshold lies on it.
[[nodiscard]] inline PlotSeries roc_series(const RocCurve& curve, std::string name = {}) {
  PlotSeries series{.name = std::move(name)};
  for (const RocPoint& point : detail::visible_points(curve)) {
    if (!series.y.empty() && point.fpr > series.x.back() && point.tpr > series.y.back()) {
      series.x.push_back(point.fpr);
      series.y.push_back(series.y.back());
    }
    series.x.push_back(point.fpr);
    series.y.push_back(point.tpr);
  }
  series.y.back() = curve.at_fpr(curve.max_fpr()).tpr;
  return series;
}

/// FNR against FPR.
[[nodiscard]] inline PlotSeries det_series(const RocCurve& curve, std::string name = {}) {
  PlotSeries series = roc_series(curve, std::move(name));
  for (double& rate : series.y) rate = 1 - rate;
  return series;
}

/// The ROC curve with the FPR on a log axis.
[[nodiscard]] inline Plot roc_plot(const RocCurve& curve, std::string name = {}) {
  const double lowest = detail::lowest_rate_shown(double(curve.impostor_pairs()), curve.max_fpr());
  return {.title = "ROC",
          .x = {"False positive rate (FAR, FMR)", AxisScale::log, lowest, std::max(curve.max_fpr(), 10 * lowest)},
          .y = {"True positive rate (TAR)", AxisScale::linear, 0, 1.02},
          .series = {roc_series(curve, std::move(name))}};
}

/// The detection error trade-off: both error rates on probit axes.
[[nodiscard]] inline Plot det_plot(const RocCurve& curve, std::string name = {}) {
  const double lowest_fpr = detail::lowest_rate_shown(double(curve.impostor_pairs()), curve.max_fpr());
  const double lowest_fnr = detail::lowest_rate_shown(double(curve.genuine_pairs()), 1);
  return {.title = "DET",
          .x = {"False positive rate (FAR, FMR)", AxisScale::probit, lowest_fpr,
                std::clamp(curve.max_fpr(), std::min(10 * lowest_fpr, 0.9), 0.9)},
          .y = {"False negative rate (FRR, FNMR)", AxisScale::probit, lowest_fnr, 0.99},
          .series = {det_series(curve, std::move(name))}};
}

/// Both error rates, on a log axis, against the threshold.
[[nodiscard]] inline Plot threshold_plot(const RocCurve& curve) {
  PlotSeries fnr{.name = "FNR (FRR)"}, fpr{.name = "FPR (FAR)"};
  for (const RocPoint& point : detail::visible_points(curve)) {
    if (!point.threshold) continue;
    fnr.x.push_back(*point.threshold);
    fnr.y.push_back(1 - point.tpr);
    fpr.y.push_back(point.fpr);
  }
  fpr.x = fnr.x;
  const double pairs = double(std::max(curve.genuine_pairs(), curve.impostor_pairs()));
  return {.title = "Error rates by threshold",
          .x = {"Threshold"},
          .y = {"Error rate", AxisScale::log, detail::lowest_rate_shown(pairs, 1), 1.3},
          .series = {std::move(fnr), std::move(fpr)}};
}

/// Histograms of the two classes over the same bins, each of area 1. Infinite scores are not shown.
/// @throws std::invalid_argument for a curve from `pair_roc`, which keeps no impostor scores.
[[nodiscard]] inline Plot distribution_plot(const RocCurve& curve) {
  if (data_of(curve).binned)
    reject("distribution_plot", "a curve from pair_roc keeps no impostor scores",
           cure("pass the roc_curve of a sample of pairs"));
  const std::vector<RocPoint> points = curve.points();
  double low = HUGE_VAL, high = -HUGE_VAL;
  for (const RocPoint& point : points) {
    if (!point.threshold || !std::isfinite(*point.threshold)) continue;
    low = std::min(low, *point.threshold);
    high = std::max(high, *point.threshold);
  }
  if (low > high) low = high = 0;
  if (const double least = std::max(1e-9 * std::abs(low), 1e-100); high - low < least)
    high = low + std::max(1.0, least);
  return {.title = "Score distributions",
          .x = {"Score"},
          .y = {.label = "Density", .low = 0},
          .series = {detail::density_series("Genuine", points, &RocPoint::tpr, low, high),
                     detail::density_series("Impostor", points, &RocPoint::fpr, low, high)}};
}

}  // namespace pairrank
