#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <initializer_list>
#include <string_view>

#include "app/present/axis_map.hpp"
#include "app/present/figures.hpp"
#include "app/present/plain_text.hpp"
#include "app/present/plot.hpp"

namespace pairrank::app {
namespace {

class SvgPlot {
 public:
  explicit SvgPlot(const Plot& plot)
      : plot_(plot),
        x_(plot.x, values_of({&PlotSeries::x})),
        y_(plot.y, values_of({&PlotSeries::y, &PlotSeries::low, &PlotSeries::high})) {}

  [[nodiscard]] std::string draw() const {
    double bottom = kTop + kHeight + 50;
    const std::string key = legend(bottom);
    // An inner <svg> clips without an id, so that several plots can share a page.
    std::string svg = concatenate(
        "<svg xmlns='http://www.w3.org/2000/svg' role='img' width='", kPageWidth, "' height='", bottom,
        "' viewBox='0 0 ", kPageWidth, " ", bottom, "' font-family='sans-serif' font-size='12' fill='#222'>\n<title>",
        escaped_markup(plot_.title), "</title>\n<rect width='100%' height='100%' fill='#fff'/>\n", axes(), "<svg x='",
        kLeft, "' y='", kTop, "' width='", kWidth, "' height='", kHeight, "'>\n");
    for (std::size_t k = 0; k < plot_.series.size(); ++k) svg += band(plot_.series[k], colour(k));
    for (std::size_t k = 0; k < plot_.series.size(); ++k) svg += curve(plot_.series[k], colour(k));
    return svg + "</svg>\n" + key + "</svg>\n";
  }

 private:
  static constexpr double kLeft = 68, kTop = 34, kWidth = 428, kHeight = 290, kPageWidth = 520;

  [[nodiscard]] std::vector<double> values_of(std::initializer_list<std::vector<double> PlotSeries::*> members) const {
    std::vector<double> values;
    for (const PlotSeries& series : plot_.series)
      for (const auto member : members) values.insert(values.end(), (series.*member).begin(), (series.*member).end());
    return values;
  }

  /// Okabe and Ito's colours, which readers with colour blindness can tell apart.
  [[nodiscard]] std::string_view colour(std::size_t k) const {
    constexpr std::array<std::string_view, 8> kPalette{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                                       "#e69f00", "#56b4e9", "#000000", "#888888"};
    return kPalette[std::size_t(plot_.series[k].colour.value_or(int(k))) % kPalette.size()];
  }

  static std::string label(double x, double y, std::string_view attributes, std::string_view text) {
    return concatenate("<text x='", x, "' y='", y, "' ", attributes, ">", escaped_markup(text), "</text>\n");
  }

  static std::string tick_text(double tick, AxisScale scale) {
    const bool small = scale != AxisScale::linear && tick < 0.01 && tick > 9e-5;
    if (!small) return significant_text(tick, scale == AxisScale::log ? 5 : 8);
    const int power = int(std::floor(std::log10(tick) + 1e-9));
    return concatenate(std::round(tick / std::pow(10.0, power)), "e", power);
  }

  [[nodiscard]] std::string axes() const {
    std::string grid, text;
    for (const double tick : x_.ticks(0.1)) {
      const double x = std::round(kLeft + kWidth * x_.share(tick));
      grid += concatenate("M", x, " ", kTop, "v", kHeight);
      text += label(x, kTop + kHeight + 17, "text-anchor='middle'", tick_text(tick, plot_.x.scale));
    }
    for (const double tick : y_.ticks(0.09)) {
      const double y = std::round(kTop + kHeight * (1 - y_.share(tick)));
      grid += concatenate("M", kLeft, " ", y, "h", kWidth);
      text += label(kLeft - 6, y + 4, "text-anchor='end'", tick_text(tick, plot_.y.scale));
    }
    return concatenate("<path stroke='#e4e4e4' d='", grid, "'/>\n<rect x='", kLeft, "' y='", kTop, "' width='", kWidth,
                       "' height='", kHeight, "' fill='none' stroke='#888'/>\n", text,
                       label(kLeft, kTop - 13, "font-size='14' font-weight='bold'", plot_.title),
                       label(kLeft + kWidth / 2, kTop + kHeight + 37, "text-anchor='middle'", plot_.x.label),
                       label(-kTop - kHeight / 2, 16, "text-anchor='middle' transform='rotate(-90)'", plot_.y.label));
  }

