#pragma once
// Stored checkpoints hold these values, so the way that they are computed can never change.

#include <bit>
#include <concepts>
#include <cstdint>

#include <pairrank/core/types.hpp>

namespace pairrank::detail {

/// A hash of a sequence of numbers, against mistakes and not against forgery.
class Digest {
 public:
  void add(auto... numbers) { (absorb(bits_of(numbers)), ...); }
  [[nodiscard]] std::uint64_t value() const { return state_; }

 private:
  static std::uint64_t bits_of(std::integral auto number) { return std::uint64_t(number); }
  static std::uint64_t bits_of(Real auto number) { return std::bit_cast<std::uint64_t>(double(number)); }

  void absorb(std::uint64_t bits) {
    const Uint128 product = Uint128((state_ ^ bits) + 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9;
    state_ = std::uint64_t(product) ^ std::uint64_t(product >> 64);
  }

  std::uint64_t state_ = 0;
};

}  // namespace pairrank::detail
