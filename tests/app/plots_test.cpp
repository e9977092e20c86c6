#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/io/csv.hpp>
#include <pairrank/io/table.hpp>

#include "app/engine/curves.hpp"
#include "app/engine/measuring.hpp"
#include "app/jobs/long_run_notice.hpp"
#include "app/render/curve_plots.hpp"
#include "app/render/points.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace pairrank::testing {
namespace {

RocCurve curve_to_plot(const std::vector<double>& genuine, const std::vector<double>& impostor) {
  return app::curve_of_scores({genuine, impostor});
}

}  // namespace

TEST_CASE("csv: labels stay text in a spreadsheet, and read back as they were") {
  CHECK(csv_cell("=1+1") == "'=1+1");
  CHECK(csv_cell("-2+3") == "'-2+3");
  CHECK(csv_cell(" @SUM(A1)") == "\"' @SUM(A1)\"");
  const std::vector<std::string> labels{"-1", "Lee, \"Ann\"", "NA", "a;b", "two\nlines"};
  std::string text = "who,x\n";
  for (const std::string& label : labels) text += csv_cell(label) + "," + csv_cell(0.1) + "\n";
  const Scratch scratch;
  CHECK(read_table(scratch.write("t.csv", text)).labels(0) == labels);
}

TEST_CASE("csv: a curve lists its vertices") {
  const Scratch scratch;
  app::write_vertices(scratch.path("c.csv"), curve_to_plot({3, 1}, {1, 0}).points(), {}, std::nullopt);
  CHECK(contents_of(scratch.path("c.csv")) == "fpr,tpr,fnr,threshold\n0,0,1,\n0,0.5,0.5,3\n0.5,1,0,1\n1,1,0,0\n");
}

TEST_CASE("plots: a tie is a step, and thinning keeps the curve") {
  const app::PlotSeries tie = app::roc_series(curve_to_plot({3, 1}, {1, 0}));
  CHECK(tie.x == std::vector<double>{0, 0, 0.5, 0.5, 1});
  CHECK(tie.y == std::vector<double>{0, 0.5, 0.5, 1, 1});

  RandomStream random(5);
  std::vector<double> genuine(50000), impostor(50000);
  for (double& score : genuine) score = 2 + random.normal();
  for (double& score : impostor) score = random.normal();
  const RocCurve curve = curve_to_plot(genuine, impostor);
  const app::PlotSeries series = app::roc_series(curve);
  CHECK(series.x.size() < 20000);
  double worst = 0;
  for (std::size_t k = 0; k + 1 < series.x.size(); ++k)
    if (series.x[k + 1] > series.x[k]) worst = std::max(worst, std::abs(series.y[k] - curve.at_fpr(series.x[k]).tpr));
  CHECK(worst < 0.004);

  const app::Plot distributions = app::distribution_plot(curve);
  for (const app::PlotSeries& density : distributions.series) {
    double area = 0;
    for (std::size_t k = 0; k < density.x.size(); k += 2) area += (density.x[k + 1] - density.x[k]) * density.y[k];
    CHECK_THAT(area, WithinAbs(1, 1e-9));
  }
}

TEST_CASE("plots: degenerate scores still draw") {
  for (const double score : {0.0, 1e300, HUGE_VAL}) {
    const std::vector scores{score};
    const RocCurve curve = curve_to_plot(scores, scores);
    const std::vector tprs{app::roc_series(curve)};
    for (const app::Plot& plot : {app::roc_plot(curve, tprs), app::det_plot(curve, tprs), app::threshold_plot(curve),
                                  app::distribution_plot(curve)})
      CHECK_THAT(to_svg(plot), !says("nan") && !says("inf"));
  }
}

TEST_CASE("rates in words keep two digits, and never round to always or never") {
  CHECK(app::false_accepts_in_words(9.99e-5) == "1 stranger in 10,000 is accepted");
  CHECK(app::false_accepts_in_words(0.003) == "1 stranger in 330 is accepted");
  CHECK(app::false_rejects_in_words(0.212) == "21 in 100 genuine attempts are rejected");
  CHECK(app::false_rejects_in_words(0.9997) == "9,997 in 10,000 genuine attempts are rejected");
  CHECK(app::false_rejects_in_words(0) == "no genuine attempt was rejected in these pairs");
}

TEST_CASE("a run of over a minute is announced once, in its first seconds, and a shorter one never") {
  using std::chrono::seconds;
  const app::LongRunNotice::Clock::time_point start;
  app::LongRunNotice slow;
  CHECK_FALSE(slow.after({"impostor pairs", 0, 100}, start));
  CHECK_THAT(slow.after({"impostor pairs", 1, 100}, start + seconds(2)).value(),
             says("about 3 min 18 s") && says("`false_accepts`"));
  CHECK_FALSE(slow.after({"impostor pairs", 2, 100}, start + seconds(4)));
  app::LongRunNotice quick;
  CHECK_FALSE(quick.after({"impostor pairs", 0, 100}, start));
  CHECK_FALSE(quick.after({"impostor pairs", 4, 100}, start + seconds(2)));
}

}  // namespace pairrank::testing
