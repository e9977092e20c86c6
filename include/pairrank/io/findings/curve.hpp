#pragma once
// What is said of any ROC curve: its summary and its operating points.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/io/findings/detail/in_words.hpp>
#include <pairrank/io/findings/detail/points.hpp>
#include <pairrank/io/findings/detail/sampling.hpp>
#include <pairrank/io/findings/findings.hpp>
#include <pairrank/roc/curve.hpp>

namespace pairrank {

/// The rates to report when none is asked for: powers of ten, from 0.1 or `most` down to what `trials` can show.
[[nodiscard]] inline std::vector<double> usual_rates(double trials, double most = 1) {
  // Rates down to one in a million are quoted so widely that they are given as soon as one error can show them.
  constexpr double kQuotedInverse = 1e6;
  constexpr double kErrorsForRarerRates = 100;
  std::vector<double> rates;
  for (double inverse = 10; inverse <= trials; inverse *= 10) {
    if (inverse > kQuotedInverse && trials < kErrorsForRarerRates * inverse) break;
    if (1 / inverse <= most) rates.push_back(1 / inverse);
  }
  if (rates.empty()) rates.push_back(std::min(0.1, most));
  return rates;
}

/// The embeddings whose pairs a curve counts.
struct ComparedRows {
  Index rows = 0;
  Index unused_rows = 0;  ///< Beyond `rows`: those that a cap on each identity left out.
  Index dimension = 0;
  Index identities = 0;
  Index gallery_rows = 0;  ///< If above 0, `rows` are probes, each compared with so many.
};

namespace detail {

inline void add_compared_rows(Findings& findings, const ComparedRows& compared, ReportTable& summary) {
  findings.json["rows"] = compared.rows;
  findings.json["dimension"] = compared.dimension;
  findings.json["identities"] = compared.identities;
  std::string rows = count_text(compared.rows);
  if (compared.unused_rows > 0) rows += " of " + count_text(compared.rows + compared.unused_rows);
  summary.rows.push_back({"rows", rows});
  if (compared.gallery_rows > 0) {
    findings.json["gallery_rows"] = compared.gallery_rows;
    summary.rows.push_back({"gallery rows", count_text(compared.gallery_rows)});
  }
  summary.rows.push_back({"dimension", count_text(compared.dimension)});
  summary.rows.push_back({"identities", count_text(compared.identities)});
}

inline void add_curve_summary(Findings& findings, const RocCurve& curve, const std::optional<ComparedRows>& compared) {
  ReportTable summary;
  if (compared) add_compared_rows(findings, *compared, summary);
  const std::optional<double> auc = known_auc(curve);
  const std::optional<double> eer = curve.eer();
  findings.json.update({{"genuine_pairs", curve.genuine_pairs()},
                        {"impostor_pairs", curve.impostor_pairs()},
                        {"auc", json_number(auc)},
                        {"eer", json_number(eer)},
                        {"max_fpr", curve.max_fpr()}});
  const std::string uncounted = "beyond " + findings.option_name("max_fpr");
  summary.rows.push_back({"genuine pairs", count_text(curve.genuine_pairs())});
  summary.rows.push_back({"impostor pairs", count_text(curve.impostor_pairs())});
  summary.rows.push_back({"AUC", auc ? auc_text(auc) : uncounted});
  summary.rows.push_back({"EER", eer ? rate_text(eer) : uncounted});
  findings.sections.push_back({"Summary", {std::move(summary)}});
}

inline ReportTable point_table(std::string first_column) {
  return {.header = {std::move(first_column), "TPR (TAR)", "FNR (FRR)", "FPR (FAR)", "threshold", "false accepts",
                     "false rejects"}};
}

inline std::vector<std::string> point_cells(std::string name, const OperatingPoint& point,
                                            const ReportedPoints& points) {
  return {std::move(name),
          rate_text(point.tpr),
          rate_text(point.fnr),
          rate_text(point.fpr),
          score_text(shown_threshold(points, point.threshold)),
          count_text(std::llround(point.false_accepts)),
          count_text(std::llround(point.false_rejects))};
}

inline ReportTable add_target_points(Findings& findings, const RocCurve& curve) {
  ReportTable table = point_table("target FPR");
  for (const double target : findings.points.rates) {
    const OperatingPoint point = curve.at_fpr(target);
    nlohmann::json entry = point_json(point, findings.points);
    entry["target_fpr"] = target;
    entry["below_resolution"] = point.below_resolution;
    findings.json["points"].push_back(std::move(entry));
    table.rows.push_back(point_cells(target_text(target), point, findings.points));
    if (point.below_resolution && target > 0)
      findings.warnings.push_back(concatenate(count_text(curve.impostor_pairs()),
                                              " impostor pairs cannot show an FPR of ", target,
                                              ", so that row gives the TPR with no false accept"));
  }
  return table;
}

inline ReportTable add_threshold_points(Findings& findings, const RocCurve& curve) {
  ReportTable table = point_table("at threshold");
  for (const double threshold : findings.points.thresholds) {
    const OperatingPoint point = curve.at_threshold(oriented(findings.points, threshold));
    findings.json["at_thresholds"].push_back(point_json(point, findings.points));
    table.rows.push_back(point_cells(score_text(threshold), point, findings.points));
  }
  return table;
}

inline std::string point_in_words(const OperatingPoint& point, const ReportedPoints& points) {
  const std::optional<double> threshold = shown_threshold(points, point.threshold);
  if (!threshold) return "No threshold accepts a genuine attempt and few enough strangers.";
  return "At a threshold of " + score_text(threshold) + ", " + false_accepts_in_words(point.fpr) + "; " +
         false_rejects_in_words(point.fnr) + ".";
}

/// A few sentences fit on a report's first screen: the fixed thresholds, and then the strictest targets.
inline void add_points_in_words(Findings& findings, const RocCurve& curve) {
  constexpr std::size_t kMostSentences = 3;
  const ReportedPoints& points = findings.points;
  std::vector<std::string> sentences;
  sentences.reserve(points.thresholds.size() + points.rates.size());
  for (const double threshold : points.thresholds)
    sentences.push_back(point_in_words(curve.at_threshold(oriented(points, threshold)), points));
  std::vector<double> targets = points.rates;
  std::ranges::sort(targets);
  for (const double target : targets) sentences.push_back(point_in_words(curve.at_fpr(target), points));
  sentences.resize(std::min(sentences.size(), kMostSentences));
  findings.in_brief.insert(findings.in_brief.end(), sentences.begin(), sentences.end());
}

}  // namespace detail

/// Adds the sections "Summary" and "Operating points". It comes before all else that is said of the curve.
inline void add_curve(Findings& findings, const RocCurve& curve, const ReportedPoints& points = {},
                      const std::optional<ComparedRows>& compared = {}) {
  findings.points = points;
  if (points.rates.empty()) findings.points.rates = usual_rates(double(curve.impostor_pairs()), curve.max_fpr());
  detail::add_curve_summary(findings, curve, compared);
  detail::add_points_in_words(findings, curve);
  ReportSection section{"Operating points", {detail::add_target_points(findings, curve)}};
  if (!points.thresholds.empty()) section.tables.push_back(detail::add_threshold_points(findings, curve));
  if (curve.sampling()) section.tables.push_back(detail::add_sampling(findings, curve));
  section.notes.emplace_back(points.distances ? "A pair is accepted when its distance is at most the threshold."
                                              : "A pair is accepted when its score is at least the threshold.");
  findings.sections.push_back(std::move(section));
}

}  // namespace pairrank
