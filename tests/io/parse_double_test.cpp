#include <cmath>
#include <limits>
#include <string_view>

#include <pairrank/core/random.hpp>
#include <pairrank/io/detail/text/cell_text.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {

TEST_CASE("a number reads the same with every standard library") {
  using detail::parse_double;
  CHECK(parse_double("-1.25e2").value() == -125);
  CHECK(parse_double(".5").value() == 0.5);
  CHECK(parse_double("5.").value() == 5);
  CHECK(parse_double(std::string_view("123", 2)).value() == 12);
  CHECK(parse_double("5e-324").value() == std::numeric_limits<double>::denorm_min());
  CHECK(parse_double("-Infinity").value() == -HUGE_VAL);
  CHECK(std::isnan(parse_double("NaN").value()));
  for (const char* text : {"", "-", ".", " 1", "1 ", "+1", "1,5", "1e", "0x10", "1e999", "1e-999", "one"}) {
    CAPTURE(text);
    CHECK(!parse_double(text));
  }
  RandomStream random(1);
  for (int exponent = -1070; exponent < 1020; ++exponent) {
    const double value = std::ldexp(random.normal(), exponent);
    REQUIRE(parse_double(detail::shortest_text(value)).value() == value);
  }
}

}  // namespace pairrank::testing
