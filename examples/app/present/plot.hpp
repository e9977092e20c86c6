#pragma once

#include <optional>
#include <string>
#include <vector>

namespace pairrank::app {

/// A probit axis spaces rates by their normal quantiles, as a DET plot does.
enum class AxisScale { linear, log, probit };

struct PlotAxis {
  std::string label{};
  AxisScale scale = AxisScale::linear;
  std::optional<double> low{};  ///< Unset limits fit the data.
  std::optional<double> high{};
};

enum class SeriesStyle { line, dashed, points };

/// A NaN leaves a gap. A value that its axis cannot show, such as 0 on a log axis, lies beyond the edge.
struct PlotSeries {
  std::string name{};  ///< For the legend; a series without a name is left out of it.
  std::vector<double> x{};
  std::vector<double> y{};    ///< One for each x, or none for a band alone.
  std::vector<double> low{};  ///< With `high`, one for each x: a shaded band.
  std::vector<double> high{};
  SeriesStyle style = SeriesStyle::line;
  std::optional<int> colour{};  ///< A position in the palette; by default, that of the series in the plot.
};

/// A line plot.
struct Plot {
  std::string title{};
  PlotAxis x{};
  PlotAxis y{};
  std::vector<PlotSeries> series{};
};

/// The plot as an SVG element, which stands alone or goes into HTML. All names and labels stay text.
/// @throws Error if a series has lists of unequal length, or an axis has limits that it cannot show.
std::string to_svg(const Plot& plot);

}  // namespace pairrank::app
