#pragma once
// What `verify` and `scores` both say of a ROC curve.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/io/csv.hpp>
#include <pairrank/io/roc_plots.hpp>
#include <pairrank/roc/curve.hpp>

#include "findings.hpp"

namespace pairrank::cli {

/// Binds a flag to a list of numbers such as 1e-3,1e-4, read as the files' numbers are.
inline CLI::Option* declare_numbers(CLI::App& flags, const std::string& names, std::vector<double>& numbers,
                                    const std::string& help) {
  const auto parse = [&numbers, name = names.substr(0, names.find(','))](const std::vector<std::string>& words) {
    for (const std::string& word : words) {
      numbers.push_back(detail::parse_number(detail::trimmed(word)).value_or(NAN));
      if (std::isnan(numbers.back())) refuse(name, ": '", word, "' is not a number; write it as 0.001 or 1e-3");
    }
  };
  return flags.add_option_function<std::vector<std::string>>(names, parse, help)
      ->delimiter(',')
      ->allow_extra_args(false);
}

inline void check_rates(const char* flag, std::span<const double> rates) {
  for (const double rate : rates)
    if (std::isnan(rate) || rate < 0 || rate > 1)
      refuse(flag, " is ", rate, "; pass a rate from 0 to 1, such as 1e-3, with a decimal point");
}

/// Powers of ten from 0.1 down to what `trials` impostors can show.
inline std::vector<double> usual_rates(double trials, double most = 1) {
  std::vector<double> rates;
  for (double inverse = 10; inverse <= trials && (inverse <= 1e6 || 100 * inverse <= trials); inverse *= 10)
    if (1 / inverse <= most) rates.push_back(1 / inverse);
  return rates.empty() ? std::vector{std::min(0.1, most)} : rates;
}

struct CurveFlags {
  std::vector<double> fprs, thresholds;
  std::string curve_path;
  bool distances = false;  ///< The user's numbers are distances, and the curve is that of their negatives.

  void declare(CLI::App& flags) {
    declare_numbers(flags, "--fpr,--far", fprs, "False positive rates at which to give the TPR [0.1,0.01,...]")
        ->type_name("A,B");
    declare_numbers(flags, "--threshold", thresholds, "Thresholds at which to give both error rates")->type_name("T,U");
    flags.add_option("--curve", curve_path, "Write the curve's points")->type_name("FILE.csv")->group("Files");
  }

  /// Converts between the user's numbers and scores, either way.
  [[nodiscard]] double oriented(double value) const { return distances ? 0 - value : value; }
  [[nodiscard]] std::optional<double> shown(std::optional<double> score) const {
    return score ? std::optional(oriented(*score)) : std::nullopt;
  }

