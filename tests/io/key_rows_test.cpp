#include <map>
#include <string>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/io/detail/keys/key_rows.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {

TEST_CASE("a table of keys agrees with a map, on keys that differ only in length, zero bytes or high bytes") {
  const std::string alphabet{'\0', '\1', '\xff'};
  RandomStream random(1);
  std::vector<std::string> keys(20'000);
  for (std::string& key : keys) {
    key.resize(random.below(11));
    for (char& byte : key) byte = alphabet[random.below(3)];
  }

  detail::KeyCodes table;
  std::map<std::string, Index> expected;
  for (Index row = 0; row < std::ssize(keys); ++row) {
    const auto [entry, is_new] = expected.emplace(keys[row], std::ssize(expected));
    REQUIRE(table.find(keys[row]) == (is_new ? detail::kNoSuchKey : entry->second));
    REQUIRE(table.code_of(keys[row]) == entry->second);
  }
}

TEST_CASE("pairs of codes are numbered as a map numbers them") {
  RandomStream random(2);
  std::vector<detail::KeyCode> first, second, expected;
  std::map<detail::CodePair, detail::KeyCode> code_of;
  for (int k = 0; k < 2000; ++k) {
    first.push_back(detail::KeyCode(random.below(30)));
    second.push_back(detail::KeyCode(random.below(50)));
    expected.push_back(code_of.try_emplace({first[k], second[k]}, detail::KeyCode(code_of.size())).first->second);
  }
  CHECK(detail::combined_codes(first, second) == expected);
}

}  // namespace pairrank::testing
