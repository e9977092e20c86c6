#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <pairrank/core/progress.hpp>
#include <pairrank/learn/embedding.hpp>
#include <pairrank/learn/fit.hpp>
#include <pairrank/learn/holdout.hpp>
#include <pairrank/learn/train_options.hpp>
#include <pairrank/pairs/pair_weights.hpp>
#include <pairrank/roc/curve.hpp>
#include <pairrank/roc/pair_roc_options.hpp>

namespace pairrank {

/// A size or a rate left at 0 is chosen from the data.
struct EmbeddingFitOptions {
  double fpr = 1e-3;   ///< The false-accept rate to validate at, and to return a threshold for.
  double max_fpr = 0;  ///< If above `fpr`, the whole range between them is aimed at.

  Index dimensions = 0;         ///< Of the embedding; by default, as many as the rows have.
  std::vector<Index> hidden{};  ///< Widths of ReLU layers added beside the linear map.
  Index rank = 0;               ///< Learn x + x U V of this rank, not a full matrix. 64 if there are over 1024 columns.
  bool correct_crowding = true;  ///< Add a `Crowding` correction where it helps on held-out identities.

  Optimiser optimiser = Optimiser::adam;
  Index steps = 0;              ///< By default, about 20 passes over the rows, from 300 to 2000 steps.
  Index batch_size = 0;         ///< By default, enough for 30 impostor pairs above the threshold: 480 to 2016 rows.
  Index rows_per_identity = 2;  ///< Drawn together into a batch.
  double learning_rate = 0;     ///< At the first step; it decays to 0. By default, found by trial on validation rows.
  double weight_decay = 0;
  Index adapt_every = 50;  ///< Steps between calls of a penalty's `adapt`.

  Holdout holdout = Holdout::automatic;
  double validation_share = 0.2;    ///< At most: large data sets give up only the rows that `fpr` needs.
  std::vector<Index> validation{};  ///< Your own validation rows, in place of the two options above.
  std::vector<double> weights{};    ///< One for each row, or none.

  std::uint64_t seed = 0;
  int threads = 0;
  ProgressCallback progress{};

  Sessions sessions{};                    ///< The genuine pairs of one session are then not validated on.
  std::optional<WeightsOf> weights_of{};  ///< Must be set if `weights` are constant within each identity.
  bool insist = false;                    ///< Keep what was learned, even where the start does better.
};

/// A learned model, its threshold, and the evidence for both. The history's validation loss is an FNR near `fpr`.
template <class Model>
struct ValidatedFit : Fit<Model> {
  double learning_rate = 0;  ///< Of the run that gave the model.
  /// The model at `fpr` on the validation rows, or all their pairs. `validation.threshold` is the threshold to deploy.
  OperatingPoint validation{};
  OperatingPoint start_validation{};  ///< The same for the starting model.
  std::vector<Index> validation_rows{};
  Holdout holdout = Holdout::rows;  ///< `identities` if none of theirs was trained on.
  std::vector<Warning> warnings{};  ///< For a similarity validated on `rows`, that nothing holds for new people.
};

template <DifferentiableModel Model>
using EmbeddingFit = ValidatedFit<EmbeddingSimilarity<Model>>;

}  // namespace pairrank
