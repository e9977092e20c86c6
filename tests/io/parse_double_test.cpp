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

TEST_CASE("the short way to read a number agrees with the general one, bit for bit") {
  const std::string alphabet = "01234567890123456789012345678999..-e";
  RandomStream random(2);
  for (int trial = 0; trial < 30'000; ++trial) {
    std::string text(trial % 2, '-');
    for (Index length = random.below(19); length > 0; --length) text += alphabet[random.below(std::ssize(alphabet))];
    CAPTURE(text);
    REQUIRE(detail::shortest_text(detail::number_or_nan(text)) ==
            detail::shortest_text(detail::parse_double(text).value_or(NAN)));
  }
}

}  // namespace pairrank::testing
