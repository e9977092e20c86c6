#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/io/csv.hpp>
#include <pairrank/io/report.hpp>
#include <pairrank/io/roc_plots.hpp>
#include <pairrank/io/table.hpp>
#include <pairrank/roc/roc_curve.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace pairrank::testing {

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
  write_curve_csv(scratch.path("c.csv"), roc_curve(std::vector{3.0, 1.0}, std::vector{1.0, 0.0}));
  CHECK(contents_of(scratch.path("c.csv")) == "fpr,tpr,fnr,threshold\n0,0,1,\n0,0.5,0.5,3\n0.5,1,0,1\n1,1,0,0\n");
}

TEST_CASE("report: every string stays text, and nothing is fetched") {
  const std::string label = "<script src='x'>";
  const ReportTable table{label, {label}, {{label, label}}};
  const Plot plot{.title = label, .x = {label}, .y = {label}, .series = {{.name = label}}};
  const std::string html = to_html({label, {label}, {{label, {table}, {plot}, {label}}}});
  CHECK_THAT(html, says("&#60;script src=&#39;x&#39;&#62;") && !says("<script") && !says("href") && !says("url("));
}

TEST_CASE("plots: a tie is a step, and thinning keeps the curve") {
  const PlotSeries tie = roc_series(roc_curve(std::vector{3.0, 1.0}, std::vector{1.0, 0.0}));
  CHECK(tie.x == std::vector<double>{0, 0, 0.5, 0.5, 1});
  CHECK(tie.y == std::vector<double>{0, 0.5, 0.5, 1, 1});

  RandomStream random(5);
  std::vector<double> genuine(50000), impostor(50000);
  for (double& score : genuine) score = 2 + random.normal();
  for (double& score : impostor) score = random.normal();
  const RocCurve curve = roc_curve(genuine, impostor);
  const PlotSeries series = roc_series(curve);
  CHECK(series.x.size() < 20000);
  double worst = 0;
  for (std::size_t k = 0; k + 1 < series.x.size(); ++k)
    if (series.x[k + 1] > series.x[k]) worst = std::max(worst, std::abs(series.y[k] - curve.at_fpr(series.x[k]).tpr));
  CHECK(worst < 0.004);

  const Plot distributions = distribution_plot(curve);
  for (const PlotSeries& density : distributions.series) {
    double area = 0;
    for (std::size_t k = 0; k < density.x.size(); k += 2) area += (density.x[k + 1] - density.x[k]) * density.y[k];
    CHECK_THAT(area, WithinAbs(1, 1e-9));
  }
}

TEST_CASE("plots: degenerate scores still draw") {
  for (const double score : {0.0, 1e300, HUGE_VAL}) {
    const std::vector scores{score};
    const RocCurve curve = roc_curve(scores, scores);
    for (const Plot& plot : {roc_plot(curve), det_plot(curve), threshold_plot(curve), distribution_plot(curve)})
      CHECK_THAT(to_svg(plot), !says("nan") && !says("inf"));
  }
}

}  // namespace pairrank::testing
