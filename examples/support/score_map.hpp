#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "app/present/plot.hpp"
#include "text_table.hpp"

namespace pairrank::examples {

using app::Plot, app::PlotSeries, app::SeriesStyle;

/// `score(x, y)` on a grid over the unit square, coloured by which of five equal bands of its range it falls in.
Plot score_map(std::string title, std::string x_label, std::string y_label, const auto& score) {
  constexpr int kSide = 50;
  constexpr int kBands = 5;
  const auto x_of = [](int point) { return (point % kSide + 0.5) / kSide; };
  const auto y_of = [&](int point) { return x_of(point / kSide); };
  std::vector<double> scores(std::size_t{kSide} * kSide);
  for (int point = 0; point < kSide * kSide; ++point) scores[point] = score(x_of(point), y_of(point));
  const auto [lowest, highest] = std::ranges::minmax(scores);
  const double width = highest > lowest ? (highest - lowest) / kBands : 1;
  std::vector<PlotSeries> bands(kBands, {.style = SeriesStyle::points});
  for (int point = 0; point < kSide * kSide; ++point) {
    const int band = std::min(kBands - 1, int((scores[point] - lowest) / width));
    if (bands[band].x.empty())
      bands[band].name = significant(lowest + band * width, 3) + " to " + significant(lowest + (band + 1) * width, 3);
    bands[band].x.push_back(x_of(point));
    bands[band].y.push_back(y_of(point));
  }
  std::erase_if(bands, [](const PlotSeries& band) { return band.x.empty(); });
  return {.title = std::move(title),
          .x = {.label = std::move(x_label), .low = 0, .high = 1},
          .y = {.label = std::move(y_label), .low = 0, .high = 1},
          .series = std::move(bands)};
}

}  // namespace pairrank::examples
