#include <array>
#include <cmath>

#include <pairrank/ustat/variance.hpp>

#include "fixtures.hpp"
#include "support/catch.hpp"

namespace pairrank::testing {

TEST_CASE("the closed forms give the values worked out by hand") {
  CHECK_THAT(complete_variance(product_components(), {12, 8}), WithinAbs(0.3255, 5e-5));
  const auto check = [](PartitionScheme scheme, const std::array<double, 4>& expected) {
    const std::array<DistributedDesign, 4> designs{
        {{4, 1, {}, scheme}, {4, 1, 2, scheme}, {4, 3, {}, scheme}, {4, 3, 2, scheme}}};
    for (int k = 0; k < 4; ++k)
      CHECK_THAT(distributed_variance(product_components(), {12, 8}, designs[k]), WithinAbs(expected[k], 5e-5));
  };
  check(PartitionScheme::prop_swor, {0.3958, 0.7917, 0.3490, 0.4809});
  check(PartitionScheme::prop_swr, {0.7079, 1.0698, 0.4530, 0.5736});
}

TEST_CASE("the one-sample closed forms are those of chapter 4") {
  const HoeffdingComponents components{{2}, {0.3}, 0.7};
  const double complete = 4 * 0.3 / 20 + 2 * 0.7 / (20 * 19);
  CHECK_THAT(complete_variance(components, {20}), WithinRel(complete, 1e-14));
  CHECK_THAT(incomplete_variance(components, {20}, 50), WithinRel((1 - 1.0 / 50) * complete + 1.3 / 50, 1e-14));
  CHECK_THAT(incomplete_variance(components, {20}, 190, Replacement::without), WithinRel(complete, 1e-14));
  CHECK_THAT(incomplete_variance(components, {20}, 1, Replacement::without), WithinRel(1.3, 1e-14));
}

TEST_CASE("the closed forms name what is wrong") {
  CHECK_THROWS_WITH(complete_variance(product_components(), {12}), says("have 1, 2 and 2 entries"));
  CHECK_THROWS_WITH(complete_variance({{2}, {-1}, 0}, {12}), says("a component is -1"));
  CHECK_THROWS_WITH(incomplete_variance(product_components(), {12, 8}, 0), says("`tuples` is 0"));
  CHECK_THROWS_WITH(distributed_variance({{2}, {1}, 1}, {5}, {.workers = 5}), says("use fewer workers"));
}

}  // namespace pairrank::testing
