#include <cmath>

#include <pairrank/io/csv.hpp>
#include <pairrank/io/findings/curve_plots.hpp>

#include "curve_flags.hpp"
#include "embeddings_flags.hpp"
#include "engine.hpp"

namespace pairrank::cli {

void CurveFlags::declare(Flags& flags) {
  flags.add_list("--fpr,--far", points.rates, "False positive rates at which to give the TPR [0.1,0.01,...]")
      .form("A,B")
      .sets("fprs");
  flags.add_list("--threshold", points.thresholds, "Thresholds at which to give both error rates")
      .form("T,U")
      .sets("thresholds");
  flags.add("--curve", path_, "Write the curve's points").writes("FILE.csv").under("Files");
}

void CurveFlags::check() const {
  check_rates("--fpr", points.rates);
  check_thresholds(points);
}

void CurveFlags::add(Findings& findings, const RocCurve& curve, const std::optional<ComparedRows>& rows) const {
  add_curve(findings, curve, points, rows);
  check_embeddings_unchanged();
  if (!path_.empty()) write_curve_csv(path_, curve, points.distances);
}

void check_thresholds(const ReportedPoints& points) {
  for (const double threshold : points.thresholds)
    if (std::isnan(threshold)) refuse("--threshold: NaN is not a number; write it as 0.001 or 1e-3");
}

void plot_curve(Findings& findings, const RocCurve& curve, const std::optional<Plot>& distributions) {
  add_curve_plots(findings, curve, distributions ? *distributions : distribution_plot(curve));
}

}  // namespace pairrank::cli
