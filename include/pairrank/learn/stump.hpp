#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include <pairrank/learn/binary_learner.hpp>

namespace pairrank {

/// A threshold on one feature, with a margin of 1 or -1. Models `BinaryClassifier`.
struct Stump {
  Index feature = 0;
  double threshold = -std::numeric_limits<double>::infinity();  ///< Minus infinity for a constant answer.
  bool positive_above = true;

  template <Real Scalar>
  [[nodiscard]] double operator()(const Row<Scalar>& row) const {
    if (feature < 0 || feature >= row.size())
      reject("Stump", "it tests column ", feature, " but the row has ", row.size(), cure("pass rows of its kind"));
    return (double(row[feature]) > threshold) == positive_above ? 1 : -1;
  }
  bool operator==(const Stump&) const = default;
};

/// The stump of least weighted error, exactly, in O(d n log n) time. A threshold lies halfway between two values.
/// Among equals, a constant answer is preferred, then the first feature, then the lowest threshold.
struct StumpLearner {
  template <Real Scalar>
  [[nodiscard]] Stump operator()(const BinarySample<Scalar>& sample) const {
    std::array<double, 2> totals{};
    for (Index row = 0; row < sample.rows.rows(); ++row) totals[sample.positive[row]] += sample.weights[row];
    Stump best{.positive_above = totals[1] > totals[0]};
    double least = std::min(totals[0], totals[1]);
    std::vector<std::pair<double, Index>> sorted;
    for (Index feature = 0; feature < sample.rows.cols(); ++feature) {
      sorted.clear();
      for (Index row = 0; row < sample.rows.rows(); ++row)
        if (sample.weights[row] > 0) sorted.emplace_back(sample.rows(row, feature), row);
      std::ranges::sort(sorted);
      std::array<double, 2> below{};
      for (Index place = 0; place + 1 < std::ssize(sorted); ++place) {
        const auto [value, row] = sorted[place];
        const double next = sorted[place + 1].first;
        below[sample.positive[row]] += sample.weights[row];
        if (value == next) continue;
        const double rising = below[1] + (totals[0] - below[0]);
        const double falling = below[0] + (totals[1] - below[1]);
        if (std::min(rising, falling) >= least) continue;
        least = std::min(rising, falling);
        const double middle = std::midpoint(value, next);
        best = {feature, middle < next ? middle : value, rising <= falling};
      }
    }
    return best;
  }
};

}  // namespace pairrank
