#pragma once
// The flags of `verify` that ask for more than the curve, and so need `evaluate`.

#include <optional>
#include <string>
#include <vector>

#include <pairrank/roc/evaluate_options.hpp>
#include <pairrank/roc/evaluation.hpp>

#include "requirement_flags.hpp"
#include "samples.hpp"

namespace pairrank::cli {

struct Evaluations {
  Evaluation own;
  std::optional<Evaluation> rival{};
  std::string rival_name{};
};

class EvaluationFlags {
 public:
  EvaluateOptions options;
  bool intervals = false;
  std::vector<std::string> versus_paths;
  MatcherFlags versus;

  void declare(Flags& flags, std::string& group_column);

  /// Before the work, so that a long run cannot end at a bad flag. `fprs` are those of --fpr.
  void check(const std::vector<double>& fprs) const;

  [[nodiscard]] bool given() const;
  [[nodiscard]] bool compares() const { return !versus_paths.empty() || versus.given(); }

  /// Adds what was asked for, and gives whether any requirements are met.
  [[nodiscard]] bool add(Findings& findings, const Samples& samples, const Evaluations& evaluations,
                         const Context& context) const;

 private:
  RequirementFlags requirements_;
  std::vector<Flag> declared_;
};

}  // namespace pairrank::cli
