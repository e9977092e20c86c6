#include <pairrank/core/sum.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {

TEST_CASE("a compensated sum keeps the terms that a plain one loses") {
  detail::CompensatedSum sum;
  for (const double term : {1.0, 1e100, 1.0, -1e100}) sum += term;
  CHECK(sum.value() == 2);
}

}  // namespace pairrank::testing
