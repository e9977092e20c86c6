#include <bit>
#include <cstdint>
#include <vector>

#include <pairrank/roc/pair_roc.hpp>
#include <pairrank/roc/roc_curve.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {

TEMPLATE_TEST_CASE("listed unsigned scores that wrapped round are refused", "", std::uint32_t, std::uint64_t) {
  const std::vector<TestType> near{0, TestType(-1)};
  const std::vector<TestType> far{TestType(-30), TestType(-31)};
  CHECK_THROWS_WITH(roc_curve(near, far), says("at row 1 (counting from 0), a negative number that wrapped round"));
  const std::vector<TestType> large{TestType(-1) / 4 * 3};
  CHECK(roc_curve(large, std::vector<std::uint8_t>{255}).auc() == 1);
}

TEST_CASE("a similarity whose unsigned score wrapped round is refused") {
  const std::vector<unsigned> codes{0b0000, 0b0001, 0b1110, 0b1111};
  const std::vector<int> identities{0, 0, 1, 1};
  const auto minus_distance = [](unsigned a, unsigned b) { return -std::uint64_t(std::popcount(a ^ b)); };
  const auto shared_bits = [](unsigned a, unsigned b) { return 4 - std::uint64_t(std::popcount(a ^ b)); };
  CHECK_THROWS_WITH(pair_roc(codes, identities, minus_distance), says("the similarity returned 1844674407370955"));
  CHECK(pair_roc(codes, identities, shared_bits).auc() == 1);
}

}  // namespace pairrank::testing
