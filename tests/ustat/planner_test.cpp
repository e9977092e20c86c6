#include <cmath>
#include <cstdint>
#include <vector>

#include <pairrank/ustat/complete.hpp>
#include <pairrank/ustat/incomplete.hpp>
#include <pairrank/ustat/planner.hpp>

#include "fixtures.hpp"
#include "support/catch.hpp"

namespace pairrank::testing {

TEST_CASE("plan_incomplete gives the least number of tuples that is enough") {
  const auto replacement = GENERATE(Replacement::with, Replacement::without);
  const std::int64_t tuples = plan_incomplete(product_components(), {1000, 800}, 0.06, replacement);
  CHECK(incomplete_variance(product_components(), {1000, 800}, tuples, replacement) <= 0.06 * 0.06);
  CHECK(incomplete_variance(product_components(), {1000, 800}, tuples - 1, replacement) > 0.06 * 0.06);
  CHECK_THROWS_WITH(plan_incomplete(product_components(), {1000, 800}, 0.05, replacement), says("give 0.0553"));
  CHECK_THROWS_WITH(plan_incomplete(product_components(), {1000, 800}, 0), says("`standard_error` is 0"));
}

TEST_CASE("plan_distributed gives the fewest rounds, then the fewest tuples") {
  const HoeffdingComponents components{{1, 1}, {1e-4, 1e-4}, 1};
  const std::vector<Index> rows{5000, 50};
  const auto scheme = GENERATE(PartitionScheme::prop_swor, PartitionScheme::prop_swr);
  const double wanted = 1.5e-5;
  const DistributedDesign design = plan_distributed(components, rows, 10, std::sqrt(wanted), {.scheme = scheme});
  CHECK(distributed_variance(components, rows, design) <= wanted);
  CHECK(distributed_variance(components, rows, {10, design.rounds - 1, {}, scheme}) > wanted);

  const DistributedDesign capped = plan_distributed(components, rows, 10, std::sqrt(wanted), {scheme, 100});
  REQUIRE(capped.tuples <= 100);
  CHECK(distributed_variance(components, rows, capped) <= wanted);
  CHECK(distributed_variance(components, rows, {10, capped.rounds - 1, 100, scheme}) > wanted);
  CHECK(distributed_variance(components, rows, {10, capped.rounds, *capped.tuples - 1, scheme}) > wanted);
  CHECK_THROWS_WITH(plan_distributed(components, rows, 10, 1e-3), says("gather more rows"));
}

TEST_CASE("a plan from a pilot reaches its precision") {
  RandomStream random(1);
  const Values xs = normal_values(20'000, random);
  const UStatistic pilot = u_statistic(Values(xs.begin(), xs.begin() + 1000), kDistance);
  const std::int64_t tuples = plan_incomplete(*pilot.components, {20'000}, 0.01);
  CHECK_THAT(*incomplete_u_statistic(xs, kDistance, {.tuples = tuples}).standard_error, WithinRel(0.01, 0.15));
}

}  // namespace pairrank::testing
