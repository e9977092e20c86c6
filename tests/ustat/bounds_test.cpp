#include <cmath>

#include <pairrank/ustat/bounds.hpp>
#include <pairrank/ustat/complete.hpp>

#include "fixtures.hpp"
#include "support/catch.hpp"

namespace pairrank::testing {

TEST_CASE("the bounds give the values worked out by hand") {
  CHECK_THAT(pointwise_roc_bound(1000, 0.5, 100, 0.975), WithinAbs(1.14, 0.005));
  CHECK_THAT(pointwise_roc_bound(10'000, 0.5, 100, 0.975), WithinAbs(0.36, 0.005));
  CHECK_THAT(incomplete_deviation_bound(1000, 10, 0.95), WithinAbs(0.054733, 1e-6));
  CHECK_THAT(complete_deviation_bound(2001, 10, 0.95), WithinAbs(0.054733, 1e-6));
  CHECK_THAT(risk_deviation_bound(2001, 0.5, 10, 0.95), WithinAbs(0.109467, 1e-6));
  CHECK_THAT(complete_vc_bound(10'001, 3, 0.95), WithinAbs(0.230192, 1e-5));
  CHECK_THAT(incomplete_vc_bound(1000, 10'000, 3, 0.95), WithinAbs(0.092795, 1e-5));
  CHECK_THROWS_WITH(complete_deviation_bound(1, 1, 0.95), says("`rows` is 1"));
  CHECK_THROWS_WITH(incomplete_deviation_bound(10, 1, 1), says("`confidence` is 1"));
  CHECK_THROWS_WITH(pointwise_roc_bound(10, 0.7, 1, 0.9), says("`kappa` is 0.7"));
}

TEST_CASE("the bound on a complete statistic holds as often as it promises") {
  int outside = 0;
  for (int run = 0; run < 500; ++run) {
    RandomStream random(run);
    const double value = u_statistic(coarse_values(40, random, 2), kProduct, {.threads = 1}).value;
    outside += int(std::abs(value - 0.25) > complete_deviation_bound(40, 1, 0.8));
  }
  CHECK(outside <= 100);
}

}  // namespace pairrank::testing
