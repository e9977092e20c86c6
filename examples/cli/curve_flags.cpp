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

void CostFlags::declare(Flags& flags) {
  const Flag costs =
      flags.add_switch("--costs", wanted_, "Add minDCF, minimum Cllr and, for listed scores, Cllr").under("Costs");
  const auto add_term = [&](const char* name, double& value, const char* help, const char* form) {
    flags.add(name, value, help).form(form).needs(costs).under("Costs");
  };
  add_term("--target-prior", options_.target_prior, "minDCF's share of genuine trials [0.01]", "P");
  add_term("--miss-cost", options_.miss_cost, "Its cost of a false reject [1]", "C");
  add_term("--false-accept-cost", options_.false_accept_cost, "Its cost of a false accept [1]", "C");
}

void CostFlags::check() const {
  const RocCurve any_curve = curve_of_scores({1.0}, {0.0});
  (void)min_dcf(any_curve, options_);
}

void CostFlags::add(Findings& findings, const RocCurve& curve) const {
  if (wanted_) add_costs(findings, curve, options_);
}

void check_thresholds(const ReportedPoints& points) {
  for (const double threshold : points.thresholds)
    if (std::isnan(threshold)) refuse("--threshold: NaN is not a number; write it as 0.001 or 1e-3");
}

void plot_curve(Findings& findings, const RocCurve& curve, const std::optional<Plot>& distributions) {
  add_curve_plots(findings, curve, distributions ? *distributions : distribution_plot(curve));
}

}  // namespace pairrank::cli
