#pragma once
// Who makes the errors at one threshold. All counts are integers, so that threads can add them in any order.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <iterator>
#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/core/wide_integer.hpp>
#include <pairrank/roc/detail/population.hpp>

namespace pairrank::detail {

struct RejectCounts {
  std::vector<double> by_identity;
  std::vector<double> by_part;  ///< Of the pairs with both rows in the part.

  /// Without a threshold, every pair is rejected.
  template <Real Score>
  RejectCounts(const Population& people, const std::vector<Score>& genuine, std::optional<Score> threshold)
      : by_identity(people.identities.size()), by_part(people.parts.size()) {
    const auto rejected = [&](std::span<const Score> scores) {
      if (!threshold) return double(scores.size());
      return double(std::ranges::count_if(scores, [least = *threshold](Score score) { return score < least; }));
    };
    people.for_each_genuine_run(genuine, [&](Index position, std::span<const Score> run) {
      const Population::Part& part = people.parts[people.part_at[position]];
      const Index inside = part.positions.end - position - 1;
      const double within = rejected(run.first(inside));
      by_part[people.part_at[position]] += within;
      by_identity[part.identity] += within + rejected(run.subspan(inside));
    });
  }
};

/// The fixed-point 1 for the weight 1 / rows of an identity: the largest at which no identity's sum overflows.
inline std::int64_t weight_unit(const Population& people) {
  const Index largest = std::ranges::max(people.identities, {}, &Span::size).size();
  return std::numeric_limits<std::int64_t>::max() / (largest * people.identity_count());
}

struct AcceptCounts {
  /// For each part, its false accepts with each slot, and then the sum of the other rows' weights.
  std::vector<std::int64_t> table;
  Index width;
  Uint128 squares = 0;  ///< Over pairs of identities, of their false accepts.
  Uint128 sized = 0;    ///< Over pairs of identities, of their false accepts times their pairs.

  explicit AcceptCounts(const Population& people)
      : table(people.parts.size() * (people.slots() + 1)), width(people.slots() + 1) {}

  [[nodiscard]] double between(Index part, Index slot) const { return double(table[part * width + slot]); }
  [[nodiscard]] double weighted(Index part) const { return between(part, width - 1); }

  void merge(const AcceptCounts& other) {
    std::ranges::transform(table, other.table, table.begin(), std::plus{});
    squares += other.squares;
    sized += other.sized;
  }
};

/// Counts false accepts at several thresholds as they stream by, and keeps none of them.
///
/// The sum of squares needs the running count of each pair of identities. One cell for each identity is enough for
/// that, if the pairs come in *strips* of columns that split no identity, and the rows of a strip come in order. A
/// strip of a single identity may come in any order.
template <Real Score>
class AcceptCounter {
 public:
  static Index bytes_per_threshold(const Population& people) {
    return 8 * (std::ssize(people.parts) * (people.slots() + 1) + people.identity_count());
  }

  /// `thresholds` are ascending.
  AcceptCounter(const Population& people, std::span<const Score> thresholds, int threads)
      : people_(people), thresholds_(thresholds), lanes_(threads) {
    const std::int64_t unit = weight_unit(people);
    for (const int part : people.part_at) {
      const int identity = people.parts[part].identity;
      const Index size = people.identities[identity].size();
      members_.push_back({Index(part) * (people.slots() + 1), unit / size, size, identity, people.parts[part].slot});
    }
  }

  void start_strip(Span columns, int thread) {
    Lane& lane = lanes_[thread];
    lane.one_identity = members_[columns.begin].identity == members_[columns.end - 1].identity;
    if (!lane.levels.empty()) return;
    for (const Score threshold : thresholds_)
      lane.levels.push_back({threshold, AcceptCounts(people_), std::vector<Cell>(people_.identities.size())});
  }

  /// `scores` are those of `row` from `first_column` on. `places` lists all that reach the lowest threshold and maybe
  /// more, and is overwritten.
  void add(Index row, Index first_column, const Score* scores, std::span<std::int32_t> places, int thread) {
    Lane& lane = lanes_[thread];
    for (Level& level : lane.levels) {
      Index kept = 0;
      for (const std::int32_t place : places) {
        places[kept] = place;
        kept += Index(scores[place] >= level.threshold);
      }
      if (kept == 0) return;
      places = places.first(kept);
      count(level, members_[row], &members_[first_column], places, lane.one_identity);
    }
  }

  [[nodiscard]] AcceptCounts total(Index level) const {
    AcceptCounts counts(people_);
    for (const Lane& lane : lanes_)
      if (!lane.levels.empty()) counts.merge(lane.levels[level].counts);
    return counts;
  }

 private:
  struct Member {
    Index offset;  ///< Of its part, in a table.
    std::int64_t weight;
    Index size;  ///< Of its identity.
    int identity;
    int slot;
  };
  struct Cell {
    int partner = -1;
    std::uint32_t count = 0;
  };
  struct alignas(64) Level {
    Score threshold;
    AcceptCounts counts;
    std::vector<Cell> cells;
  };
  struct alignas(64) Lane {
    std::vector<Level> levels;
    bool one_identity = false;
  };

  static void count(Level& level, const Member left, const Member* columns, std::span<const std::int32_t> places,
                    bool one_identity) {
    std::int64_t* table = level.counts.table.data();
    Cell* cells = level.cells.data();
    const Index weight_slot = level.counts.width - 1;
    std::int64_t earlier = 0;
    std::int64_t sizes = 0;
    std::int64_t weights = 0;
    for (const std::int32_t place : places) {
      const Member right = columns[place];
      const int partner = one_identity ? right.identity : left.identity;
      Cell& cell = cells[one_identity ? left.identity : right.identity];
      const std::uint32_t before = cell.count * std::uint32_t(cell.partner == partner);
      cell = {partner, before + 1};
      earlier += before;
      sizes += right.size;
      weights += right.weight;
      ++table[left.offset + right.slot];
      ++table[right.offset + left.slot];
      table[right.offset + weight_slot] += left.weight;
    }
    table[left.offset + weight_slot] += weights;
    level.counts.squares += std::uint64_t(2 * earlier + std::ssize(places));  // (c + 1)^2 = c^2 + 2c + 1
    level.counts.sized += std::uint64_t(left.size * sizes);
  }

  const Population& people_;
  std::span<const Score> thresholds_;
  std::vector<Member> members_;
  std::vector<Lane> lanes_;
};

}  // namespace pairrank::detail
