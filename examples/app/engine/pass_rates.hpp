#pragma once

#include <span>
#include <vector>

#include "app/audit.hpp"

namespace pairrank::app {

/// For each group. `weights` may be empty. The intervals are Wilson's, on the rows that the weights are worth.
std::vector<PassRates> pass_rates(std::span<const double> scores, const GroupedLabels& labels,
                                  std::span<const double> weights, double threshold, double confidence);

}  // namespace pairrank::app
