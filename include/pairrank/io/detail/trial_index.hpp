#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/trial_table.hpp>

namespace pairrank::detail {

/// The texts that together name one trial.
using TrialKeys = std::vector<std::string_view>;

inline void read_keys(const TrialTable& trials, Index row, TrialKeys& keys) {
  keys.clear();
  for (const Index column : trials.layout.keys) keys.push_back(trials.table.cell(row, column));
}

inline bool has_keys(const TrialTable& trials, Index row, const TrialKeys& keys) {
  return std::ranges::equal(trials.layout.keys, keys, {}, [&](Index column) { return trials.table.cell(row, column); });
}

/// Two rows that list one pair.
struct TwinRows {
  Index row;
  Index earlier;
  bool mirrored;  ///< The two sides are swapped, which makes another trial.
};

/// Finds the rows of a table by their keys, with 2 to 4 words a row. The hash ignores the order of the keys, so a pair
/// meets its mirror image as it is added, at no further cost.
class TrialIndex {
 public:
  explicit TrialIndex(const TrialTable& trials)
      : trials_(trials), slots_(std::bit_ceil(2 * std::size_t(trials.table.rows()))) {
    // Hashing a batch before adding it lets the slots be fetched from memory meanwhile.
    constexpr Index kBatch = 32;
    std::vector<std::uint64_t> hashes(kBatch);
    TrialKeys keys;
    for (Index first = 0; first < trials.table.rows(); first += kBatch) {
      const Index count = std::min(kBatch, trials.table.rows() - first);
      for (Index k = 0; k < count; ++k) {
        read_keys(trials, first + k, keys);
        hashes[k] = hash_of(keys);
        if (keys.size() > 1 && keys[0] == keys[1]) self_trials_.push_back(first + k);
        __builtin_prefetch(&slots_[wrapped(hashes[k])]);
      }
      for (Index k = 0; k < count; ++k) add(first + k, hashes[k], keys);
    }
  }

  [[nodiscard]] const TrialTable& trials() const { return trials_; }
  [[nodiscard]] std::span<const TwinRows> twins() const { return twins_; }
  /// The rows whose two sides have one name.
  [[nodiscard]] std::span<const Index> self_trials() const { return self_trials_; }

  /// The first row with these keys, or -1.
  [[nodiscard]] Index find(const TrialKeys& keys) const {
    const std::uint64_t hash = hash_of(keys);
    for (std::size_t at = wrapped(hash); slots_[at].row != kEmpty; at = wrapped(at + 1))
      if (slots_[at].tag == tag_of(hash) && has_keys(trials_, slots_[at].row, keys)) return slots_[at].row;
    return -1;
  }

  void refuse_repeats() const {
    for (const TwinRows& twin : twins_)
      if (!twin.mirrored)
        trials_.file.fail_at(trials_.table.line(twin.row), "the trial ", trials_.name_of(twin.row),
                             " is a duplicate of line ", trials_.table.line(twin.earlier), cure("remove one"));
  }

 private:
  static constexpr std::uint32_t kEmpty = ~std::uint32_t(0);  // the largest text file has fewer rows of trials

  struct Slot {
    std::uint32_t row = kEmpty;
    std::uint32_t tag = 0;  ///< More bits of the hash, which spare most comparisons of text.
  };

  static std::uint64_t hash_of(const TrialKeys& keys) {
    std::uint64_t sum = 0;
    for (const std::string_view key : keys) sum += std::hash<std::string_view>()(key);
    return sum;
  }
  static std::uint32_t tag_of(std::uint64_t hash) { return std::uint32_t(hash >> 32); }
  [[nodiscard]] std::size_t wrapped(std::uint64_t position) const { return position & (slots_.size() - 1); }

  /// `keys` is scratch space.
  void add(Index row, std::uint64_t hash, TrialKeys& keys) {
    std::size_t at = wrapped(hash);
    for (; slots_[at].row != kEmpty; at = wrapped(at + 1)) {
      if (slots_[at].tag != tag_of(hash)) continue;
      const Index earlier = slots_[at].row;
      read_keys(trials_, row, keys);
      if (has_keys(trials_, earlier, keys)) {
        twins_.push_back({row, earlier, false});
        return;
      }
      if (keys.size() < 2) continue;
      std::swap(keys[0], keys[1]);
      if (has_keys(trials_, earlier, keys)) twins_.push_back({row, earlier, true});
    }
    slots_[at] = {std::uint32_t(row), tag_of(hash)};
  }

  const TrialTable& trials_;
  std::vector<Slot> slots_;
  std::vector<TwinRows> twins_;
  std::vector<Index> self_trials_;
};

}  // namespace pairrank::detail
