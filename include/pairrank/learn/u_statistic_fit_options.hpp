#pragma once

#include <cstdint>
#include <optional>

#include <pairrank/core/progress.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/core/workers.hpp>
#include <pairrank/learn/train_options.hpp>

namespace pairrank {

/// For `fit_auc` and `fit_u_statistic`. All processes pass the same, but for their shards of the validation rows,
/// `threads` and `progress`.
struct UStatisticFitOptions {
  Index steps = 1000;
  Index tuples = 100;            ///< B, drawn by each worker at each step.
  std::optional<Index> pairs{};  ///< The same, for tuples of two. If set, it takes the place of `tuples`.
  Index repartition_every = 25;  ///< The thesis's n_r: steps between deals of the rows. 0 deals them only once.
  PartitionScheme scheme = PartitionScheme::prop_swor;

  Optimiser optimiser = Optimiser::sgd;  ///< Or `adam`. This and the next six are those of `TrainOptions`.
  double learning_rate = 0.01;
  RateSchedule schedule = RateSchedule::constant;
  double momentum = 0.9;
  double weight_decay = 0;
  Index check_every = 50;
  Index patience = 0;

  /// For `fit_auc`: each checkpoint's validation loss is 1 - AUC on these rows, and the best model is returned.
  RowMatrix<double> validation_positives{};
  RowMatrix<double> validation_negatives{};

  std::uint64_t seed = 0;
  int threads = 0;  ///< In this process; 0 for one on each core. The result does not depend on it.
  ProgressCallback progress{};
};

}  // namespace pairrank
