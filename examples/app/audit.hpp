#pragma once
// The job `audit`: how differently anyone's scores treat the groups.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include <pairrank/fairness/audit.hpp>

#include "app/context.hpp"
#include "app/inputs/tables.hpp"
#include "app/present/document.hpp"

namespace pairrank::app {

struct ScoredFile : GroupedFile {
  std::string score{};  ///< The column of scores.
};

/// The numbers are not copied, so they must outlive the job. A missing label is "".
struct GroupedScoresInMemory {
  std::span<const double> scores{};
  std::vector<std::string> labels{}, groups{};
  std::string positive{};
  std::optional<std::span<const double>> weights{};
  LabelSpelling spelling = LabelSpelling::refuse;
};

struct AuditRequest {
  std::variant<ScoredFile, GroupedScoresInMemory> scores{};
  GapRequest gaps{};
  std::vector<double> range{};  ///< The two levels between which to find the largest ROC gap. By default, 0 and 1.
  Index resamples = AuditOptions{}.resamples;
  double confidence = AuditOptions{}.confidence;
  std::uint64_t seed = 0;
  std::vector<double> thresholds{};  ///< At which to give each group's rates. A score equal to one passes it.
  /// Whether positives score "higher" or "lower". If it is not given, higher, unless the scores clearly say otherwise.
  std::string direction{};
};

/// The shares of a group's rows that pass a threshold. A share of no rows has no value.
struct PassRates {
  IntervalEstimate fpr{};       ///< Of its negatives.
  IntervalEstimate tpr{};       ///< Of its positives.
  IntervalEstimate selected{};  ///< Of all.
};

struct ThresholdAudit {
  double threshold = 0;
  std::vector<PassRates> groups{};
};

/// One group's ROC gaps from the first group, at many levels. NaN where they are undefined.
struct GapCurve {
  std::vector<double> levels{}, negatives{}, positives{};
};

struct AuditResult {
  FairnessAudit audit{};
  AuditOptions options{};  ///< Without the weights and the callback.
  Index rows = 0;
  std::string path{}, group{};  ///< The file and its column of groups. Empty for scores in memory.
  std::vector<ThresholdAudit> at_thresholds{};
  std::vector<GapCurve> curves{};  ///< For each group but the first, if the context wants plots.
  std::vector<InputRecord> inputs{};
  std::vector<Warning> warnings{};
};

AuditResult audit(const AuditRequest& request, const Context& context);

Document render(const AuditResult& result, const RenderOptions& options);

}  // namespace pairrank::app
