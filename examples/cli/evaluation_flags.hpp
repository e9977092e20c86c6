#pragma once
// The flags of `verify` that ask for more than the curve, and so need `evaluate`.

#include <string>
#include <vector>

#include <pairrank/io/embeddings.hpp>
#include <pairrank/roc/evaluate_options.hpp>
#include <pairrank/roc/evaluation.hpp>

#include "matcher.hpp"

namespace pairrank::cli {

class EvaluationFlags {
 public:
  EvaluateOptions options;
  bool intervals = false;
  std::string versus_path;
  MatcherFlags versus;

  void declare(Flags& flags, std::string& group_column);
  void exclude(Flag other) const;

  [[nodiscard]] bool given() const;
  [[nodiscard]] bool compares() const { return !versus_path.empty() || versus.given(); }

  /// Adds what was asked for. `rival` is the evaluation of the second matcher, if there is one.
  void add(Findings& findings, const Embeddings& data, const Evaluation& evaluation, const Evaluation* rival,
           const std::string& rival_name) const;

 private:
  std::vector<Flag> declared_;
};

}  // namespace pairrank::cli
