#pragma once

#include <optional>
#include <string>
#include <vector>

#include <pairrank/core/detail/toolchain.hpp>

namespace pairrank {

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

/// A line plot, which `to_svg` in io/svg.hpp draws.
struct Plot {
  std::string title{};
  PlotAxis x{};
  PlotAxis y{};
  std::vector<PlotSeries> series{};
};

}  // namespace pairrank
