#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <span>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/roc/detail/count/counters.hpp>
#include <pairrank/roc/detail/count/error_counts.hpp>
#include <pairrank/roc/detail/count/members.hpp>
#include <pairrank/roc/detail/pass/reducer.hpp>
#include <pairrank/roc/detail/population.hpp>

namespace pairrank::detail {

/// Counts who makes the false accepts at several thresholds as they stream by, and keeps none of them.
///
/// The sum of squares needs the running count of each pair of identities. One cell for each identity is enough for
/// that, since the pairs come in strips.
template <Real Score>
class AcceptCounter final : public Counting<DenseReducer<Score>> {
 public:
  static Index bytes_per_threshold(const Population& people) {
    return 8 * (words_per_threshold(people) + people.identity_count());
  }

  /// `thresholds` are ascending, and there is at least one. All must outlive this.
  AcceptCounter(const Population& people, const Members& members, Coverage coverage, std::span<const Score> thresholds,
                int threads)
      : Counting<DenseReducer<Score>>({std::ssize(thresholds) * words_per_threshold(people), threads},
                                      thresholds.front()),
        people_(people),
        members_(members),
        needs_squares_(coverage == Coverage::all_pairs),
        thresholds_(thresholds),
        lanes_(threads) {}

  [[nodiscard]] std::span<const int> strip_identities() const override {
    return needs_squares_ ? people_.cohort.identities : std::span<const int>();
  }

  void start_strip(Span columns, int thread) override {
    lanes_[thread].one_identity =
        members_.columns()[columns.begin].identity == members_.columns()[columns.end - 1].identity;
  }

  void add_runs(std::span<const Run<Score>> runs, int thread) override {
    Lane& lane = lanes_[thread];
    lane.cells.resize(thresholds_.size() * people_.identities.size());
    std::int64_t* words = this->counts_.of_thread(thread);
    for (const Run<Score>& run : runs) {
      std::span<std::int32_t> places = lane.places.reaching(run.scores, thresholds_.front());
      for (Index level = 0; level < std::ssize(thresholds_) && !places.empty(); ++level) {
        count(words + level * words_per_threshold(people_), &lane.cells[level * people_.identity_count()], run, places,
              lane.one_identity);
        if (level + 1 < std::ssize(thresholds_))
          places = keep_reaching(places, run.scores.data(), thresholds_[level + 1]);
      }
    }
  }

  /// At the threshold with that place among `thresholds`.
  [[nodiscard]] AcceptCounts total(Index level) const {
    const std::int64_t* words = &this->counts_.totals()[level * words_per_threshold(people_)];
    AcceptCounts counts(people_);
    std::copy_n(words + kTable, counts.table.size(), counts.table.begin());
    if (needs_squares_) {
      counts.squares = read_wide(words + kSquares);
      counts.sized = read_wide(words + kSized);
    }
    return counts;
  }

 private:
  // The words of one threshold. A wide sum takes two: its low 32 bits, and the rest.
  static constexpr Index kSquares = 0;
  static constexpr Index kSized = 2;
  static constexpr Index kTable = 4;

  struct Cell {
    int partner = -1;
    std::uint32_t count = 0;
  };

  struct alignas(64) Lane {
    Places<Score> places;
    std::vector<Cell> cells;  ///< For each threshold and identity.
    bool one_identity = false;
  };

  static Index words_per_threshold(const Population& people) {
    return kTable + std::ssize(people.parts) * (people.slots() + 1);
  }

  static void add_wide(std::int64_t* sum, std::int64_t value) {
    const std::int64_t low = sum[0] + value;
    sum[0] = low & 0xffffffff;
    sum[1] += low >> 32;
  }

  static Uint128 read_wide(const std::int64_t* sum) { return (Uint128(sum[1]) << 32) + Uint128(sum[0]); }

  static std::span<std::int32_t> keep_reaching(std::span<std::int32_t> places, const Score* scores, Score threshold) {
    Index kept = 0;
    for (const std::int32_t place : places) {
      places[kept] = place;
      kept += Index(scores[place] >= threshold);
    }
    return places.first(kept);
  }

  void count(std::int64_t* words, Cell* cells, const Run<Score>& run, std::span<const std::int32_t> places,
             bool one_identity) const {
    const Member left = members_.rows()[run.row];
    const Member* columns = &members_.columns()[run.column];
    std::int64_t* table = words + kTable;
    const Index weight_slot = people_.slots();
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
    if (!needs_squares_) return;
    add_wide(words + kSquares, 2 * earlier + std::ssize(places));  // (c + 1)^2 = c^2 + 2c + 1
    add_wide(words + kSized, left.size * sizes);
  }

  const Population& people_;
  const Members& members_;
  bool needs_squares_;
  std::span<const Score> thresholds_;
  std::vector<Lane> lanes_;
};

}  // namespace pairrank::detail
