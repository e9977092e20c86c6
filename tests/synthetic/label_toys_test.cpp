#include <array>
#include <cmath>
#include <vector>

#include <pairrank/synthetic/dyadic_tree.hpp>
#include <pairrank/synthetic/power_densities.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {
namespace {

TEST_CASE("the dyadic tree draws its classes from its posterior") {
  const synthetic::DyadicTree law{.alpha = 0.8};
  const std::array at_three_tenths{0.03656, 0.18419, 0.56477, 0.11211, 0.08897, 0.00726, 0.00583, 0.00031};
  for (int k = 0; k < 8; ++k) CHECK_THAT(law.posterior(0.3)[k], WithinAbs(at_three_tenths[k], 1e-5));
  const auto drawn = law.sample(20000, 1);
  std::array<double, 8> excess{};  // of each class over its expectation, times x so that a mirror image shows
  for (Index row = 0; row < 20000; ++row) {
    const double x = drawn.rows(row, 0);
    const std::vector<double> chances = law.posterior(x);
    for (int k = 0; k < 8; ++k) excess[k] += x * (double(drawn.labels[row] == k) - chances[k]) / 20000;
  }
  for (const double value : excess) CHECK(std::abs(value) < 0.005);
  CHECK_THROWS_WITH(synthetic::DyadicTree{.alpha = 1}.sample(1, 0), says("`alpha` is 1"));
}

TEST_CASE("the power densities have the thresholds of Table 9.1, and the risk that they state") {
  const double p = GENERATE(0.2, 0.5, 0.9);
  const auto optimum = [&](double power) { return synthetic::PowerDensities{power, power, p}.optimal_threshold(); };
  CHECK_THAT(optimum(0.5), WithinAbs((1 - p) * (1 - p) / (p * p + (1 - p) * (1 - p)), 1e-12));
  CHECK_THAT(optimum(1), WithinAbs(1 - p, 1e-12));
  CHECK_THAT(optimum(2), WithinAbs(std::sqrt(1 - p) / (std::sqrt(p) + std::sqrt(1 - p)), 1e-12));
  if (p != 0.5) CHECK_THAT(optimum(0), WithinAbs(double(p < 0.5), 1e-12));
  const synthetic::PowerDensities law{0.5, 3, p};
  const auto drawn = law.sample(20000, 2);
  double missed = 0;
  for (Index row = 0; row < 20000; ++row) missed += double(int(drawn.rows(row, 0) > 0.3) != drawn.labels[row]);
  CHECK_THAT(missed / 20000, WithinAbs(law.risk(0.3), 0.012));
}

}  // namespace
}  // namespace pairrank::testing
