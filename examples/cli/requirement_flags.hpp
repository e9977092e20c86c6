#pragma once
// The flags that set the exit status from the intervals, for `verify` and `scores` alike.

#include <vector>

#include <pairrank/roc/evaluation.hpp>
#include <pairrank/roc/requirements.hpp>

#include "command.hpp"

namespace pairrank::cli {

class RequirementFlags {
 public:
  Requirements limits;

  /// After --group. Gives the flags that it declared.
  std::vector<Flag> declare(Flags& flags);

  /// Before the work. `fprs` are those of --fpr.
  void check(const std::vector<double>& fprs) const;

  [[nodiscard]] bool given() const { return limits.min_tpr || limits.max_tpr_loss || limits.max_fpr_ratio; }

  /// Adds any verdict, and gives whether the requirements are met. `rival` may be null.
  [[nodiscard]] bool add(Findings& findings, const Evaluation& own, const Evaluation* rival) const;
};

}  // namespace pairrank::cli
