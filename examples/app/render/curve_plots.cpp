#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

#include "app/engine/curves.hpp"
#include "app/render/curve_plots.hpp"
#include "app/render/parts.hpp"
#include "app/render/points.hpp"

namespace pairrank::app {
namespace {

/// The power of ten at or below one error in `pairs`, and well below `top`.
double lowest_rate_shown(double pairs, double top) {
  return std::pow(10.0, std::floor(std::log10(std::min(1 / pairs, std::max(top, 1e-15) / 10))));
}

PlotSeries band_series(const Evaluation& evaluation) {
  PlotSeries band{.name = percent_text(evaluation.confidence) + " interval at each FPR", .colour = 0};
  for (const BandPoint& point : evaluation.band) {
    band.x.push_back(point.fpr);
    band.low.push_back(point.tpr_interval.low);
    band.high.push_back(point.tpr_interval.high);
  }
  return band;
}

/// The curve, its operating points, and any band and rival.
std::vector<PlotSeries> tpr_series(const Measurement& result) {
  constexpr int kRivalColour = 1;
  constexpr int kMarkColour = 6;  // apart from the curves' and the band's
  const Evaluated* const evaluated = result.evaluated.get();
  const bool has_rival = evaluated != nullptr && !evaluated->rivals.empty();
  PlotSeries marks{
      .name = "Operating points", .x = result.points.rates, .style = SeriesStyle::points, .colour = kMarkColour};
  for (const double target : marks.x) marks.y.push_back(result.curve->at_fpr(target).tpr);
  std::vector<PlotSeries> all{roc_series(*result.curve, has_rival ? "This matcher" : ""), std::move(marks)};
  if (evaluated != nullptr && !evaluated->own.band.empty()) all.push_back(band_series(evaluated->own));
  if (!has_rival) return all;
  all.push_back(roc_series(evaluated->rivals[0].evaluation.curve, evaluated->rivals[0].name));
  all.back().colour = kRivalColour;
  return all;
}

std::vector<PlotSeries> group_series(const Evaluation& evaluation) {
  std::vector<PlotSeries> all;
  for (const EvaluatedGroup& group : evaluation.groups)
    if (group.curve) all.push_back(roc_series(*group.curve, group.name));
  return all;
}

/// For the title of a plot, which may be shown alone.
std::string sampling_remark(const RocCurve& curve) {
  if (const std::optional<SampledBody>& body = curve.sampled_body())
    return " (sampled beyond FPR " + significant_text(body->exact_fpr, 2) + ")";
  const PairSampling shares = curve.sampling().value_or(PairSampling{});
  if (shares.impostor_share == 1 && shares.genuine_share == 1) return "";
  return " (" + share_text(shares.impostor_share) + " of impostor pairs)";
}

Plot titled(Plot plot, const std::string& remark) {
  plot.title += remark;
  return plot;
}

}  // namespace

PlotSeries roc_series(const RocCurve& curve, std::string name) {
  PlotSeries series{.name = std::move(name)};
  for (const RocPoint& point : visible_points(curve)) {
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

Plot roc_plot(const RocCurve& curve, std::vector<PlotSeries> tprs) {
  const double lowest = lowest_rate_shown(double(curve.impostor_pairs()), curve.max_fpr());
  return {.title = "ROC",
          .x = {"False positive rate (FAR, FMR)", AxisScale::log, lowest, std::max(curve.max_fpr(), 10 * lowest)},
          .y = {"True positive rate (TAR)", AxisScale::linear, 0, 1.02},
          .series = std::move(tprs)};
}

Plot det_plot(const RocCurve& curve, std::vector<PlotSeries> tprs) {
  for (PlotSeries& series : tprs) {
    std::swap(series.low, series.high);
    for (std::vector<double>* const rates : {&series.y, &series.low, &series.high})
      for (double& rate : *rates) rate = 1 - rate;
  }
  const double lowest_fpr = lowest_rate_shown(double(curve.impostor_pairs()), curve.max_fpr());
  const double lowest_fnr = lowest_rate_shown(double(curve.genuine_pairs()), 1);
  return {.title = "DET",
          .x = {"False positive rate (FAR, FMR)", AxisScale::probit, lowest_fpr,
                std::clamp(curve.max_fpr(), std::min(10 * lowest_fpr, 0.9), 0.9)},
          .y = {"False negative rate (FRR, FNMR)", AxisScale::probit, lowest_fnr, 0.99},
          .series = std::move(tprs)};
}

Plot threshold_plot(const RocCurve& curve, const ReportedPoints& points) {
  PlotSeries fnr{.name = "FNR (FRR)"};
  PlotSeries fpr{.name = "FPR (FAR)"};
  for (const RocPoint& point : visible_points(curve)) {
    if (!point.threshold) continue;
    fnr.x.push_back(points.oriented(*point.threshold));
    fnr.y.push_back(1 - point.tpr);
    fpr.y.push_back(point.fpr);
  }
  fpr.x = fnr.x;
  const double pairs = double(std::max(curve.genuine_pairs(), curve.impostor_pairs()));
  return {.title = "Error rates by threshold",
          .x = {"Threshold"},
          .y = {"Error rate", AxisScale::log, lowest_rate_shown(pairs, 1), 1.3},
          .series = {std::move(fnr), std::move(fpr)}};
}

Plot distribution_plot(const RocCurve& curve, const ReportedPoints& points) {
  const Densities densities = densities_of(curve);
  const auto histogram = [&](std::string name, const std::vector<double>& heights) {
    PlotSeries series{.name = std::move(name)};
    for (std::size_t bin = 0; bin < heights.size(); ++bin) {
      for (const std::size_t edge : {bin, bin + 1}) {
        series.x.push_back(points.oriented(densities.low + densities.bin_width * double(edge)));
        series.y.push_back(heights[bin]);
      }
    }
    series.low.assign(series.x.size(), 0);
    series.high = series.y;
    return series;
  };
  return {.title = "Score distributions",
          .x = {points.distances ? "Distance" : "Score"},
          .y = {.label = "Density", .low = 0},
          .series = {histogram("Genuine", densities.genuine), histogram("Impostor", densities.impostor)}};
}

std::vector<NamedPlot> curve_plots(const Measurement& result) {
  const RocCurve& curve = *result.curve;
  const std::string remark = sampling_remark(curve);
  const std::vector<PlotSeries> tprs = tpr_series(result);
  std::vector<NamedPlot> plots{{"roc", titled(roc_plot(curve, tprs), remark)},
                               {"det", titled(det_plot(curve, tprs), remark)}};
  if (result.origin.has_scores) plots.push_back({"distributions", distribution_plot(curve, result.points)});
  if (const auto& drawn = result.random_pairs) {
    const std::string draws = " (" + count_text(drawn->genuine_pairs()) + " random pairs of each)";
    plots.push_back({"distributions", titled(distribution_plot(*drawn), draws)});
  }
  plots.push_back({"thresholds", titled(threshold_plot(curve, result.points), remark)});
  const std::size_t groups = result.evaluated ? result.evaluated->own.groups.size() : 0;
  if (groups > 0 && groups <= kMostGroupsDrawn)
    plots.push_back(
        {"groups", titled(roc_plot(curve, group_series(result.evaluated->own)), " within each group" + remark)});
  return plots;
}

}  // namespace pairrank::app
