#pragma once
// What the simulations of U-statistics share.

#include <cmath>

#include <pairrank/core/random.hpp>
#include <pairrank/core/types.hpp>

namespace pairrank::thesis {

// Kernels of one type share their compiled loops.
using NumberKernel = double (*)(double, double);
inline constexpr NumberKernel kProductKernel = [](double x, double z) { return x * z; };

inline Eigen::VectorXd normal_draws(Index count, RandomStream& random, double mean = 0, double deviation = 1) {
  Eigen::VectorXd values(count);
  for (double& value : values) value = mean + deviation * random.normal();
  return values;
}

/// The mean of a simulation's runs, and its standard error.
struct SimulatedMean {
  double value;
  double error;

  explicit SimulatedMean(const Eigen::ArrayXd& runs)
      : value(runs.mean()), error(std::sqrt((runs - value).square().mean() / double(runs.size() - 1))) {}

  [[nodiscard]] bool agrees_with(double expected) const { return std::abs(value - expected) < 4 * error; }
};

}  // namespace pairrank::thesis
