#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <numeric>
#include <vector>

#include <pairrank/core/detail/repartition.hpp>

#include "support/catch.hpp"
#include "support/uniformity.hpp"

namespace pairrank::testing {

TEST_CASE("a deal does not depend on the shards, and without replacement gives each row once") {
  const auto scheme = GENERATE(PartitionScheme::prop_swor, PartitionScheme::prop_swr, PartitionScheme::swor);
  const Index rows = GENERATE(3, 103, 70'001);
  const auto deal = [&](Index first, Index last) {
    return detail::deal_rows({{first, last}, rows}, 5, scheme, 1, 2, 3);
  };
  const detail::Deal whole = deal(0, rows);
  detail::Deal joined = deal(0, rows / 3);
  const detail::Deal rest = deal(rows / 3, rows);
  std::vector<Index> all;
  for (int worker = 0; worker < 5; ++worker) {
    for (const Index row : rest[worker]) joined[worker].push_back(rows / 3 + row);
    if (scheme != PartitionScheme::swor) CHECK(std::ssize(whole[worker]) == rows / 5 + Index(worker < rows % 5));
    all.insert(all.end(), whole[worker].begin(), whole[worker].end());
  }
  CHECK(joined == whole);
  std::vector<Index> each(rows);
  std::iota(each.begin(), each.end(), 0);
  std::ranges::sort(all);
  if (scheme != PartitionScheme::prop_swr) CHECK(all == each);
}

TEST_CASE("neighbouring rows of a long sample go to independent workers") {
  std::map<std::array<Index, 3>, int> counts;
  for (int round = 0; round < 5000; ++round) {
    const detail::Deal deal = detail::deal_rows({{0, 3}, 100'000}, 4, PartitionScheme::prop_swor, 0, round, 0);
    std::array<Index, 3> workers{};
    for (int worker = 0; worker < 4; ++worker)
      for (const Index row : deal[worker]) workers[row] = worker;
    ++counts[workers];
  }
  CHECK(looks_uniform(counts, 64));
}

}  // namespace pairrank::testing
