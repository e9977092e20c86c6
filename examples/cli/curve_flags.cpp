#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include <pairrank/io/csv.hpp>
#include <pairrank/io/findings/curve_plots.hpp>
#include <pairrank/roc/thinned_points.hpp>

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
  const Flag curve = flags.add("--curve", path_, "Write the curve's points").writes("FILE.csv").under("Files");
  flags.add("--curve-points", most_points_, "Write at most so many of them, spread along the curve")
      .form("N")
      .within(2, std::numeric_limits<int>::max())
      .needs(curve)
      .under("Files");
}

void CurveFlags::check() const {
  check_rates("--fpr", points.rates);
  check_thresholds(points);
}

void CurveFlags::add(const Context& context, Findings& findings, const RocCurve& curve,
                     const std::optional<ComparedRows>& rows) const {
  add_curve(findings, curve, points, rows);
  check_embeddings_unchanged();
  if (!path_.empty()) write(context, curve);
}

void CurveFlags::write(const Context& context, const RocCurve& curve) const {
  constexpr std::int64_t kManyPoints = 1'000'000;  // about as many rows as a spreadsheet opens
  constexpr std::int64_t kPointsPerMegabyte = 14'000;
  const std::vector<RocPoint> vertices = most_points_ ? thinned_points(curve, *most_points_) : curve.points();
  const std::int64_t count = std::ssize(vertices);
  if (!most_points_ && count > kManyPoints)
    context.say("writing " + count_text(count) + " points, about " + count_text(count / kPointsPerMegabyte) +
                " MB, to " + path_ + "; --curve-points 1000 would thin them");
  write_curve_csv(path_, vertices, points.distances);
}

void check_thresholds(const ReportedPoints& points) {
  for (const double threshold : points.thresholds)
    if (std::isnan(threshold)) refuse("--threshold: NaN is not a number; write it as 0.001 or 1e-3");
}

void plot_curve(Findings& findings, const RocCurve& curve, const std::optional<Plot>& distributions) {
  add_curve_plots(findings, curve, distributions ? *distributions : distribution_plot(curve));
}

}  // namespace pairrank::cli
