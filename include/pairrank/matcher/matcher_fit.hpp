#pragma once
// What `fit_matcher` and `fit_validated` return.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <pairrank/core/fit_status.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/learn/fit.hpp>
#include <pairrank/learn/holdout.hpp>
#include <pairrank/matcher/any_similarity.hpp>
#include <pairrank/roc/curve.hpp>
#include <pairrank/roc/evaluation.hpp>

namespace pairrank {

/// One kind of similarity that was tried, at its best settings, and how it did on held-out rows.
struct MatcherCandidate {
  std::string name{};      ///< Such as "whitening + s-norm".
  std::string settings{};  ///< Such as "centred, shrinkage 0.8".
  double tpr = 0;          ///< At the target FPR.
  double mean_tpr = 0;     ///< From the target FPR up to ten times it. This is what is compared.
  double gain_error = 0;   ///< The standard error of its gain in `mean_tpr` over cosine. Infinite if unknown.
  std::optional<double> fpr_ratio{};  ///< With groups: the highest of their FPRs over the lowest.
  bool chosen = false;
};

/// A similarity with its threshold, and the evidence for both.
struct MatcherFit {
  AnySimilarity model;
  std::optional<CalibratedThreshold> calibration{};  ///< None if no threshold accepts a genuine pair.
  FitStatus status = FitStatus::converged;
  std::string name{};        ///< Of the model.
  std::string start_name{};  ///< Of the similarity that it had to beat, as a rule "cosine".

  double fpr = 0;                     ///< The target.
  OperatingPoint validation{};        ///< At that rate, over the held-out pairs.
  OperatingPoint start_validation{};  ///< The same for the start.
  Holdout holdout = Holdout::identities;
  Index folds = 1;  ///< With more than one, each had a model of its own, and `model` was then fitted on all rows.
  Index validation_rows = 0;
  Index training_rows = 0;  ///< Those of `model`.

  std::vector<MatcherCandidate> candidates{};  ///< The simplest first. Empty from `fit_validated`.
  std::vector<Warning> notes{};                ///< Sentences on what was left out of the choice, and why.
  std::vector<HistoryEntry> history{};         ///< Of a network's training, from `fit_validated`.
  std::map<std::string, double> details{};     ///< What is particular to the learner, such as "steps".

  std::vector<std::string> groups{};  ///< Their labels, ascending, if there were any.
  EvaluatedPoint by_group{};          ///< Its `groups` and `disparity`, at the threshold of `validation`.
  EvaluatedPoint start_by_group{};

  std::vector<Warning> warnings{};
};

}  // namespace pairrank
