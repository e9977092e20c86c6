#pragma once

#include <cstdint>
#include <vector>

#include <pairrank/core/progress.hpp>
#include <pairrank/core/types.hpp>

namespace pairrank {

struct FairOptions {
  std::vector<double> strengths{0, 0.0625, 0.25, 1};    ///< The values of lambda to try.
  std::vector<double> weight_decays{1e-3, 1e-2, 1e-1};  ///< Each is tried with each strength.
  double max_gap = 0.02;  ///< The constraint is met if no gap on the validation rows is larger.

  std::vector<Index> hidden{64};  ///< Widths of the ReLU layers. With none, the score is linear.
  Index steps = 2000;
  Index batch_size = 256;
  double learning_rate = 3e-3;  ///< Adam's, at the first step; it decays to 0.
  Index adapt_every = 20;       ///< Steps between moves of the multipliers.

  double validation_share = 0.4;    ///< Of each class of each group.
  std::vector<Index> validation{};  ///< Your own validation rows, in place of that share.
  /// Train the chosen settings once more, on all the rows, which then steer the constraint too. It gains AUC on small
  /// tables, but a model that can memorise its rows would close their gaps alone.
  bool refit = false;
  std::vector<double> weights{};  ///< One for each row, or none.

  std::uint64_t seed = 0;
  int threads = 0;  ///< Weight decays are tried side by side. No result depends on it.
  ProgressCallback progress{};
  /// The share of `max_gap` that training leaves open under an AUC constraint, for a higher AUC. It is not read where
  /// the validation rows are too few to measure a gap of `max_gap`.
  double gap_share = 0;
};

}  // namespace pairrank
