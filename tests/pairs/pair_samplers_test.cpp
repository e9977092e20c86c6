#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/pairs/pair_samplers.hpp>

#include "support/catch.hpp"
#include "support/uniformity.hpp"

namespace pairrank::testing {

TEST_CASE("the pair samplers are uniform over the pairs of their kind") {
  const std::vector<std::string> identities{"a", "b", "a", "a", "c", "a", "a", "b", "a", "d", "a", "a"};
  const auto check = [&](const auto& sampler, bool genuine, int pairs) {
    CHECK(sampler.size() == pairs);
    std::map<std::pair<Index, Index>, int> counts;
    for (const auto [first, second] : sampler.draw(20'000, 1)) ++counts[{first, second}];
    CHECK(looks_uniform(counts, pairs));
    for (const auto& [pair, count] : counts)
      CHECK((pair.first < pair.second && (identities[pair.first] == identities[pair.second]) == genuine));
  };
  check(GenuinePairSampler(identities), true, 29);
  check(ImpostorPairSampler(identities), false, 37);
}

TEST_CASE("the pair samplers find the rare kind at once") {
  std::vector<int> identities(200'000, 0);
  identities[123] = 1;
  CHECK(std::ranges::all_of(ImpostorPairSampler(identities).draw(1000, 1),
                            [](RowPair pair) { return pair.first == 123 || pair.second == 123; }));
  const GenuinePairSampler crowded(identities);
  CHECK(crowded[crowded.size() - 1] == RowPair{199'998, 199'999});
  for (int row = 0; row < 200'000; ++row) identities[row] = row % 199'999;
  CHECK(GenuinePairSampler(identities).draw_at(7, 1) == RowPair{0, 199'999});
  CHECK_THROWS_WITH(GenuinePairSampler(std::vector{1, 2}).draw(1, 0), says("no genuine pair to draw"));
  CHECK_THROWS_WITH(ImpostorPairSampler(std::vector{1, 1}).draw(1, 0), says("no impostor pair to draw"));
}

}  // namespace pairrank::testing
