#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include <pairrank/pairs/tuple_sampler.hpp>

#include "support/catch.hpp"
#include "support/uniformity.hpp"

namespace pairrank::testing {
namespace {

std::vector<Index> tuple_at(const TupleSampler& sampler, std::uint64_t index) {
  std::vector<Index> rows(sampler.width());
  sampler.draw(index, rows);
  return rows;
}

}  // namespace

TEST_CASE("tuples drawn with replacement are uniform, and so are successive ones") {
  const TupleSampler sampler({{5, 3}, {4, 2}}, {.seed = 1});
  REQUIRE(sampler.tuples() == 60);
  std::map<std::vector<Index>, int> single;
  std::map<std::array<std::vector<Index>, 2>, int> successive;
  for (int draw = 0; draw < 100'000; draw += 2) {
    ++single[tuple_at(sampler, draw)];
    ++successive[{tuple_at(sampler, draw), tuple_at(sampler, draw + 1)}];
  }
  CHECK(looks_uniform(single, 60));
  CHECK(looks_uniform(successive, 3600));
  for (const auto& [t, count] : single) CHECK((t[0] < t[1] && t[1] < t[2] && t[2] < 5 && t[3] < t[4] && t[4] < 4));
}

TEST_CASE("tuples stay uniform where one random word barely holds two rows, or cannot") {
  // Without redraws, 3 * 2^30 by 2^32 rows would favour one residue modulo 3.
  const Index second_rows = GENERATE(Index(1) << 32, Index(3) << 61);
  const TupleSampler sampler({{Index(3) << 30, 1}, {second_rows, 1}});
  std::map<std::array<Index, 3>, int> counts;
  for (int draw = 0; draw < 20'000; ++draw) {
    const std::vector<Index> rows = tuple_at(sampler, draw);
    ++counts[{rows[0] % 3, rows[1] % 3, rows[1] / (second_rows / 2)}];
  }
  CHECK(looks_uniform(counts, 18));
}

TEST_CASE("without replacement, each tuple comes once") {
  const Index rows = GENERATE(3, 9, 50);
  const TupleSampler sampler({{rows, 3}, {4, 1}}, {.replacement = Replacement::without});
  const auto all = Index(sampler.tuples());
  std::vector<Index> drawn(4 * all);
  sampler.draw(0, drawn);
  std::set<std::array<Index, 4>> seen;
  for (Index i = 0; i < all; ++i) seen.insert({drawn[i], drawn[all + i], drawn[2 * all + i], drawn[3 * all + i]});
  CHECK(std::ssize(seen) == rows * (rows - 1) * (rows - 2) / 6 * 4);
  CHECK(
      std::ranges::all_of(seen, [&](const auto& t) { return t[0] < t[1] && t[1] < t[2] && t[2] < rows && t[3] < 4; }));
  CHECK_THROWS_WITH(tuple_at(sampler, all), says("draw fewer, or with replacement"));
}

TEST_CASE("without replacement, tuples are uniform however many exist") {
  const Index rows = GENERATE(Index(400), Index(4) << 24, Index(1) << 50);
  const TupleSampler sampler({{rows, 1}, {rows, 1}, {rows, 1}}, {.replacement = Replacement::without});
  std::map<std::array<Index, 3>, int> counts;
  for (int draw = 0; draw < 20'000; ++draw) {
    const std::vector<Index> tuple = tuple_at(sampler, draw);
    ++counts[{tuple[0] % 4, tuple[1] / (rows / 4), tuple[2] / (rows / 4)}];
  }
  CHECK(looks_uniform(counts, 64));
}

TEST_CASE("a keyed permutation read in bulk gives its single entries") {
  const Index size = GENERATE(Index(700), Index(65'537), Index(INT64_MAX));
  const detail::KeyedPermutation order(size, RandomStream(1));
  std::vector<Index> bulk(600);
  order.read(size - 600, bulk);
  std::vector<Index> single;
  for (Index position = size - 600; position < size; ++position) single.push_back(Index(order[position]));
  CHECK(bulk == single);
}

TEST_CASE("a tuple depends on its seed, step and index alone") {
  const auto replacement = GENERATE(Replacement::with, Replacement::without);
  const TupleSampler sampler({{1000, 2}, {700, 1}}, {replacement, 5, 6});
  constexpr Index kCount = 300;
  std::vector<Index> batch(3 * kCount);
  sampler.draw(40, batch);
  for (const Index i : {0, 77, 299})
    CHECK(tuple_at(sampler, 40 + i) == std::vector{batch[i], batch[kCount + i], batch[2 * kCount + i]});
  CHECK(tuple_at(TupleSampler({{1000, 2}, {700, 1}}, {replacement, 5, 7}), 40) != tuple_at(sampler, 40));
  CHECK(tuple_at(TupleSampler({{1000, 2}, {700, 1}}, {replacement, 4, 6}), 40) != tuple_at(sampler, 40));
  CHECK_THROWS_WITH(TupleSampler({{2, 3}}), says("2 rows but degree 3"));
}

}  // namespace pairrank::testing
