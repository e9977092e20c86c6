#pragma once
// The flags that say what to report of a ROC curve, for `verify` and `scores` alike.

#include <optional>
#include <string>

#include <pairrank/io/findings/curve.hpp>

#include "command.hpp"

namespace pairrank::cli {

class CurveFlags {
 public:
  ReportedPoints points;

  void declare(Flags& flags);

  /// Before the work, so that a long run cannot end at a bad rate.
  void check() const;

  /// Adds the summary and the operating points, and writes the file of --curve.
  void add(const Context& context, Findings& findings, const RocCurve& curve,
           const std::optional<ComparedRows>& rows = {}) const;

 private:
  void write(const Context& context, const RocCurve& curve) const;

  std::string path_;
  std::optional<int> most_points_;
};

/// Refuses a threshold that is NaN.
void check_thresholds(const ReportedPoints& points);

/// `add_curve_plots`, with the distributions of the curve's own scores unless others are given.
void plot_curve(Findings& findings, const RocCurve& curve, const std::optional<Plot>& distributions = {});

}  // namespace pairrank::cli
