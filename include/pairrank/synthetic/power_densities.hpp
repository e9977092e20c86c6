#pragma once

#include <cmath>
#include <cstdint>
#include <string_view>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/synthetic/labelled_sample.hpp>

namespace pairrank::synthetic {

/// Thesis 9.5.1: on [0, 1], positives have density (1 + alpha) x^alpha and negatives (1 + beta) (1 - x)^beta.
/// Each function throws std::invalid_argument for an unsound member.
struct PowerDensities {
  double alpha = 1;             ///< 0 or more.
  double beta = 1;              ///< 0 or more.
  double positive_share = 0.5;  ///< Strictly between 0 and 1.

  /// The error of the rule that calls x positive above `threshold`, which is from 0 to 1.
  [[nodiscard]] double risk(double threshold) const {
    check("PowerDensities::risk");
    detail::check_rate("PowerDensities::risk", "threshold", threshold);
    return positive_share * std::pow(threshold, 1 + alpha) + (1 - positive_share) * std::pow(1 - threshold, 1 + beta);
  }

  /// The threshold of least risk (Eq. 9.14), by bisection, since the risk is convex.
  [[nodiscard]] double optimal_threshold() const {
    check("PowerDensities::optimal_threshold");
    double threshold = 0.5;
    for (int halving = 2; halving < 54; ++halving) {
      const double slope = positive_share * (1 + alpha) * std::pow(threshold, alpha) -
                           (1 - positive_share) * (1 + beta) * std::pow(1 - threshold, beta);
      threshold -= std::ldexp(int(slope > 0) - int(slope < 0), -halving);
    }
    return threshold;
  }

  [[nodiscard]] LabelledSample sample(Index count, std::uint64_t seed) const {
    check("PowerDensities::sample");
    detail::check_at_least("PowerDensities::sample", "count", count, 0);
    LabelledSample drawn{RowMatrix<double>(count, 1), std::vector<int>(count)};
    for (Index row = 0; row < count; ++row) {
      RandomStream random(seed, 0x706f7765, row);
      const bool positive = random.uniform() < positive_share;
      const double root = std::pow(random.uniform(), 1 / (1 + (positive ? alpha : beta)));
      drawn.rows(row, 0) = positive ? root : 1 - root;
      drawn.labels[row] = int(positive);
    }
    return drawn;
  }

 private:
  void check(std::string_view function) const {
    detail::check_level(function, "positive_share", positive_share);
    if (!std::isfinite(alpha + beta) || alpha < 0 || beta < 0)
      reject(function, option("alpha"), " is ", alpha, " and ", option("beta"), " is ", beta,
             cure("pass finite values of 0 or more"));
  }
};

}  // namespace pairrank::synthetic
