#pragma once
// Joins and searches among keys, which work on the keys' codes.

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/detail/key_codes.hpp>
#include <pairrank/core/types.hpp>

namespace pairrank::detail {

inline constexpr Index kAmbiguousKey = -2;  ///< It fits several rows, or a row that another key fits too.

using CodePair = std::array<KeyCode, 2>;

/// The row of each key. A key that is added with two rows has neither.
class KeyRows {
 public:
  explicit KeyRows(Index expected = 0) : codes_(expected) {}

  void add(std::string_view key, Index row) {
    const KeyCode code = codes_.code_of(key);
    if (code == rows_.size()) rows_.push_back(row);
    if (rows_[code] != row) rows_[code] = kAmbiguousKey;
  }

  [[nodiscard]] Index find(std::string_view key) const {
    const Index code = codes_.find(key);
    return code == kNoSuchKey ? code : rows_[code];
  }

 private:
  KeyCodes codes_;
  std::vector<Index> rows_;
};

/// The first position whose key came before, after the position at which it did.
std::optional<std::pair<Index, Index>> repeated_key(const auto& keys) {
  KeyCodes seen(std::ssize(keys));
  for (Index row = 0; row < std::ssize(keys); ++row)
    if (const Index first = seen.code_of(keys[row]); first != row) return std::pair(first, row);
  return std::nullopt;
}

/// Calls `use(position, first)` for each of `count` pairs that equals an earlier one, of which `first` is the earliest.
/// `pair_at` gives two codes below `codes`. The time is linear: pairs are grouped by one code, and marked by the other.
void for_each_repeat(Index count, Index codes, const auto& pair_at, const auto& use) {
  std::vector<KeyCode> next(codes + 1), grouped(count);
  for (Index k = 0; k < count; ++k) ++next[pair_at(k)[0] + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  for (Index k = 0; k < count; ++k) grouped[next[pair_at(k)[0]]++] = KeyCode(k);
  std::vector<CodePair> last_with(codes, {KeyCode(codes), 0});  // the group that last had a code, and where
  for (const KeyCode k : grouped) {
    const auto [group, code] = pair_at(k);
    if (last_with[code][0] == group) {
      use(k, last_with[code][1]);
    } else {
      last_with[code] = {group, k};
    }
  }
}

/// Numbers the distinct pairs of two columns of codes, in the order in which they first come. `first` may be empty.
inline std::vector<KeyCode> combined_codes(std::span<const KeyCode> first, const std::vector<KeyCode>& second) {
  if (first.empty()) return second;
  std::vector<KeyCode> codes(first.size());
  std::iota(codes.begin(), codes.end(), 0);
  KeyCode largest = 0;
  for (std::size_t k = 0; k < codes.size(); ++k) largest = std::max({largest, first[k], second[k]});
  const auto pair_at = [&](Index k) { return CodePair{first[k], second[k]}; };
  for_each_repeat(std::ssize(codes), Index(largest) + 1, pair_at,
                  [&](KeyCode k, KeyCode earlier) { codes[k] = earlier; });
  KeyCode next = 0;
  for (std::size_t k = 0; k < codes.size(); ++k) codes[k] = codes[k] == k ? next++ : codes[codes[k]];
  return codes;
}

}  // namespace pairrank::detail
