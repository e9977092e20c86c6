#pragma once

#include <cstdint>

#include <pairrank/core/progress.hpp>
#include <pairrank/core/types.hpp>

namespace pairrank {

/// `lbfgs` is the quasi-Newton method. It needs a loss that is the same at every step, so it takes all rows at once.
enum class Optimiser { sgd, adam, lbfgs };

/// The rate at step i (from 0) of n: constant, times 1 / sqrt(i + 1), or times (1 + cos(pi i / n)) / 2.
enum class RateSchedule { constant, inverse_root, cosine };

struct TrainOptions {
  Optimiser optimiser = Optimiser::adam;
  Index steps = 1000;
  Index batch_size = 256;       ///< Rows drawn, with replacement, for each step of `fit_model`. 0 takes all rows.
  double learning_rate = 1e-3;  ///< Not used by `lbfgs`.
  RateSchedule schedule = RateSchedule::constant;
  double momentum = 0.9;    ///< Of `sgd`, and of `adam`'s first moment.
  double weight_decay = 0;  ///< Adds weight_decay / 2 * |weights|^2 to the loss.
  Index check_every = 50;   ///< Steps between checkpoints: history, validation and progress.
  Index patience = 0;       ///< Stop after this many checkpoints without a better validation loss. 0 never does.
  Index adapt_every = 50;   ///< Steps between calls of a penalty's `adapt`.
  double tolerance = 1e-6;  ///< `lbfgs` has converged when no entry of the gradient is larger.
  Index memory = 10;        ///< The corrections that `lbfgs` keeps.
  std::uint64_t seed = 0;
  ProgressCallback progress{};
};

}  // namespace pairrank
