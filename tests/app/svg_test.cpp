#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "app/present/axis_map.hpp"
#include "support/catch.hpp"

namespace pairrank::testing {

using app::AxisScale, app::PlotAxis, app::PlotSeries, app::to_svg;

TEST_CASE("svg: each scale places values where its formula says") {
  CHECK(app::AxisMap({.low = -1, .high = 3}, {}).share(0) == 0.25);
  const app::AxisMap log({.scale = AxisScale::log, .low = 1e-4, .high = 1}, {});
  CHECK_THAT(log.share(1e-3), WithinAbs(0.25, 1e-12));
  CHECK(log.share(0) < 0);
  CHECK(log.ticks(0.1).size() == 5);
  const app::AxisMap probit({.scale = AxisScale::probit, .low = normal_cdf(-3), .high = normal_cdf(1)}, {});
  CHECK_THAT(probit.share(0.5), WithinAbs(0.75, 1e-9));
  CHECK(app::AxisMap({.low = 0, .high = 10}, {}).ticks(0.15) == std::vector<double>{0, 2, 4, 6, 8, 10});
  CHECK_THAT(app::AxisMap({}, std::vector<double>{7, 7}).share(7), WithinAbs(0.5, 1e-12));
}

TEST_CASE("svg: a line breaks at NaN, and a band encloses its limits") {
  const PlotAxis unit{.low = 0, .high = 1};
  const std::string svg = to_svg(
      {.x = unit,
       .y = unit,
       .series = {{.x = {0, 0.5, 0.75, 1}, .y = {0, 0.5, NAN, 1}}, {.x = {0, 1}, .low = {0, 0}, .high = {0.5, 1}}}});
  CHECK_THAT(svg, says("d='M0 290L214 145M428 0'"));
  CHECK_THAT(svg, says("d='M0 290L428 290L428 0L0 145'"));
}

TEST_CASE("svg: names stay text, and a long curve stays small") {
  PlotSeries series{.name = "<script>'a'&"};
  for (int k = 0; k < 100000; ++k) series.x.push_back(k);
  series.y = series.x;
  const std::string svg = to_svg({.title = "</title>", .series = {series}});
  CHECK_THAT(svg, says("&#60;script&#62;&#39;a&#39;&#38;") && !says("<script") && !says("</title></title>"));
  CHECK(svg.size() < 60000);
}

TEST_CASE("svg: an impossible plot is refused") {
  CHECK_THROWS_WITH(to_svg({.series = {{.name = "s", .x = {1, 2}, .y = {1}}}}),
                    says("'s' has lists of unequal length"));
  CHECK_THROWS_WITH(to_svg({.x = {.label = "FPR", .scale = AxisScale::log, .low = 0}}), says("axis 'FPR'"));
}

}  // namespace pairrank::testing
