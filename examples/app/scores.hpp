#pragma once
// The ROC of scores that a matcher has already computed.

#include <optional>
#include <string>
#include <vector>

#include "app/inputs/sources.hpp"
#include "app/measurement.hpp"

namespace pairrank::app {

/// A second set of scores, on which thresholds are chosen. It is read as the first is, but for what is set here.
struct DevelopmentRequest {
  std::optional<ScoresSource> scores{};
  std::string trials{};
  std::string subset{};
  std::vector<std::string> criteria{};  ///< Of "eer", "hter" and "fpr". By default each target FPR, or else the EER.
};

struct ScoresRequest {
  std::optional<ScoresSource> scores{};
  ScoreReading reading{};
  bool distances = false;  ///< Whether a lower number is the better match.
  DevelopmentRequest development{};
  CurveRequest curve{};
  EvaluationRequest evaluation{};  ///< All of it but `guard` needs the trials' identities.
};

Measurement scores(const ScoresRequest& request, const Context& context);

}  // namespace pairrank::app
