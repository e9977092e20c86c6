#pragma once

#include <cstdint>

#include <pairrank/core/random.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/row_pair.hpp>
#include <pairrank/pairs/simd/wide_product.hpp>

namespace pairrank::detail {

/// A sequence of pairs of exactly uniform, independent choices, at three multiplications a pair: one for a random word
/// (Wang Yi's wyrand), and one for each choice that is taken from it (Brackett-Rozinsky and Lemire, 2024).
class TwoChoices {
 public:
  TwoChoices(std::uint64_t key, Index first_options, Index second_options)
      : key_(key), options_{first_options, second_options} {
    if (std::uint64_t both = 0; !__builtin_mul_overflow(first_options, second_options, &both)) {
      factors_ = options_;
      surplus_ = (0 - both) % both;
    }
  }

  [[nodiscard]] RowPair operator[](std::uint64_t index) const {
    const std::uint64_t state = key_ + index * 0x2d358dccaa6c78a5;
    const WideProduct word = wide_product(state ^ 0x8bb84b93962eacc9, state);
    const WideProduct first = wide_product(word.high ^ word.low, factors_.first);
    const WideProduct second = wide_product(first.low, factors_.second);
    if (second.low < surplus_) [[unlikely]]
      return redraw(key_, options_, index);
    return {Index(first.high), Index(second.high)};
  }

 private:
  [[gnu::cold, gnu::const, gnu::noinline]] static RowPair redraw(std::uint64_t key, RowPair options,
                                                                 std::uint64_t index) {
    RandomStream random(key, 0, index);
    return {random.below(options.first), random.below(options.second)};
  }

  std::uint64_t key_;
  RowPair options_;
  // Where one word cannot hold both choices, these values send every pair to `redraw`.
  RowPair factors_{};
  std::uint64_t surplus_ = 1;  // a remainder below this would favour some options
};

}  // namespace pairrank::detail
