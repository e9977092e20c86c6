#pragma once
// The one hash table of texts, which turns keys and labels into numbers.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>

namespace pairrank::detail {

inline constexpr Index kNoSuchKey = -1;

/// No text within the limit on its size has more lines than this can number.
using KeyCode = std::uint32_t;

/// Numbers keys from 0, in the order in which they first come. It views the keys, which must outlive it. It is one flat
/// table, since the nodes of a standard map cost more than reading the keys does.
class KeyCodes {
 public:
  explicit KeyCodes(Index expected = 0) : slots_(std::bit_ceil(2 * std::size_t(expected) + 2)) {}

  KeyCode code_of(std::string_view key) { return code_of(key, tag_of(key)); }

  /// The codes of `key_at(0)`, `key_at(1)` and so on. They go in batches, so that the memory of many is fetched at
  /// once.
  std::vector<KeyCode> codes_of(Index count, const auto& key_at) {
    constexpr Index kBatch = 32;
    std::vector<KeyCode> codes(count);
    std::array<std::string_view, kBatch> keys{};
    std::array<std::uint64_t, kBatch> tags{};
    std::array<Index, kBatch + 1> starts{};  // of each run of one key, since lists are often sorted
    for (Index next = 0; next < count;) {
      Index batch = 0;
      for (; next < count && batch < kBatch; ++next) {
        const std::string_view key = key_at(next);
        if (batch > 0 && key == keys[batch - 1]) continue;
        keys[batch] = key;
        starts[batch] = next;
        tags[batch] = tag_of(key);
        __builtin_prefetch(&slots_[home_of(tags[batch++])]);
      }
      for (Index k = 0; k < batch; ++k) {
        const Slot& slot = slots_[place_of(tags[k], [](const Slot&) { return true; })];
        if (keys[k].size() <= kShortKey || slot.code == kNoSuchKey) continue;
        __builtin_prefetch(&keys_[slot.code].front());
        __builtin_prefetch(&keys_[slot.code].back());
      }
      starts[batch] = next;
      for (Index k = 0; k < batch; ++k)
        std::fill(codes.begin() + starts[k], codes.begin() + starts[k + 1], code_of(keys[k], tags[k]));
    }
    return codes;
  }

  /// The key's code, or `kNoSuchKey`.
  [[nodiscard]] Index find(std::string_view key) const { return slots_[place_of_key(key, tag_of(key))].code; }
  [[nodiscard]] const std::vector<std::string_view>& keys() const { return keys_; }
  [[nodiscard]] Index size() const { return std::ssize(keys_); }

 private:
  /// A key of up to so many bytes fits in its tag, under its length.
  static constexpr std::size_t kShortKey = 7;

  struct Slot {
    std::uint64_t tag = 0;
    Index code = kNoSuchKey;
  };

  /// The keys lie all over a file's text, so reading one misses the cache. Tags spare most of those reads: a short
  /// key's tag is the key itself, and a long key's is its hash, with the top bit set to tell the two kinds apart.
  static std::uint64_t tag_of(std::string_view key) {
    if (key.size() > kShortKey) return std::hash<std::string_view>()(key) | std::uint64_t(1) << 63;
    std::uint64_t tag = key.size();
    for (const char byte : key) tag = tag << 8 | static_cast<unsigned char>(byte);
    return tag;
  }

  /// The top bits of a product with 2^64 over the golden ratio scatter tags that differ little.
  [[nodiscard]] std::size_t home_of(std::uint64_t tag) const {
    constexpr std::uint64_t kScatter = 0x9e3779b97f4a7c15;
    return (tag * kScatter) >> std::countl_zero(std::uint64_t(slots_.size() - 1));
  }

  /// The first slot from the tag's home that is empty, or that has the tag and `fits`.
  [[nodiscard]] std::size_t place_of(std::uint64_t tag, const auto& fits) const {
    std::size_t place = home_of(tag);
    while (slots_[place].code != kNoSuchKey && (slots_[place].tag != tag || !fits(slots_[place])))
      place = (place + 1) & (slots_.size() - 1);
    return place;
  }

  /// Where the key is, or else where it would go.
  [[nodiscard]] std::size_t place_of_key(std::string_view key, std::uint64_t tag) const {
    return place_of(tag, [&](const Slot& slot) { return key.size() <= kShortKey || keys_[slot.code] == key; });
  }

  KeyCode code_of(std::string_view key, std::uint64_t tag) {
    if (2 * (keys_.size() + 1) > slots_.size()) grow();
    Slot& slot = slots_[place_of_key(key, tag)];
    if (slot.code == kNoSuchKey) {
      slot = {tag, size()};
      keys_.push_back(key);
    }
    return KeyCode(slot.code);
  }

  void grow() {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size())))
      if (slot.code != kNoSuchKey) slots_[place_of_key(keys_[slot.code], slot.tag)] = slot;
  }

  std::vector<Slot> slots_;
  std::vector<std::string_view> keys_;
};

}  // namespace pairrank::detail
