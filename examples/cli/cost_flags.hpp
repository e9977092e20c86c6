#pragma once

#include <optional>
#include <string>
#include <vector>

#include <pairrank/backends/llr.hpp>
#include <pairrank/roc/costs.hpp>

#include "command.hpp"

namespace pairrank::cli {

/// The least and the actual detection cost, and Cllr, as speaker recognition reports them.
class CostFlags {
 public:
  void declare(Flags& flags);
  /// For a command whose scores are likelihood ratios, which always reports its costs.
  void declare_for_ratios(Flags& flags);

  /// Before the work, so that a long run cannot end at a bad cost. Adds the thresholds of --llr to `points`, since the
  /// pairs must be counted at them.
  void prepare(ReportedPoints& points);

  void add(Findings& findings, const RocCurve& curve) const;

  /// One for each prior, or none without --costs.
  [[nodiscard]] std::vector<DetectionCostOptions> wanted() const {
    return wanted_ ? settings() : std::vector<DetectionCostOptions>();
  }

 private:
  std::vector<Flag> declare_terms(Flags& flags);
  [[nodiscard]] std::vector<DetectionCostOptions> settings() const;

  bool wanted_ = false;
  std::vector<double> priors_{DetectionCostOptions{}.target_prior};
  DetectionCostOptions options_;
  std::string model_path_;
  std::optional<LlrModel> model_;  ///< Of the curve's scores, which are the negatives of any distances.
};

}  // namespace pairrank::cli
