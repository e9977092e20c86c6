#pragma once
// The usual plots of a matcher.

#include <string>
#include <vector>

#include "app/measurement.hpp"
#include "app/present/document.hpp"

namespace pairrank::app {

/// TPR against FPR as the steps that thresholds reach: a tie is not drawn as a slope, since no threshold lies on it.
PlotSeries roc_series(const RocCurve& curve, std::string name = {});

/// These TPRs against the FPR on a log axis, which spans what `curve` can show.
Plot roc_plot(const RocCurve& curve, std::vector<PlotSeries> tprs);

/// The same series as a detection error trade-off: both error rates on probit axes.
Plot det_plot(const RocCurve& curve, std::vector<PlotSeries> tprs);

/// Both error rates, on a log axis, against the threshold.
Plot threshold_plot(const RocCurve& curve, const ReportedPoints& points = {});

/// Histograms of the two classes, for a curve that keeps its scores. Infinite scores are not shown.
Plot distribution_plot(const RocCurve& curve, const ReportedPoints& points = {});

/// "roc", "det", "thresholds" and, where the result has what they need, "distributions" and "groups".
std::vector<NamedPlot> curve_plots(const Measurement& result);

}  // namespace pairrank::app
