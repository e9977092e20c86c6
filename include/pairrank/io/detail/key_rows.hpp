#pragma once

#include <bit>
#include <cstddef>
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
  explicit KeyRows(Index expected = 0) : slots_(std::bit_ceil(2 * std::size_t(expected) + 2)) {}

  /// Notes the key's row if the key is new, and returns the row that it was first given.
  Index first_of(std::string_view key, Index row) { return slot_for(key, row).row; }

  /// A key that is added with two rows has neither.
  void add(std::string_view key, Index row) {
    if (Slot& slot = slot_for(key, row); slot.row != row) slot.row = kAmbiguousKey;
  }

  [[nodiscard]] Index find(std::string_view key) const { return slots_[place_of(key)].row; }

 private:
  struct Slot {
    std::string_view key;
    Index row = kNoSuchKey;
  };

  [[nodiscard]] std::size_t place_of(std::string_view key) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t place = std::hash<std::string_view>()(key) & mask;
    while (slots_[place].row != kNoSuchKey && slots_[place].key != key) place = (place + 1) & mask;
    return place;
  }

  Slot& slot_for(std::string_view key, Index row) {
    if (2 * (filled_ + 1) > slots_.size())
      for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size())))
        if (slot.row != kNoSuchKey) slots_[place_of(slot.key)] = slot;
    Slot& slot = slots_[place_of(key)];
    if (slot.row == kNoSuchKey) {
      slot = {key, row};
      ++filled_;
    }
    return slot;
  }

  std::vector<Slot> slots_;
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
