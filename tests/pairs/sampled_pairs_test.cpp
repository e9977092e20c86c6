#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include <pairrank/pairs/detail/sampled_pairs.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {
namespace {

/// The pairs that the tile driver would visit, holes included, by their rows.
std::vector<std::pair<Index, Index>> walked_pairs(const detail::PairSet& set) {
  std::vector<std::pair<Index, Index>> pairs;
  const detail::BlockPlan plan(set.regions, {3, 4});
  for (Index number = 0; number < plan.size(); ++number) {
    const detail::Block block = plan[number];
    for (Index row = block.rows.begin; row < block.rows.end; ++row)
      for (Index column = block.columns_of(row).begin; column < block.columns_of(row).end; ++column)
        pairs.emplace_back(set.row_ids[row], set.column_ids[column]);
  }
  return pairs;
}

}  // namespace

TEST_CASE("a ring gives any number of pairs, none twice, and in whole rounds equally many for each row") {
  const Index rows = GENERATE(2, 9, 12);
  const Index gallery = GENERATE(0, 5, 17);
  const std::vector<int> codes(17);
  const detail::PairSet all = detail::probes_by_gallery(rows, gallery > 0 ? gallery : rows);
  const detail::PairRings rings(all, codes, codes, gallery > 0, 3);
  for (Index count = 0; count <= rings.all_pairs(); ++count) {
    std::set<std::pair<Index, Index>> distinct;
    std::vector<Index> partners(rows);
    const auto pairs = walked_pairs(detail::PairRings(rings).impostors(count));
    for (auto [a, b] : pairs) {
      ++partners[a];
      if (gallery == 0) ++partners[b];
      if (gallery == 0 && a > b) std::swap(a, b);
      if (gallery > 0 || a != b) distinct.emplace(a, b);
    }
    CAPTURE(rows, gallery, count);
    CHECK((std::ssize(pairs) == count && std::ssize(distinct) == count));
    if (count % rows == 0) CHECK(std::ranges::min(partners) == std::ranges::max(partners));
  }
}

TEST_CASE("the sampled genuine pairs are the same share of each identity's") {
  std::vector<int> codes;
  for (int identity = 0; identity < 12; ++identity) codes.insert(codes.end(), 1 + identity * identity / 3, identity);
  const bool two_samples = GENERATE(false, true);
  const detail::PairSet all = detail::probes_by_gallery(std::ssize(codes), std::ssize(codes));
  const auto pairs = walked_pairs(detail::PairRings(all, codes, codes, two_samples, 1).genuine(0.3));
  CHECK(std::set(pairs.begin(), pairs.end()).size() == pairs.size());
  CHECK(std::ranges::all_of(pairs, [&](const auto& pair) { return codes[pair.first] == codes[pair.second]; }));
  for (int identity = 0; identity < 12; ++identity) {
    const auto size = double(std::ranges::count(codes, identity));
    const auto taken = std::ranges::count_if(pairs, [&](const auto& pair) { return codes[pair.first] == identity; });
    CHECK_THAT(double(taken), WithinAbs(0.3 * (two_samples ? size * size : size * (size - 1) / 2), 1));
  }
}

}  // namespace pairrank::testing
