#include <array>
#include <cmath>
#include <map>
#include <set>

#include <pairrank/core/random.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {

TEST_CASE("a random stream depends on each part of its key, and on nothing else") {
  CHECK(RandomStream(1, 2, 3).bits() == RandomStream(1, 2, 3).bits());
  std::set<std::uint64_t> draws;
  for (unsigned key = 0; key < 512; ++key) {
    RandomStream random(key % 8, key / 8 % 8, key / 64);
    for (int draw = 0; draw < 8; ++draw) draws.insert(random.bits());
  }
  CHECK(draws.size() == 4096);
}

TEST_CASE("bounded draws stay uniform where a plain multiplication would not") {
  // Without rejection, multiples of 3 would take half the draws below this bound.
  const Index bound = Index(3) << 61;
  RandomStream random(5);
  std::array<int, 3> residues{};
  for (int draw = 0; draw < 30000; ++draw) ++residues.at(random.below(bound) % 3);
  for (const int count : residues) CHECK_THAT(count, WithinAbs(10000, 4 * std::sqrt(30000 * 2.0 / 9)));
}

TEST_CASE("normal draws have the normal's moments") {
  RandomStream random(6);
  const int draws = 100000;
  const Eigen::ArrayXd x = Eigen::ArrayXd::NullaryExpr(draws, [&] { return random.normal(); });
  CHECK_THAT(x.mean(), WithinAbs(0, 4 * std::sqrt(1.0 / draws)));
  CHECK_THAT(x.square().mean(), WithinAbs(1, 4 * std::sqrt(2.0 / draws)));
  CHECK_THAT(x.square().square().mean(), WithinAbs(3, 4 * std::sqrt(96.0 / draws)));
}

TEST_CASE("a shuffle reaches every order equally often") {
  std::map<std::array<int, 3>, int> seen;
  for (unsigned step = 0; step < 6000; ++step) {
    std::array order{0, 1, 2};
    RandomStream(7, step).shuffle(order);
    ++seen[order];
  }
  REQUIRE(seen.size() == 6);
  for (const auto& [order, count] : seen) CHECK_THAT(count, WithinAbs(1000, 4 * std::sqrt(6000 * 5.0 / 36)));
}

}  // namespace pairrank::testing
