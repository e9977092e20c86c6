#include <algorithm>
#include <limits>
#include <numeric>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/core/sort.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {

TEMPLATE_TEST_CASE("the radix sort agrees with a stable sort", "", float, double) {
  using Limits = std::numeric_limits<TestType>;
  const std::vector<TestType> special{Limits::infinity(), -Limits::infinity(),  0,
                                      -TestType(0),       Limits::denorm_min(), 1};
  RandomStream random(3);
  std::vector<TestType> values(GENERATE(0, 1, 511, 512, 5000));
  const double special_share = GENERATE(0.3, 1.0);
  for (auto& value : values)
    value = random.uniform() < special_share ? special[random.below(6)] : TestType(random.normal() * 1e3);
  std::vector<Index> expected(values.size());
  std::iota(expected.begin(), expected.end(), 0);
  std::ranges::sort(expected, {}, [&](Index i) { return std::pair(values[i], i); });
  CHECK(detail::ascending_order<TestType>(values) == expected);

  auto sorted = values;
  detail::sort_ascending(sorted);
  std::ranges::sort(values);
  CHECK(sorted == values);
}

}  // namespace pairrank::testing