  /// In fifths of a pixel, so that a curve of millions of points stays small once repeats are dropped.
  [[nodiscard]] std::string place(double x, double y) const {
    const auto rounded = [](double pixels) { return significant_text(std::round(5 * pixels) / 5 + 0.0, 6); };
    return rounded(kWidth * x_.share(x)) + " " + rounded(kHeight * (1 - y_.share(y)));
  }

  [[nodiscard]] std::string band(const PlotSeries& series, std::string_view paint) const {
    const auto known = [&](std::size_t k) {
      return !std::isnan(series.x[k]) && !std::isnan(series.low[k]) && !std::isnan(series.high[k]);
    };
    std::string path;
    for (std::size_t first = 0, end = 0; first < series.low.size(); first = ++end) {
      for (; end < series.low.size() && known(end); ++end)
        path += (end == first ? "M" : "L") + place(series.x[end], series.low[end]);
      for (std::size_t k = end; k-- > first;) path += "L" + place(series.x[k], series.high[k]);
    }
    return path.empty() ? "" : concatenate("<path fill='", paint, "' fill-opacity='0.2' d='", path, "'/>\n");
  }

  static std::string stroke(SeriesStyle style, std::string_view paint, std::string_view path) {
    const char* const pen = style == SeriesStyle::points   ? "stroke-width='6' stroke-linecap='round'"
                            : style == SeriesStyle::dashed ? "stroke-width='1.6' stroke-dasharray='6 4'"
                                                           : "stroke-width='2' stroke-linejoin='round'";
    return concatenate("<path fill='none' stroke='", paint, "' ", pen, " d='", path, "'/>\n");
  }

  [[nodiscard]] std::string curve(const PlotSeries& series, std::string_view paint) const {
    const bool dots = series.style == SeriesStyle::points;
    std::string path, last;
    for (std::size_t k = 0; k < series.y.size(); ++k) {
      const std::string here =
          std::isnan(series.x[k]) || std::isnan(series.y[k]) ? "" : place(series.x[k], series.y[k]);
      if (!here.empty() && here != last)
        path.append(dots || last.empty() ? "M" : "L").append(here).append(dots ? "h0" : "");
      last = here;
    }
    return path.empty() ? "" : stroke(series.style, paint, path);
  }

  /// Flows under the plot, where it hides nothing, and moves `bottom` below itself.
  [[nodiscard]] std::string legend(double& bottom) const {
    std::string key;
    double x = kPageWidth;
    for (std::size_t k = 0; k < plot_.series.size(); ++k) {
      const PlotSeries& series = plot_.series[k];
      if (series.name.empty()) continue;
      const double width = 44 + 6.6 * double(series.name.size());
      if (x + width > kPageWidth) {
        x = kLeft;
        bottom += 18;
      }
      const double y = bottom - 12;
      if (!series.low.empty())
        key += concatenate("<path fill='", colour(k), "' fill-opacity='0.2' d='M", x, " ", y - 5, "h22v10h-22'/>\n");
      const bool dots = series.style == SeriesStyle::points;
      if (!series.y.empty())
        key += stroke(series.style, colour(k), concatenate("M", dots ? x + 11 : x, " ", y, dots ? "h0" : "h22"));
      key += label(x + 28, y + 4, "", series.name);
      x += width;
    }
    return key;
  }

  const Plot& plot_;
  AxisMap x_, y_;
};

}  // namespace

std::string to_svg(const Plot& plot) {
  for (const PlotSeries& series : plot.series) {
    const auto fits = [&](const std::vector<double>& values) {
      return values.empty() || values.size() == series.x.size();
    };
    if (!fits(series.y) || !fits(series.low) || series.low.size() != series.high.size())
      reject("to_svg", "the series '", series.name, "' has lists of unequal length", cure("pass one value for each x"));
  }
  return SvgPlot(plot).draw();
}

}  // namespace pairrank::app
