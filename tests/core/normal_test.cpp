#include <cmath>

#include <pairrank/core/normal.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {

TEST_CASE("normal_quantile inverts normal_cdf far into the tail") {
  CHECK_THAT(normal_quantile(0.975), WithinRel(1.959963984540054, 1e-14));
  for (const double probability : {1e-300, 1e-12, 0.01, 0.4999, 0.5, 0.8})
    CHECK_THAT(normal_cdf(normal_quantile(probability)), WithinRel(probability, 1e-11));
  CHECK(normal_quantile(0) == -HUGE_VAL);
  CHECK_THROWS_WITH(normal_quantile(1.5), says("`probability` is 1.5"));
}

}  // namespace pairrank::testing
