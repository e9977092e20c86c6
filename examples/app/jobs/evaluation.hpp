#pragma once
// The one path from a matcher to its intervals, guards, groups, comparison, worst pairs and verdict.

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "app/jobs/curve.hpp"

namespace pairrank::app {

/// A matcher on its samples, whether it is scored on all their pairs or on listed ones.
struct Subject {
  using Evaluate = std::function<Evaluation(EvaluateOptions)>;

  struct Other {
    std::string name;
    Evaluate evaluate;
  };

  Evaluate own{};
  std::vector<Other> rivals{};  ///< The requirements are about the first.
  bool grouped = false;
  std::function<Worst(Evaluation&)> worst{};  ///< It may renumber the rows of the worst pairs.
};

bool has_requirements(const EvaluationRequest& request);

/// Whether it asks for what needs the identities. A guard alone does not, where the scores are independent.
bool needs_identities(const EvaluationRequest& request);

/// It comes before the work, so that a long run cannot end at a bad requirement.
void check_requirements(const EvaluationRequest& request, const CurveRequest& curve);

/// The plan with the threshold to certify, if any. A `saved` one brings its target FPR, unless the plan has targets.
CurvePlan with_certified(CurvePlan plan, const EvaluationRequest& request, const std::optional<SavedThreshold>& saved);

/// The plan must have its target rates. Every rank calls it, and only the first gets a whole result.
std::shared_ptr<const Evaluated> evaluate_subject(const Subject& subject, const EvaluationRequest& request,
                                                  const CurvePlan& plan, const Context& context);

/// The reading of a curve, with an evaluation at the same points.
Measurement with_evaluation(Measurement result, std::shared_ptr<const Evaluated> evaluated);

}  // namespace pairrank::app
