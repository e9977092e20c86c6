#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <ranges>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/ustat/complete.hpp>
#include <pairrank/ustat/estimate.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {

using Values = std::vector<double>;

// Kernels of one type share their compiled loops.
using PairKernel = double (*)(double, double);
using TripleKernel = double (*)(double, double, double);
inline constexpr PairKernel kProduct = [](double x, double z) { return x * z; };
inline constexpr PairKernel kDistance = [](double x, double z) { return std::abs(x - z); };
inline constexpr TripleKernel kGapTimes = [](double x, double y, double z) { return std::abs(x - y) * z; };

inline Values normal_values(Index count, RandomStream& random, double mean = 0, double deviation = 1) {
  Values values(count);
  for (double& value : values) value = mean + deviation * random.normal();
  return values;
}

/// Whole numbers below `levels`, so ties abound and sums are exact.
inline Values coarse_values(Index count, RandomStream& random, Index levels = 5) {
  Values values(count);
  for (double& value : values) value = double(random.below(levels));
  return values;
}

/// Of x z, for X ~ N(1, 1) and Z ~ N(0.5, 1.5^2).
inline HoeffdingComponents product_components() { return {{1, 1}, {0.25, 2.25}, 2.25}; }

inline double mean_within(Index rows, const std::function<double(Index, Index)>& kernel) {
  long double sum = 0;
  for (Index i = 0; i < rows; ++i)
    for (Index j = i + 1; j < rows; ++j) sum += kernel(i, j);
  return double(2 * sum / (rows * (rows - 1)));
}

/// The general route, for a kernel on row numbers.
inline UStatistic u_statistic_of_rows(Index rows, const std::function<double(Index, Index)>& kernel) {
  return u_statistic(std::views::iota(Index(0), rows), kernel);
}

inline double mean_across(const Values& xs, const Values& zs, PairKernel kernel) {
  long double sum = 0;
  for (const double x : xs)
    for (const double z : zs) sum += kernel(x, z);
  return double(sum / (xs.size() * zs.size()));
}

inline void check_same_estimate(const UStatistic& fast, const UStatistic& slow) {
  CHECK_THAT(fast.value, WithinRel(slow.value, 1e-12) || WithinAbs(slow.value, 1e-14));
  REQUIRE(fast.standard_error.has_value() == slow.standard_error.has_value());
  if (slow.standard_error)
    CHECK_THAT(*fast.standard_error, WithinRel(*slow.standard_error, 1e-9) || WithinAbs(*slow.standard_error, 1e-7));
}

/// An estimator over many fresh samples.
struct Simulation {
  double bias_in_errors = 0;  ///< In standard errors of the simulation.
  double variance = 0;
  double reported_variance = 0;  ///< The mean squared standard error.
  double coverage = 0;           ///< Of the 95% interval.

  Simulation(int runs, double truth, const std::function<UStatistic(RandomStream&)>& estimator) {
    double bias = 0;
    for (int run = 0; run < runs; ++run) {
      RandomStream random(1, 2, run);
      const UStatistic estimate = estimator(random);
      bias += (estimate.value - truth) / runs;
      variance += (estimate.value - truth) * (estimate.value - truth) / runs;
      if (!estimate.standard_error) continue;
      reported_variance += *estimate.standard_error * *estimate.standard_error / runs;
      coverage += estimate.interval().contains(truth) ? 1.0 / runs : 0;
    }
    bias_in_errors = std::abs(bias) / std::sqrt(variance / runs);
  }

  void check_honest(double tolerance = 0.15) const {
    CHECK(bias_in_errors < 4);
    CHECK_THAT(reported_variance / variance, WithinAbs(1, tolerance));
    CHECK(coverage > 0.925);
  }
};

}  // namespace pairrank::testing
