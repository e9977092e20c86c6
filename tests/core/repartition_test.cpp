#include <algorithm>
#include <array>
#include <map>
#include <span>
#include <vector>

#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/core/detail/repartition.hpp>

#include "support/catch.hpp"
#include "support/uniformity.hpp"

namespace pairrank::testing {

TEST_CASE("a deal does not depend on who asks, and without replacement gives each row once") {
  const auto scheme = GENERATE(PartitionScheme::prop_swor, PartitionScheme::prop_swr, PartitionScheme::swor);
  const Index rows = GENERATE(3, 103, 70'001);
  const detail::Deal whole(rows, 1, 5, {0, 5}, {scheme, 1, 2, 3});
  std::vector<Index> all = detail::all_rows(whole.size());
  whole(all);
  for (Index worker = 0; worker < 5; ++worker) {
    const detail::Deal own(rows, 1, 5, {worker, worker + 1}, {scheme, 1, 2, 3});
    std::vector<Index> hand = detail::all_rows(own.size());
    own(hand);
    CHECK(std::ranges::equal(hand, std::span(all).subspan(whole.hand(worker).begin, whole.hand(worker).size())));
    if (scheme != PartitionScheme::swor) CHECK(own.size() == rows / 5 + Index(worker < rows % 5));
  }
  std::ranges::sort(all);
  if (scheme != PartitionScheme::prop_swr) CHECK(all == detail::all_rows(rows));
}

TEST_CASE("neighbours in a hand of a long sample are independent rows") {
  std::map<std::array<Index, 3>, int> counts;
  for (int round = 0; round < 5000; ++round) {
    std::array<Index, 3> quarters{0, 1, 2};
    detail::Deal(100'000, 1, 4, {1, 2}, {.round = round})(quarters);
    for (Index& row : quarters) row /= 25'000;
    ++counts[quarters];
  }
  CHECK(looks_uniform(counts, 64));
}

}  // namespace pairrank::testing
