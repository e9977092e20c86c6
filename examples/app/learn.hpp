#pragma once
// The job `learn`: fit a similarity, set its threshold on held-out rows, and save both.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <pairrank/matcher/matcher_fit.hpp>

#include "app/context.hpp"
#include "app/inputs/sources.hpp"
#include "app/present/document.hpp"
#include "app/restriction.hpp"

namespace pairrank::app {

/// A text or a list that is empty was not given.
struct LearnRequest {
  RowsSource rows{};  ///< Any groups are given equal FPRs. Pairs within any session are not validated on.
  Reading reading{};
  std::string out{};  ///< The model file to write, if any.

  std::string method{};  ///< By default "auto", or "proc" if an option of the networks is given.
  double fpr = 1e-3;
  std::string holdout = "automatic";
  double validation_share = 0.2;
  bool embeddings = true;  ///< Whether the model may hold a cohort or prototypes.
  bool insist = false;     ///< Whether to keep what was asked for even where cosine does better.
  std::uint64_t seed = 0;
  bool refuses_unused = true;  ///< Whether an option that the method does not read is an error. A grid search sets all.

  // For the methods that are chosen by cross-validation.
  std::string centring{}, norm{};
  std::optional<double> shrinkage{};
  std::optional<RowsSource> cohort{};
  std::optional<Index> cohort_top{};

  // For rows with groups.
  bool equal_fnr = false;
  std::optional<double> strength{}, max_ratio{};

  // For the networks.
  std::optional<double> max_fpr{}, learning_rate{};
  std::string similarity{};
  std::vector<Index> hidden{};
  std::optional<Index> dimensions{}, rank{}, steps{}, batch_size{};
  bool crowding = true;

  // For the other learners.
  std::optional<double> level{}, multiplier{}, ridge{};
  std::optional<int> trees{}, depth{};
  std::optional<Index> min_leaf{}, max_pairs{};
};

struct LearnResult {
  MatcherFit fit;
  std::vector<std::string> feature_names{};
  std::string method{}, out{};
  Index rows = 0;
  Index dimension = 0;
  std::vector<InputRecord> inputs{};
  std::vector<Warning> warnings{};

  [[nodiscard]] bool passed() const { return fit.status != FitStatus::constraint_unmet; }
  /// What the model file holds.
  [[nodiscard]] StoredSimilarity stored() const { return {fit.model, fit.calibration, feature_names}; }
};

/// The values that "method", "holdout", "centring", "norm" or "similarity" can take.
std::vector<std::string> learn_choices(const std::string& option);

/// The options that only some methods read.
std::vector<Restriction> restrictions(const LearnRequest& request);

LearnResult learn(const LearnRequest& request, const Context& context);

Document render(const LearnResult& result, const RenderOptions& options);

}  // namespace pairrank::app
