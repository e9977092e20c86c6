#pragma once
// The steps that every job with a curve takes: check what is asked, read the curve, and write its points.

#include <memory>
#include <optional>
#include <vector>

#include <pairrank/backends/llr.hpp>

#include "app/measurement.hpp"

namespace pairrank::app {

/// A request that has been checked.
struct CurvePlan {
  ReportedPoints points{};  ///< With the thresholds of `llr`, since the pairs must be counted at them.
  std::vector<DetectionCostOptions> costs{};
  std::optional<LlrModel> llr{};      ///< Of the curve's scores, which are the negatives of any distances.
  std::vector<double> unreported{};   ///< Further scores at which to count, which are no operating points.
  std::optional<double> certified{};  ///< A score to judge. It is among those.
};

/// It comes before the work, so that a long run cannot end at a bad rate or cost.
CurvePlan plan_curve(const CurveRequest& request, bool distances = false);

/// The result's warnings are only those about its points.
Measurement read_curve(std::shared_ptr<const RocCurve> curve, CurveOrigin origin, const CurvePlan& plan);

/// Puts the warnings of reading first and those about the scores last. Both hold at any point, so the origin keeps
/// them.
Measurement with_data_warnings(Measurement result, const std::vector<Warning>& of_reading,
                               const std::vector<Warning>& of_scores);

void write_any_curve(const Measurement& result, const CurveRequest& request, const Context& context);

std::vector<Warning> left_out_warnings(const LeftOut& left_out);

}  // namespace pairrank::app
