#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/io/label_spelling.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {

TEST_CASE("spelling: whole numbers and dates have one spelling, and other labels keep theirs") {
  for (const std::string three : {"3", "3.0", "3.", "3.000", "3,0", "3.000000000000000000e+00"})
    CHECK(plain_label(three) == "3");
  CHECK(plain_label("1e+05") == "100000");
  CHECK(plain_label("-0.0") == "0");
  CHECK(plain_label("9007199254740993.0") == "9007199254740993");
  for (const std::string time : {"", "T00", " 00:00", "T00:00:00", " 00:00:00.000000000"})
    CHECK(plain_label("2024-01-10" + time) == "2024-01-10");
  for (const std::string time : {"T10", " 10:00", "T10:00:00.000"})
    CHECK(plain_label("2024-01-10" + time) == "2024-01-10 10:00:00");
  CHECK(plain_label("2024-01-10T10:00:00.500") == "2024-01-10 10:00:00.5");
  for (const std::string name : {"", "-", "007", "1.10", "1e3", "1,000", "18+", "3.0a", ">50K.", "2024-01-10 Monday"})
    CHECK(plain_label(name) == name);
}

TEST_CASE("spelling: labels that are spelt alike are refused, merged or kept apart, in any order") {
  using Labels = std::vector<std::string>;
  const std::vector<std::pair<std::string, std::string>> twins{{"Ann Lee", "ann_lee"},
                                                               {">50K", ">50K."},
                                                               {"007", "7"},
                                                               {"\uFF11\uFF10", "10"},
                                                               {"1.1", "1.10"},
                                                               {"JOS\u00C9", "Jose\u0301"},
                                                               {"Nguy\u1EC5n", "Nguye\u0302\u0303n"},
                                                               {"\u1EADt", "a\u0302\u0323t"},
                                                               {"\u0141ukasz", "\u0142ukasz"},
                                                               {"\u0419", "\u0438\u0306"},
                                                               {"\u304C", "\u304B\u3099"},
                                                               {"\uAE40", "\u1100\u1175\u11B7"}};
  for (const auto& [one, other] : twins) {
    CAPTURE(one, other);
    CHECK(are_spelt_alike(one, other));
    Labels probes{one, ""}, gallery{other};
    CHECK_THROWS_WITH(unify_labels({&probes, &gallery}, "identities"), says("the identities") && says("`spelling`"));
    unify_labels({&probes, &gallery}, "identities", LabelSpelling::distinct);
    CHECK(probes[0] != gallery[0]);
    Labels reversed{other, one};
    unify_labels({&probes, &gallery}, "identities", LabelSpelling::merge);
    unify_labels({&reversed}, "identities", LabelSpelling::merge);
    CHECK((probes == Labels{std::min(one, other), ""} && reversed == Labels{probes[0], gallery[0]}));
  }
  Labels different{"Jose", "Jos\u00E9", "Jos\u00E8", "\u304B", "\u304C", "\uAE30", "\uAE40",
                   "1",    "-1",        "10",        "",       ".",      "\xE9",   "\xE8"};
  const Labels before = different;
  unify_labels({&different}, "identities");
  CHECK(different == before);
}

}  // namespace pairrank::testing
