#include <algorithm>
#include <cmath>
#include <cstddef>
#include <ostream>

#include <pairrank/io/atomic_write.hpp>
#include <pairrank/io/csv.hpp>
#include <pairrank/roc/thinned_points.hpp>

#include "app/engine/curves.hpp"

namespace pairrank::app {
namespace {

/// Whether a rate has moved by enough to be seen on a linear, log or probit axis.
bool moved_visibly(double from, double to) {
  return std::abs(to - from) > 0.004 * std::min({from, to, 1 - from, 1 - to});
}

/// The range of the finite thresholds, widened if it is too narrow to divide.
Interval score_range(std::span<const RocPoint> points) {
  Interval range{HUGE_VAL, -HUGE_VAL};
  for (const RocPoint& point : points) {
    if (!point.threshold || !std::isfinite(*point.threshold)) continue;
    range = {std::min(range.low, *point.threshold), std::max(range.high, *point.threshold)};
  }
  if (range.low > range.high) range = {0, 0};
  const double least = std::max(1e-9 * std::abs(range.low), 1e-100);
  if (range.high - range.low < least) range.high = range.low + std::max(1.0, least);
  return range;
}

}  // namespace

std::optional<double> known_auc(const RocCurve& curve) {
  return curve.max_fpr() == 1 ? std::optional(curve.auc()) : std::nullopt;
}

std::optional<double> known_eer(const RocCurve& curve) { return curve.eer(); }

std::optional<SummaryIntervals> exact_summary(const RocCurve& curve, double confidence) {
  return summary_sampling_intervals(curve, confidence);
}

Costs costs_of(const RocCurve& curve, bool has_scores, std::span<const DetectionCostOptions> settings,
               const std::optional<LlrModel>& to_llr) {
  Costs costs;
  for (const DetectionCostOptions& setting : settings) {
    costs.at_priors.push_back({setting, min_dcf(curve, setting)});
    if (!to_llr) continue;
    const OperatingPoint point = curve.at_threshold(to_llr->threshold_for(bayes_threshold(setting)));
    costs.at_priors.back().actual = DetectionCost{detection_cost(point, setting), point};
  }
  if (to_llr && has_scores) costs.cllr = cllr(curve, to_llr->systems[0].weight, to_llr->offset);
  if (curve.max_fpr() == 1) costs.min_cllr = min_cllr(curve);
  return costs;
}

std::vector<RocPoint> vertices_of(const RocCurve& curve, std::optional<int> most) {
  return most ? thinned_points(curve, *most) : curve.points();
}

void write_vertices(const std::string& path, std::span<const RocPoint> vertices, const ReportedPoints& points,
                    const std::optional<SampledBody>& body) {
  write_atomically(path, [&](std::ostream& out) {
    out << "fpr,tpr,fnr,threshold" << (body ? ",estimated\n" : "\n");
    for (const RocPoint& vertex : vertices) {
      out << csv_cell(vertex.fpr) << ',' << csv_cell(vertex.tpr) << ',' << csv_cell(1 - vertex.tpr) << ','
          << (vertex.threshold ? csv_cell(points.oriented(*vertex.threshold)) : "");
      if (body) out << (vertex.fpr > body->exact_fpr ? ",1" : ",0");
      out << '\n';
    }
  });
}

std::vector<RocPoint> visible_points(const RocCurve& curve) {
  const std::vector<RocPoint> points = curve.points();
  const auto apart = [](const RocPoint& a, const RocPoint& b) {
    return moved_visibly(a.fpr, b.fpr) || moved_visibly(a.tpr, b.tpr);
  };
  std::vector<RocPoint> kept{points.front()};
  for (std::size_t k = 1; k < points.size(); ++k)
    if (k + 1 == points.size() || apart(kept.back(), points[k + 1])) kept.push_back(points[k]);
  return kept;
}

Densities densities_of(const RocCurve& curve) {
  constexpr int kBins = 80;
  const std::vector<RocPoint> points = curve.points();
  const Interval range = score_range(points);
  const double width = range.high / kBins - range.low / kBins;
  Densities densities{range.low, width, std::vector<double>(kBins), std::vector<double>(kBins)};
  // A class's rate rises at a vertex by the share of the class that has this score.
  for (std::size_t k = 1; k < points.size(); ++k) {
    const double score = points[k].threshold.value_or(NAN);
    if (!std::isfinite(score)) continue;
    const int bin = std::clamp(int(score / width - range.low / width), 0, kBins - 1);
    densities.genuine[bin] += (points[k].tpr - points[k - 1].tpr) / width;
    densities.impostor[bin] += (points[k].fpr - points[k - 1].fpr) / width;
  }
  return densities;
}

}  // namespace pairrank::app
