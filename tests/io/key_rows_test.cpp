#include <map>
#include <string>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/io/detail/key_rows.hpp>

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

  detail::KeyRows table;
  std::map<std::string, Index> expected;
  for (Index row = 0; row < std::ssize(keys); ++row) {
    const auto [entry, is_new] = expected.emplace(keys[row], row);
    REQUIRE(table.find(keys[row]) == (is_new ? detail::kNoSuchKey : entry->second));
    REQUIRE(table.first_of(keys[row], row) == entry->second);
  }
}

}  // namespace pairrank::testing
