#pragma once

#include <string>
#include <vector>

#include <pairrank/learn/embedding.hpp>
#include <pairrank/learn/fit.hpp>
#include <pairrank/learn/holdout.hpp>
#include <pairrank/roc/curve.hpp>

namespace pairrank {

/// A learned similarity, its threshold, and the evidence for both.
template <DifferentiableModel Model>
struct EmbeddingFit {
  EmbeddingSimilarity<Model> model;
  FitStatus status = FitStatus::step_limit;
  std::vector<HistoryEntry> history{};  ///< Of the run that gave the model. Its validation loss is an FNR near `fpr`.
  Index step = 0;                       ///< The number of updates behind the model.
  double learning_rate = 0;             ///< Of that run.
  /// The model at `fpr` over all pairs of the validation rows. `validation.threshold` is the threshold to deploy.
  OperatingPoint validation{};
  OperatingPoint start_validation{};  ///< The same for the starting similarity.
  std::vector<Index> validation_rows{};
  Holdout holdout = Holdout::identities;  ///< `identities` if none of theirs was trained on, otherwise `rows`.
  std::vector<std::string> warnings{};    ///< Sentences for a reader: with `rows`, that nothing holds for new people.
};

}  // namespace pairrank
