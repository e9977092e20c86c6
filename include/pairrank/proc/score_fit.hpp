#pragma once

#include <cstdint>
#include <vector>

#include <pairrank/core/progress.hpp>
#include <pairrank/learn/fit.hpp>
#include <pairrank/learn/network.hpp>
#include <pairrank/roc/curve.hpp>

namespace pairrank {

/// For `fit_proc_score`. A size or a rate left at 0 is chosen from the data.
struct ScoreFitOptions {
  double fpr = 1e-2;            ///< The false-positive rate to aim at, and to return a threshold for.
  double max_fpr = 0;           ///< If above `fpr`, the whole range between them is aimed at.
  std::vector<Index> hidden{};  ///< Widths of ReLU layers added beside the linear score.

  Index steps = 1000;
  Index batch_size = 0;      ///< By default, 256 positives and enough negatives for 32 above the threshold.
  double learning_rate = 0;  ///< Adam's at the first step; it decays to 0. By default, found on validation rows.
  double weight_decay = 0;

  double validation_share = 0.2;
  std::vector<Index> validation{};  ///< Your own validation rows, in place of the share.
  std::vector<double> weights{};    ///< One for each row, or none.

  std::uint64_t seed = 0;
  ProgressCallback progress{};
};

/// A learned score, for `item_scores`, with its threshold. The members mean what those of `EmbeddingFit` do.
struct ScoreFit {
  Network<double> model;
  FitStatus status = FitStatus::step_limit;
  std::vector<HistoryEntry> history{};
  Index step = 0;
  double learning_rate = 0;
  OperatingPoint validation{};
  OperatingPoint start_validation{};
  std::vector<Index> validation_rows{};
};

/// The same for a model of your own.
template <DifferentiableModel Model>
struct ProcScoreFit {
  Model model;
  FitStatus status = FitStatus::step_limit;
  std::vector<HistoryEntry> history{};
  Index step = 0;
  double learning_rate = 0;
  OperatingPoint validation{};
  OperatingPoint start_validation{};
  std::vector<Index> validation_rows{};
};

}  // namespace pairrank
