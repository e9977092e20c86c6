#pragma once
// What can be asked beyond the curve where the identities are known: intervals, groups, a rival and a verdict.

#include <optional>
#include <string>
#include <vector>

#include <pairrank/core/error.hpp>
#include <pairrank/roc/compare_matchers.hpp>
#include <pairrank/roc/evaluate_options.hpp>
#include <pairrank/roc/evaluation.hpp>
#include <pairrank/roc/requirements.hpp>
#include <pairrank/roc/suspects.hpp>

namespace pairrank::app {

struct EvaluationRequest {
  bool intervals = false;
  bool guard = false;
  bool band = false;  ///< Intervals along the curve. They also come with `intervals` where plots are wanted.
  Index worst_pairs = 0;
  std::string reference_group{};
  double fpr_weight = EvaluateOptions{}.fpr_weight;
  /// By default, `verify` with intervals counts identities equally where a few dominate, and nothing else does.
  std::optional<IdentityWeighting> identity_weighting{};
  Requirements requirements{};  ///< Their `certify` is set by the job, from the next.
  std::string certify{};        ///< A threshold in the user's own numbers, or "saved" for the model's.
};

/// How a table names each row.
struct RowNames {
  std::vector<std::string> identities{};
  std::vector<std::string> keys{};  ///< May be empty.
};

struct Rival {
  std::string name;
  Evaluation evaluation;
  MatcherComparison comparison;
};

/// What names the worst pairs, which the evaluation itself lists.
struct Worst {
  RowNames rows{};
  std::optional<RowNames> gallery{};
  std::optional<Suspects> suspects{};  ///< Listed scores have none.
};

struct Evaluated {
  Evaluation own;
  bool shows_intervals = false;
  bool shows_guards = false;
  bool grouped = false;
  std::vector<Rival> rivals{};
  std::optional<Worst> worst{};
  std::optional<Judgement> judgement{};
  std::vector<Warning> warnings{};
};

}  // namespace pairrank::app
