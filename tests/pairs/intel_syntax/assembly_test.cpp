// Built with -masm=intel, under which an instruction takes its operands in the opposite order.

#include <cstdint>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/tuple_sampler.hpp>

#include "../screened_pairs.hpp"
#include "support/catch.hpp"
#include "support/random_data.hpp"

namespace pairrank::testing {

TEST_CASE("the inline assembly computes the same in Intel's syntax") {
  check_screening(normal_rows<float>(130, 64, 1), {Comparison::cosine});

  RandomStream random(2);
  const auto a = std::uint64_t(random.below(Index(1) << 62));
  const auto b = std::uint64_t(random.below(Index(1) << 62));
  const detail::WideProduct product = detail::wide_product(a, b);
  CHECK(product.high == std::uint64_t(detail::Uint128(a) * b >> 64));
  CHECK(product.low == a * b);
}

}  // namespace pairrank::testing
