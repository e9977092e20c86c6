#pragma once
// What walks a whole curve. It may have millions of scores, so this is optimised code, which rendering is not.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include <pairrank/backends/llr.hpp>

#include "app/measurement.hpp"

namespace pairrank::app {

/// Nothing unless the whole curve was counted.
std::optional<double> known_auc(const RocCurve& curve);
std::optional<double> known_eer(const RocCurve& curve);

/// Nothing unless the curve is whole and has a sampled body.
std::optional<SummaryIntervals> exact_summary(const RocCurve& curve, double confidence);

/// minDCF at each setting, and the minimum Cllr of a whole curve. With `to_llr`, also the actual DCF and, if the curve
/// `has_scores`, the Cllr. A curve of all pairs must have been counted at that model's thresholds.
Costs costs_of(const RocCurve& curve, bool has_scores, std::span<const DetectionCostOptions> settings,
               const std::optional<LlrModel>& to_llr);

/// Every vertex, or at most `most` that are spread along the curve.
std::vector<RocPoint> vertices_of(const RocCurve& curve, std::optional<int> most);

/// As fpr, tpr, fnr and threshold, the last in the user's own numbers, or empty where the vertex has none. With a
/// sampled `body`, a fifth column says which are estimated.
void write_vertices(const std::string& path, std::span<const RocPoint> vertices, const ReportedPoints& points,
                    const std::optional<SampledBody>& body);

/// Without the vertices that a plot could not tell from their neighbours.
std::vector<RocPoint> visible_points(const RocCurve& curve);

/// Histograms of the two classes over the same bins, each of area 1 unless some scores are infinite.
struct Densities {
  double low = 0;
  double bin_width = 0;
  std::vector<double> genuine{};
  std::vector<double> impostor{};
};

/// For a curve that keeps its scores.
Densities densities_of(const RocCurve& curve);

}  // namespace pairrank::app
