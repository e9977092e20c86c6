#include <stdexcept>
#include <string>

#include <pairrank/core/detail/cluster.hpp>
#include <pairrank/core/error.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {

TEST_CASE("an error is an invalid_argument that keeps its parts") {
  const auto fail = [] {
    reject("f", in_file("a.csv", 7), option("fpr"), " is ", 2.5, cure("lower it"), cure("set ", option("max_fpr")));
  };
  CHECK_THROWS_AS(fail(), std::invalid_argument);
  CHECK_THROWS_WITH(fail(), "pairrank::f: a.csv, line 7: `fpr` is 2.5; lower it, or set `max_fpr`");
  try {
    fail();
  } catch (const Error& error) {
    const Diagnostic& record = error.diagnostic();
    CHECK(record.function == "f");
    CHECK(record.file == "a.csv");
    CHECK(record.line == 7);
    REQUIRE(record.cures.size() == 2);
    CHECK(record.cures[1].pieces.back().is_option);
    CHECK(record.cures[1].pieces.back().text == "max_fpr");
  }
}

TEST_CASE("a warning is its own sentence, in any program's spelling") {
  const Warning warning("few rows", cure("a"), cure("b"), cure(option("c")));
  const std::string& sentence = warning;
  CHECK(sentence == "few rows; a, b, or `c`");
  const auto as_flag = [](const std::string& name) { return "--" + name; };
  CHECK(to_text(warning.diagnostic(), as_flag) == "few rows; a, b, or --c");
}

TEST_CASE("a record crosses to another process whole") {
  Diagnostic record = Warning(in_file("a.csv", 7), option("x"), " is `y`", cure(""), cure(option("z"))).diagnostic();
  record.function = "f";
  const Diagnostic received = detail::record_from(detail::record_bytes(record));
  CHECK(received.function == "f");
  CHECK(to_text(received, [](const std::string& name) { return "--" + name; }) ==
        "a.csv, line 7: --x is `y`; , or --z");
}

}  // namespace pairrank::testing
