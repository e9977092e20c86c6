#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <ranges>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>

namespace pairrank::detail {

inline constexpr Index kNoSuchKey = -1;
inline constexpr Index kAmbiguousKey = -2;  ///< It fits several rows, or a row that another key fits too.

/// The row of each key. It views the keys, which must outlive it. It is one flat table, since the nodes of a standard
/// map cost more than reading the keys does.
class KeyRows {
 public:
  explicit KeyRows(Index expected = 0) : slots_(std::bit_ceil(2 * std::size_t(expected) + 2)), keys_(slots_.size()) {}

  /// Notes the key's row if the key is new, and returns the row that it was first given.
  Index first_of(std::string_view key, Index row) { return slot_for(key, row).row; }

  /// A key that is added with two rows has neither.
  void add(std::string_view key, Index row) {
    if (Slot& slot = slot_for(key, row); slot.row != row) slot.row = kAmbiguousKey;
  }

  [[nodiscard]] Index find(std::string_view key) const { return slots_[place_of(key, tag_of(key))].row; }

 private:
  /// A key of up to so many bytes fits in its tag, under its length.
  static constexpr std::size_t kShortKey = 7;

  struct Slot {
    std::uint64_t tag = 0;
    Index row = kNoSuchKey;
  };

  /// The keys lie all over a file's text, so reading one misses the cache. Tags spare most of those reads: a short
  /// key's tag is the key itself, and a long key's is its hash, with the top bit set to tell the two kinds apart.
  static std::uint64_t tag_of(std::string_view key) {
    if (key.size() > kShortKey) return std::hash<std::string_view>()(key) | std::uint64_t(1) << 63;
    std::uint64_t tag = key.size();
    for (const char byte : key) tag = tag << 8 | static_cast<unsigned char>(byte);
    return tag;
  }

  [[nodiscard]] bool holds(std::size_t place, std::string_view key, std::uint64_t tag) const {
    return slots_[place].tag == tag && (key.size() <= kShortKey || keys_[place] == key);
  }

  /// Where the key is, or else where it would go.
  [[nodiscard]] std::size_t place_of(std::string_view key, std::uint64_t tag) const {
    // The top bits of a product with 2^64 over the golden ratio scatter tags that differ little.
    constexpr std::uint64_t kScatter = 0x9e3779b97f4a7c15;
    const std::uint64_t mask = slots_.size() - 1;
    std::size_t place = (tag * kScatter) >> std::countl_zero(mask);
    while (slots_[place].row != kNoSuchKey && !holds(place, key, tag)) place = (place + 1) & mask;
    return place;
  }

  void grow() {
    const std::vector<Slot> slots = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
    const std::vector<std::string_view> keys = std::exchange(keys_, std::vector<std::string_view>(slots_.size()));
    for (std::size_t old = 0; old < slots.size(); ++old) {
      if (slots[old].row == kNoSuchKey) continue;
      const std::size_t place = place_of(keys[old], slots[old].tag);
      slots_[place] = slots[old];
      keys_[place] = keys[old];
    }
  }

  Slot& slot_for(std::string_view key, Index row) {
    if (2 * (filled_ + 1) > slots_.size()) grow();
    const std::uint64_t tag = tag_of(key);
    const std::size_t place = place_of(key, tag);
    if (slots_[place].row == kNoSuchKey) {
      slots_[place] = {tag, row};
      keys_[place] = key;
      ++filled_;
    }
    return slots_[place];
  }

  std::vector<Slot> slots_;
  std::vector<std::string_view> keys_;  ///< That of each slot.
  std::size_t filled_ = 0;
};

/// The first position whose key came before, after the position at which it did.
std::optional<std::pair<Index, Index>> repeated_key(const std::ranges::random_access_range auto& keys) {
  KeyRows seen(std::ssize(keys));
  for (Index row = 0; row < std::ssize(keys); ++row)
    if (const Index first = seen.first_of(keys[row], row); first != row) return std::pair(first, row);
  return std::nullopt;
}

}  // namespace pairrank::detail
