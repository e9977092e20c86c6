#pragma once

#include <cstdint>

#include <pairrank/core/wide_integer.hpp>

namespace pairrank::detail {

struct WideProduct {
  std::uint64_t high = 0;
  std::uint64_t low = 0;
};

inline WideProduct wide_product(std::uint64_t a, std::uint64_t b) {
#if defined(__x86_64__) && !defined(__clang__)
  // In a busy loop GCC 12 passes a 128-bit value through the stack, which costs the samplers a tenth of their speed.
  WideProduct product;
  __asm__("mul %3" : "=a"(product.low), "=d"(product.high) : "%0"(a), "r"(b) : "cc");
  return product;
#else
  const Uint128 product = Uint128(a) * b;
  return {std::uint64_t(product >> 64), std::uint64_t(product)};
#endif
}

}  // namespace pairrank::detail
