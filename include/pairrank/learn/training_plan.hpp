#pragma once

#include <functional>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/core/types.hpp>

namespace pairrank {

/// Appends one batch's rows to the empty list `rows`, drawing only from `random`.
using BatchSampler = std::function<void(RandomStream& random, std::vector<Index>& rows)>;

/// Which rows `fit_model` uses for what. `{}` trains on all rows, equally weighted.
struct TrainingPlan {
  std::vector<Index> training{};    ///< If empty, every row that is in neither of the next two lists.
  std::vector<Index> validation{};  ///< Rows that choose the best checkpoint and stop the run early.
  std::vector<Index> adaptation{};  ///< Rows that a penalty's `adapt` sees. They may be the validation rows.
  Index adaptation_size = 0;        ///< If above 0, `adapt` sees a fresh draw of this many of them, not all.
  std::vector<double> weights{};    ///< One for each row of the data, or none.
  BatchSampler sampler{};           ///< If set, draws the training batches in place of the uniform draw.
};

}  // namespace pairrank
