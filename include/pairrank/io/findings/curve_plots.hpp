#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/io/findings/detail/points.hpp>
#include <pairrank/io/findings/detail/sampling.hpp>
#include <pairrank/io/findings/findings.hpp>
#include <pairrank/io/roc_plots.hpp>
#include <pairrank/pairs/pair_samplers.hpp>
#include <pairrank/roc/roc_curve.hpp>

namespace pairrank {

/// Adds the plots "roc", "det", "distributions" and "thresholds", after `add_curve`. `distributions` comes from
/// `distribution_plot` or `sampled_distribution_plot`, and is left out if it has no series.
inline void add_curve_plots(Findings& findings, const RocCurve& curve, Plot distributions) {
  constexpr int kMarkColour = 6;  // apart from the curve's and its band's
  PlotSeries marks{.name = "Operating points", .style = SeriesStyle::points, .colour = kMarkColour};
  for (const double target : findings.points.rates) {
    marks.x.push_back(target);
    marks.y.push_back(curve.at_fpr(target).tpr);
  }
  Plot roc = roc_plot(curve);
  roc.series.push_back(marks);
  for (double& rate : marks.y) rate = 1 - rate;
  Plot det = det_plot(curve);
  det.series.push_back(std::move(marks));

  Plot rates = threshold_plot(curve);
  for (Plot* const plot : {&distributions, &rates})
    for (PlotSeries& series : plot->series)
      for (double& score : series.x) score = detail::oriented(findings.points, score);
  if (findings.points.distances) distributions.x.label = "Distance";

  for (Plot* const plot : {&roc, &det, &rates}) plot->title += detail::sampling_remark(curve);
  findings.plots.emplace_back("roc", std::move(roc));
  findings.plots.emplace_back("det", std::move(det));
  if (!distributions.series.empty()) findings.plots.emplace_back("distributions", std::move(distributions));
  findings.plots.emplace_back("thresholds", std::move(rates));
}

/// The distributions of genuine and impostor scores among `rows`, from random pairs, since a count over all pairs
/// keeps no scores. `identities` has a code for each row of the whole sample, and `score` scores pairs of those rows.
[[nodiscard]] inline Plot sampled_distribution_plot(
    std::span<const int> identities, std::span<const Index> rows,
    const std::function<Eigen::VectorXd(const std::vector<RowPair>&)>& score, std::uint64_t seed = 0) {
  constexpr Index kDraws = 200'000;  // enough for a smooth histogram, and scored in a moment
  std::vector<int> used_identities;
  for (const Index row : rows) used_identities.push_back(identities[row]);
  std::vector<RowPair> pairs = GenuinePairSampler(used_identities).draw(kDraws, seed, 0);
  const std::vector<RowPair> impostors = ImpostorPairSampler(used_identities).draw(kDraws, seed, 1);
  pairs.insert(pairs.end(), impostors.begin(), impostors.end());
  for (RowPair& pair : pairs) pair = {rows[pair.first], rows[pair.second]};

  const Eigen::VectorXd scores = score(pairs);
  Plot plot = distribution_plot(roc_curve(scores.head(kDraws), scores.tail(kDraws)));
  plot.title += " (" + count_text(kDraws) + " random pairs of each)";
  return plot;
}

}  // namespace pairrank
