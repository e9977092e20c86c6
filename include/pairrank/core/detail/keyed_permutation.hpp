#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/core/types.hpp>

namespace pairrank::detail {

/// A random permutation of 0 to size - 1 that is read one entry at a time, in bounded memory.
/// A short one is shuffled outright, since a Feistel network on a few bits is measurably uneven. A long one is such a
/// network on the next power of two, applied until it lands in range: under twice on average.
class KeyedPermutation {
 public:
  KeyedPermutation(Uint128 size, RandomStream random) : size_(size) {
    if (size <= kShuffledOutright) {
      table_.resize(std::size_t(size));
      std::iota(table_.begin(), table_.end(), std::uint16_t(0));
      random.shuffle(table_);
      return;
    }
    const auto high = std::uint64_t((size - 1) >> 64);
    const auto bits = int(high != 0 ? 64 + std::bit_width(high) : std::bit_width(std::uint64_t(size - 1)));
    low_bits_ = bits / 2;
    high_bits_ = bits - low_bits_;
    for (std::uint64_t& key : keys_) key = random.bits();
  }

  [[nodiscard]] Uint128 operator[](Uint128 position) const {
    if (size_ <= kShuffledOutright) return table_[std::size_t(position)];
    auto high = std::uint64_t(position >> low_bits_);
    auto low = std::uint64_t(position - (Uint128(high) << low_bits_));
    do {
      encipher(high, low);
      position = Uint128(high) << low_bits_ | low;
    } while (position >= size_);
    return position;
  }

  /// Replaces each position with its entry, for a size under 2^63. Working on many at once hides the network's latency.
  void look_up(std::span<Index> entries) const {
    constexpr Index kBatch = 256;
    if (size_ <= kShuffledOutright) {
      for (Index& entry : entries) entry = table_[entry];
      return;
    }
    std::array<Index, kBatch> places;
    std::array<Index, kBatch> values;
    for (Index start = 0; start < std::ssize(entries); start += kBatch) {
      Index pending = std::min(kBatch, std::ssize(entries) - start);
      std::iota(places.begin(), places.begin() + pending, start);
      std::copy_n(&entries[start], pending, values.begin());
      while (pending > 0) {
        const Index tried = std::exchange(pending, 0);
        for (Index i = 0; i < tried; ++i) values[i] = enciphered(values[i]);
        for (Index i = 0; i < tried; ++i) {
          const Index value = values[i];
          entries[places[i]] = value;
          places[pending] = places[i];
          values[pending] = value;
          pending += Index(value >= Index(size_));
        }
      }
    }
  }

  /// Writes the entries from `first` on.
  void read(Index first, std::span<Index> entries) const {
    std::iota(entries.begin(), entries.end(), first);
    look_up(entries);
  }

 private:
  static constexpr Uint128 kShuffledOutright = 1 << 16;

  // Only the top bits are used, and two products carry every input bit into them.
  static std::uint64_t scramble(std::uint64_t word) {
    word *= 0xbf58476d1ce4e5b9;
    return (word ^ (word >> 32)) * 0x94d049bb133111eb;
  }

  void encipher(std::uint64_t& high, std::uint64_t& low) const {
    for (std::size_t round = 0; round < keys_.size(); round += 2) {
      high ^= scramble(low + keys_[round]) >> (64 - high_bits_);
      low ^= scramble(high + keys_[round + 1]) >> (64 - low_bits_);
    }
  }

  [[nodiscard]] Index enciphered(std::uint64_t position) const {
    std::uint64_t high = position >> low_bits_;
    std::uint64_t low = position - (high << low_bits_);
    encipher(high, low);
    return Index(high << low_bits_ | low);
  }

  Uint128 size_;
  std::vector<std::uint16_t> table_;
  std::array<std::uint64_t, 6> keys_{};
  int low_bits_ = 0;
  int high_bits_ = 0;
};

}  // namespace pairrank::detail
