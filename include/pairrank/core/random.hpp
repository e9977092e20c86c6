#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <ranges>

#include <pairrank/core/types.hpp>

namespace pairrank {

/// Random numbers that depend on the key (seed, step, index) alone, so work can be split over threads or ranks
/// without changing a result. The generator is SplitMix64 (Steele, Lea and Flood, 2014); making one costs a few
/// nanoseconds. No draw passes through `std::*_distribution`, whose output differs between standard libraries.
class RandomStream {
 public:
  explicit RandomStream(std::uint64_t seed, std::uint64_t step = 0, std::uint64_t index = 0)
      : state_(mix(mix(mix(seed + kIncrement) + step) + index)) {}

  /// 64 uniform bits.
  std::uint64_t bits() { return mix(state_ += kIncrement); }

  /// Exactly uniform on 0 to count - 1, for count >= 1 (Lemire, 2019).
  Index below(Index count) {
    const auto bound = std::uint64_t(count);
    auto product = detail::Uint128(bits()) * bound;
    if (std::uint64_t(product) < bound) [[unlikely]] {
      const std::uint64_t surplus = (0 - bound) % bound;
      while (std::uint64_t(product) < surplus) product = detail::Uint128(bits()) * bound;
    }
    return Index(product >> 64);
  }

  /// Uniform on [0, 1).
  double uniform() { return double(bits() >> 11) * 0x1p-53; }

  /// Standard normal.
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  void shuffle(std::ranges::random_access_range auto&& items) {
    const auto first = std::ranges::begin(items);
    for (Index last = std::ranges::ssize(items) - 1; last > 0; --last)
      std::ranges::iter_swap(first + last, first + below(last + 1));
  }

 private:
  static constexpr std::uint64_t kIncrement = 0x9e3779b97f4a7c15;

  static constexpr std::uint64_t mix(std::uint64_t word) {
    word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9;
    word = (word ^ (word >> 27)) * 0x94d049bb133111eb;
    return word ^ (word >> 31);
  }

  std::uint64_t state_;
};

}  // namespace pairrank
