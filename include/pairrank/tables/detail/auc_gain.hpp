#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <span>
#include <vector>

#include <pairrank/core/sort.hpp>

namespace pairrank::detail {

/// How far one score's AUC is above another's, on the same rows.
struct AucGain {
  double value = 0;
  double standard_error = 0;
};

/// Weighted rows of two classes, on which scores are compared.
struct AucComparison {
  std::vector<int> positive;
  std::vector<double> weights;

  /// The standard error is DeLong's for paired scores, which is far smaller than that of either AUC.
  [[nodiscard]] AucGain gain(std::span<const double> scores, std::span<const double> baseline) const {
    const std::vector<double> own = placements(scores);
    const std::vector<double> base = placements(baseline);
    const std::array<double, 2> totals = class_totals();
    AucGain gain;
    for (Index row = 0; row < std::ssize(own); ++row)
      if (positive[row] == 1) gain.value += weights[row] / totals[1] * (own[row] - base[row]);
    double variance = 0;
    for (Index row = 0; row < std::ssize(own); ++row)
      variance += std::pow(weights[row] / totals[positive[row]] * (own[row] - base[row] - gain.value), 2);
    gain.standard_error = std::sqrt(variance);
    return gain;
  }

  [[nodiscard]] std::array<double, 2> class_totals() const {
    std::array<double, 2> totals{};
    for (Index row = 0; row < std::ssize(weights); ++row) totals[positive[row]] += weights[row];
    return totals;
  }

  /// For each row, the share of the other class that it is ranked rightly against, with a tie counting one half.
  [[nodiscard]] std::vector<double> placements(std::span<const double> scores) const {
    const std::vector<Index> order = ascending_order(scores);
    const std::array<double, 2> totals = class_totals();
    std::vector<double> shares(scores.size());
    std::array<double, 2> below{};
    for (auto first = order.begin(); first != order.end();) {
      const auto last = std::find_if(first, order.end(), [&](Index row) { return scores[row] != scores[*first]; });
      std::array<double, 2> tied{};
      for (const Index row : std::span(first, last)) tied[positive[row]] += weights[row];
      for (const Index row : std::span(first, last)) {
        const int other = 1 - positive[row];
        const double share_below = (below[other] + tied[other] / 2) / totals[other];
        shares[row] = positive[row] == 1 ? share_below : 1 - share_below;
      }
      for (const int side : {0, 1}) below[side] += tied[side];
      first = last;
    }
    return shares;
  }
};

}  // namespace pairrank::detail
