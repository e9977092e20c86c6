#include <cmath>

#include <pairrank/ustat/mmd.hpp>

#include "fixtures.hpp"
#include "support/catch.hpp"
#include "support/random_data.hpp"

namespace pairrank::testing {

TEST_CASE("squared_mmd equals its three means over all pairs") {
  const RowMatrix<double> xs = normal_rows<double>(300, 3, 1);
  const RowMatrix<double> zs = normal_rows<double>(GENERATE(2, 70), 3, 2) * 2;
  const auto bell = [](const auto& a, const auto& b) { return std::exp(-(a - b).squaredNorm() / 8); };
  double expected = mean_within(xs.rows(), [&](Index i, Index j) { return bell(xs.row(i), xs.row(j)); }) +
                    mean_within(zs.rows(), [&](Index i, Index j) { return bell(zs.row(i), zs.row(j)); });
  for (const auto x : xs.rowwise())
    for (const auto z : zs.rowwise()) expected -= 2 * bell(x, z) / double(xs.rows() * zs.rows());
  const UStatistic estimate = squared_mmd(xs, zs, GaussianKernel(2));
  CHECK_THAT(estimate.value, WithinAbs(expected, 1e-12));
  CHECK(estimate.standard_error.has_value() == (zs.rows() > 2));
  CHECK_THROWS_WITH(squared_mmd(xs, normal_rows<double>(5, 2, 3), GaussianKernel(2)), says("`zs` has 2"));
  CHECK_THROWS_WITH(GaussianKernel(0), says("`bandwidth` is 0"));
}

TEST_CASE("the interval of squared_mmd covers, between equal laws too") {
  const double shift = GENERATE(0.0, 1.5);
  CAPTURE(shift);
  const PairKernel bell = [](double a, double b) { return GaussianKernel(1)(a, b); };
  const Simulation simulation(1500, 2 * (1 - std::exp(-shift * shift / 6)) / std::sqrt(3.0), [&](RandomStream& random) {
    const Values xs = normal_values(70, random);
    return squared_mmd(xs, normal_values(60, random, shift), bell, {.threads = 1});
  });
  CHECK(simulation.bias_in_errors < 4);
  CHECK(simulation.coverage > 0.925);
  CHECK(simulation.reported_variance < (shift == 0 ? 3 : 1.15) * simulation.variance);
}

}  // namespace pairrank::testing