  [[nodiscard]] std::vector<double> targets(const RocCurve& curve) const {
    return fprs.empty() ? usual_rates(double(curve.impostor_pairs()), curve.max_fpr()) : fprs;
  }
};

inline Json point_json(const OperatingPoint& point, const CurveFlags& flags) {
  const auto count = [](double errors) {
    return errors == std::floor(errors) ? Json(std::llround(errors)) : Json(errors);
  };
  return {{"fpr", point.fpr},
          {"tpr", point.tpr},
          {"fnr", point.fnr},
          {"threshold", json_number(flags.shown(point.threshold))},
          {"false_accepts", count(point.false_accepts)},
          {"false_rejects", count(point.false_rejects)}};
}

inline std::vector<std::string> point_cells(std::string name, const OperatingPoint& point, const CurveFlags& flags) {
  return {std::move(name),
          rate_text(point.tpr),
          rate_text(point.fnr),
          rate_text(point.fpr),
          score_text(flags.shown(point.threshold)),
          count_text(point.false_accepts),
          count_text(point.false_rejects)};
}

inline ReportTable point_table(std::string first_column) {
  return {.header = {std::move(first_column), "TPR (TAR)", "FNR (FRR)", "FPR (FAR)", "threshold", "false accepts",
                     "false rejects"}};
}

inline std::optional<double> known_auc(const RocCurve& curve) {
  return curve.max_fpr() == 1 ? std::optional(curve.auc()) : std::nullopt;
}

/// Adds the sections "Summary", which starts with `first_rows`, and "Operating points".
inline void add_curve(Findings& findings, const RocCurve& curve, const CurveFlags& flags,
                      std::vector<std::vector<std::string>> first_rows = {}) {
  const std::optional<double> auc = known_auc(curve), eer = curve.eer();
  findings.json.update({{"genuine_pairs", curve.genuine_pairs()},
                        {"impostor_pairs", curve.impostor_pairs()},
                        {"auc", json_number(auc)},
                        {"eer", json_number(eer)},
                        {"max_fpr", curve.max_fpr()}});
  ReportTable summary{.rows = std::move(first_rows)};
  summary.rows.push_back({"genuine pairs", with_commas(curve.genuine_pairs())});
  summary.rows.push_back({"impostor pairs", with_commas(curve.impostor_pairs())});
  summary.rows.push_back({"AUC", auc ? fixed(*auc, 6) : "beyond --max-fpr"});
  summary.rows.push_back({"EER", eer ? rate_text(eer) : "beyond --max-fpr"});
  findings.sections.push_back({"Summary", {std::move(summary)}});

  ReportSection section{"Operating points", {point_table("target FPR")}};
  for (const double target : flags.targets(curve)) {
    const OperatingPoint point = curve.at_fpr(target);
    Json& entry = findings.json["points"].emplace_back(point_json(point, flags));
    entry.update({{"target_fpr", target}, {"below_resolution", point.below_resolution}});
    section.tables[0].rows.push_back(point_cells(detail::significant_text(target, 6), point, flags));
    if (point.below_resolution && target > 0)
      findings.warnings.push_back(detail::concatenate(with_commas(curve.impostor_pairs()),
                                                      " impostor pairs cannot show an FPR of ", target,
                                                      ", so that row gives the TPR with no false accept"));
  }
  if (!flags.thresholds.empty()) section.tables.push_back(point_table("at threshold"));
  for (const double threshold : flags.thresholds) {
    const OperatingPoint point = curve.at_threshold(flags.oriented(threshold));
    findings.json["at_thresholds"].push_back(point_json(point, flags));
    section.tables[1].rows.push_back(point_cells(score_text(threshold), point, flags));
  }
  section.notes.emplace_back(flags.distances ? "A pair is accepted when its distance is at most the threshold."
                                             : "A pair is accepted when its score is at least the threshold.");
  findings.sections.push_back(std::move(section));
  if (!flags.curve_path.empty()) write_curve_csv(flags.curve_path, curve, flags.distances);
}

/// The JSON of point `k` of `add_curve`, counting the target FPRs and then the fixed thresholds.
inline Json& point_entry(Findings& findings, std::size_t k) {
  const std::size_t targets = findings.json.at("points").size();
  return k < targets ? findings.json["points"][k] : findings.json.at("at_thresholds").at(k - targets);
}

inline std::string point_name(Findings& findings, std::size_t k) {
  const Json& entry = point_entry(findings, k);
  return entry.contains("target_fpr") ? "FPR " + detail::significant_text(entry["target_fpr"], 6)
                                      : "threshold " + entry["threshold"].dump();
}

/// Adds the ROC and the DET, in that order, then the distributions of the scores given and the rates by threshold.
inline void add_curve_plots(Findings& findings, const RocCurve& curve, const CurveFlags& flags, Plot distributions) {
  PlotSeries marks{.name = "Operating points", .style = SeriesStyle::points, .colour = 6};
  for (const double target : flags.targets(curve)) {
    marks.x.push_back(target);
    marks.y.push_back(curve.at_fpr(target).tpr);
  }
  Plot roc = roc_plot(curve), det = det_plot(curve), rates = threshold_plot(curve);
  roc.series.push_back(marks);
  for (double& rate : marks.y) rate = 1 - rate;
  det.series.push_back(std::move(marks));
  for (Plot* const plot : {&distributions, &rates})
    for (PlotSeries& series : plot->series)
      for (double& score : series.x) score = flags.oriented(score);
  if (flags.distances) distributions.x.label = "Distance";
  findings.plots.emplace_back("roc", std::move(roc));
  findings.plots.emplace_back("det", std::move(det));
  findings.plots.emplace_back("distributions", std::move(distributions));
  findings.plots.emplace_back("thresholds", std::move(rates));
}

}  // namespace pairrank::cli
