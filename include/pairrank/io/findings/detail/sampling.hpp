#pragma once
// What is said of a curve that was counted on a sample of the pairs.

#include <cstddef>
#include <string>

#include <pairrank/io/findings/detail/points.hpp>
#include <pairrank/roc/curve.hpp>
#include <pairrank/roc/sampling_intervals.hpp>

namespace pairrank::detail {

inline bool is_sampled(const RocCurve& curve) {
  const PairSampling shares = curve.sampling().value_or(PairSampling{});
  return shares.impostor_share < 1 || shares.genuine_share < 1;
}

inline std::string share_text(double share) { return significant_text(100 * share, 3) + "%"; }

inline std::string sampling_sentence(const RocCurve& curve) {
  if (!is_sampled(curve)) return "The sample that was asked for took in every pair, so the figures are exact.";
  const PairSampling& shares = *curve.sampling();
  const std::string genuine = shares.genuine_share < 1 ? share_text(shares.genuine_share) + " of the" : "all the";
  return "Sampled: " + share_text(shares.impostor_share) + " of the impostor pairs and " + genuine +
         " genuine pairs were scored. Every count and rate is of those.";
}

/// Says how much was scored, and gives each point the interval that holds the rates of an exact count.
inline ReportTable add_sampling(Findings& findings, const RocCurve& curve) {
  const ReportedPoints& points = findings.points;
  findings.opening.push_back(sampling_sentence(curve));
  findings.json["sampling"] = {{"impostor_share", curve.sampling()->impostor_share},
                               {"genuine_share", curve.sampling()->genuine_share},
                               {"confidence", points.confidence}};
  ReportTable table{"Where an exact count lies, with " + percent_text(points.confidence) + " confidence",
                    {"point", "TPR (TAR)"}};
  for (std::size_t k = 0; k < points.rates.size(); ++k) {
    const Interval tpr = tpr_sampling_interval(curve, points.rates[k], points.confidence);
    point_entry(findings, k)["tpr_sampling_interval"] = json_interval(tpr);
    table.rows.push_back({point_name(findings, k), interval_text(tpr)});
  }
  if (!points.thresholds.empty()) table.header.emplace_back("FPR (FAR)");
  for (const double threshold : points.thresholds) {
    const std::size_t k = table.rows.size();
    const SamplingIntervals limits = sampling_intervals_at(curve, oriented(points, threshold), points.confidence);
    point_entry(findings, k)["tpr_sampling_interval"] = json_interval(limits.tpr);
    point_entry(findings, k)["fpr_sampling_interval"] = json_interval(limits.fpr);
    table.rows.push_back({point_name(findings, k), interval_text(limits.tpr), interval_text(limits.fpr)});
  }
  return table;
}

/// For the title of a plot, which may be shown alone.
inline std::string sampling_remark(const RocCurve& curve) {
  return is_sampled(curve) ? " (" + share_text(curve.sampling()->impostor_share) + " of impostor pairs)" : "";
}

}  // namespace pairrank::detail
