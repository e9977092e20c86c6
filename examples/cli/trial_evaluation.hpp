#pragma once
// The flags of `scores` that need to know who is in each trial.

#include <string>
#include <vector>

#include <pairrank/io/trial_samples.hpp>
#include <pairrank/roc/evaluate_options.hpp>

#include "requirement_flags.hpp"
#include "trial_flags.hpp"

namespace pairrank::cli {

class TrialEvaluation {
 public:
  void declare(Flags& flags, Flag file);

  /// Before the work. `fprs` are those of --fpr.
  void check(const std::vector<double>& fprs) const;

  [[nodiscard]] bool given() const;

  /// Reads the trials, their identities and any second system. A trial that failed in either system is left out.
  [[nodiscard]] Trials read(const std::string& path, const TrialFlags& flags, bool distances, Findings& findings);

  /// After `read`: whether each sample has a group, so that `add` gives the groups' rates, with intervals.
  [[nodiscard]] bool has_groups() const { return !samples_.groups.empty(); }

  /// After `add_curve` and the plots. Gives whether any requirements are met.
  [[nodiscard]] bool add(Findings& findings, const Context& context, bool guard, double confidence,
                         const std::vector<DetectionCostOptions>& costs) const;

 private:
  [[nodiscard]] bool compares() const { return !versus_path_.empty() || !versus_column_.empty(); }
  [[nodiscard]] Evaluation evaluate_system(Index system, EvaluateOptions options) const;

  bool intervals_ = false;
  std::string versus_path_, versus_column_, versus_name_;
  EvaluateOptions options_;
  TrialSampleOptions sample_options_;
  RequirementFlags requirements_;
  std::vector<Flag> declared_;

  RowMatrix<double> scores_;
  TrialSamples samples_;
};

}  // namespace pairrank::cli
