#include <cmath>
#include <vector>

#include <pairrank/core/checks.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {

TEST_CASE("checks name the function, the argument, the row and the cure") {
  RowMatrix<float> rows = RowMatrix<float>::Constant(3, 9, 3e38F);
  CHECK_NOTHROW(detail::check_finite<float>("f", "x", rows));
  rows(2, 7) = -INFINITY;
  CHECK_THROWS_WITH(detail::check_finite<float>("f", "x", rows),
                    "pairrank::f: `x` is infinite at row 2 (counting from 0), column 7; drop or repair that row");
  CHECK_THROWS_WITH(detail::check_weights("f", "w", std::vector{1, -2}),
                    "pairrank::f: `w` is -2 at row 1 (counting from 0); pass finite weights of 0 or more");
  CHECK_THROWS_WITH(detail::check_rate("f", "fpr", NAN), says("pass a rate from 0 to 1"));
  CHECK_THROWS_WITH(detail::check_level("f", "confidence", 1), says("strictly between 0 and 1"));
}

}  // namespace pairrank::testing
