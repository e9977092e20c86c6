#pragma once
// Who makes the errors at one threshold. These counts are all that the intervals are inferred from.

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/roc/detail/grouped_rows.hpp>
#include <pairrank/roc/detail/pass/reducer.hpp>
#include <pairrank/roc/detail/pass/source.hpp>

namespace pairrank::detail {

struct RejectCounts {
  std::vector<double> by_identity;
  std::vector<double> by_part;  ///< Of the pairs with both rows in the part.
};

/// The fixed-point 1 for the weight 1 / rows of an identity: the largest at which no identity's sum overflows.
inline std::int64_t weight_unit(const GroupedRows& people) {
  const Index largest = std::ranges::max(people.identities, {}, &Span::size).size();
  return std::numeric_limits<std::int64_t>::max() / (largest * people.identity_count());
}

struct AcceptCounts {
  /// For each part, its false accepts with each slot, and then the sum of the other rows' weights.
  std::vector<std::int64_t> table;
  Index width;

  explicit AcceptCounts(const GroupedRows& people)
      : table(people.parts.size() * (people.slots() + 1)), width(people.slots() + 1) {}

  [[nodiscard]] double between(Index part, Index slot) const { return double(table[part * width + slot]); }
  [[nodiscard]] double weighted(Index part) const { return between(part, width - 1); }
};

/// Which impostor pairs an evaluation has.
enum class Coverage {
  all_pairs,
  random_sample,
  chosen_pairs,  ///< Probes against a gallery, or a list of trials.
};

/// Who has how many pairs: the errors that a matcher would make if it got every pair wrong.
struct PairTotals {
  Coverage coverage;
  RejectCounts genuine;
  std::optional<AcceptCounts> impostor{};  ///< None for all pairs, which are counted from the sizes of the parts.
};

/// All that counting a false accept needs to know of one of its rows, in one cache line.
struct CountedRow {
  Index offset;  ///< Of its part, in the table of `AcceptCounts`.
  std::int64_t weight;
  Index size;  ///< Of its identity.
  int slot;
};

/// Those of the rows and the columns of a `PairSet`.
class CountedRows {
 public:
  CountedRows(const GroupedRows& people, const PartsOfSet& parts, Coverage coverage)
      : rows_(listed(people, parts.rows, coverage)) {
    if (parts.columns != parts.rows) columns_ = listed(people, parts.columns, coverage);
  }

  [[nodiscard]] std::span<const CountedRow> rows() const { return rows_; }
  [[nodiscard]] std::span<const CountedRow> columns() const { return columns_.empty() ? rows_ : columns_; }

 private:
  static std::vector<CountedRow> listed(const GroupedRows& people, std::span<const int> parts, Coverage coverage) {
    // Where the pairs were chosen, the sizes of two identities do not tell how many pairs they have.
    const std::int64_t unit = coverage == Coverage::chosen_pairs ? 0 : weight_unit(people);
    std::vector<CountedRow> counted;
    counted.reserve(parts.size());
    for (const int part : parts) {
      const int identity = people.parts[part].identity;
      const Index size = people.identities[identity].size();
      counted.push_back({Index(part) * (people.slots() + 1), unit / size, size, people.parts[part].slot});
    }
    return counted;
  }

  std::vector<CountedRow> rows_;
  std::vector<CountedRow> columns_;  ///< Empty if they are the rows.
};

/// For each of `columns`, the rows of `region` that meet it.
inline Staircase transposed(const Staircase& region, Index columns) {
  Staircase turned;
  turned.columns.reserve(columns);
  for (Index column = 0; column < columns; ++column)
    turned.columns.push_back(region.rows_meeting({column, column + 1}));
  return turned;
}

/// Adds `times` the pair with `other` to the entries of one part.
inline void add_partner(std::span<std::int64_t> entries, const CountedRow& other, int times) {
  entries[other.slot] += times;
  entries.back() += times * other.weight;
}

/// Credits each of `own` with the `others` in its span. Spans only move right, so a sliding sum holds them.
inline void count_partners(const Staircase& region, std::span<const CountedRow> own, std::span<const CountedRow> others,
                           AcceptCounts& counts) {
  Words inside(counts.width);
  Span window;
  for (Index row = 0; row < std::ssize(own); ++row) {
    const Span span = region.columns[row];
    if (span.empty()) continue;
    for (; window.end < span.end; ++window.end) add_partner(inside, others[window.end], 1);
    for (; window.begin < span.begin; ++window.begin) add_partner(inside, others[window.begin], -1);
    for (Index entry = 0; entry < counts.width; ++entry) counts.table[own[row].offset + entry] += inside[entry];
  }
}

/// How many impostor pairs each part has with each group, in a time that is linear in the rows.
inline AcceptCounts impostor_totals(const GroupedRows& people, const Source& source, const CountedRows& counted) {
  AcceptCounts counts(people);
  const auto add_pair = [&](Index row, Index column, int times) {
    const CountedRow& left = counted.rows()[row];
    const CountedRow& right = counted.columns()[column];
    add_partner(std::span(counts.table).subspan(left.offset, counts.width), right, times);
    add_partner(std::span(counts.table).subspan(right.offset, counts.width), left, times);
  };
  if (source.scorer == nullptr)
    for (const KeptPair& pair : source.kept->pairs) add_pair(pair.first, pair.second, 1);
  for (const Staircase& region : source.set->regions) {
    count_partners(region, counted.rows(), counted.columns(), counts);
    count_partners(transposed(region, std::ssize(counted.columns())), counted.columns(), counted.rows(), counts);
  }
  source.set->for_each_row_of_holes([&](Index row, std::span<const Index> holes) {
    for (const Index column : holes) add_pair(row, column, -1);
  });
  return counts;
}

/// Counts who makes the false accepts at several thresholds as they stream by, and keeps none of them.
template <Real Score>
class AcceptCounter final : public DenseReducer<Score> {
 public:
  static Index bytes_per_threshold(const GroupedRows& people) { return 8 * words_per_threshold(people); }

  /// `thresholds` are ascending, and there is at least one. All must outlive this.
  AcceptCounter(const GroupedRows& people, const CountedRows& counted, std::span<const Score> thresholds, int threads)
      : DenseReducer<Score>(threads, thresholds.front(), std::ssize(thresholds) * words_per_threshold(people)),
        people_(people),
        counted_(counted),
        thresholds_(thresholds),
        lanes_(threads) {}

  void add_runs(std::span<const Run<Score>> runs, int thread) override {
    std::int64_t* words = this->counters_of(thread);
    for (const Run<Score>& run : runs) {
      std::span<std::int32_t> places = lanes_[thread].places.reaching(run.scores, thresholds_.front());
      for (Index level = 0; level < std::ssize(thresholds_) && !places.empty(); ++level) {
        count(words + level * words_per_threshold(people_), run, places);
        if (level + 1 < std::ssize(thresholds_))
          places = keep_reaching(places, run.scores.data(), thresholds_[level + 1]);
      }
    }
  }

  void add_hits(std::span<const ScoredPair> hits, int thread) override {
    for (const ScoredPair& hit : hits) {
      const auto score = Score(hit.score);
      const Run<Score> alone{hit.first, hit.second, {&score, 1}};
      if (score >= thresholds_.front()) add_runs({&alone, 1}, thread);
    }
  }

  /// At the threshold with that place among `thresholds`.
  [[nodiscard]] AcceptCounts total(Index level) const {
    const std::int64_t* words = &this->totals()[level * words_per_threshold(people_)];
    AcceptCounts counts(people_);
    std::copy_n(words + kTable, counts.table.size(), counts.table.begin());
    return counts;
  }

 private:
  /// The words of a threshold start with four that checkpoints of format version 2 reserve.
  static constexpr Index kTable = 4;

  struct alignas(64) Lane {
    Places<Score> places;
  };

  static Index words_per_threshold(const GroupedRows& people) {
    return kTable + std::ssize(people.parts) * (people.slots() + 1);
  }

  static std::span<std::int32_t> keep_reaching(std::span<std::int32_t> places, const Score* scores, Score threshold) {
    Index kept = 0;
    for (const std::int32_t place : places) {
      places[kept] = place;
      kept += Index(scores[place] >= threshold);
    }
    return places.first(kept);
  }

  void count(std::int64_t* words, const Run<Score>& run, std::span<const std::int32_t> places) const {
    const CountedRow left = counted_.rows()[run.row];
    const CountedRow* columns = &counted_.columns()[run.column];
    std::int64_t* table = words + kTable;
    const Index weight_slot = people_.slots();
    std::int64_t weights = 0;
    for (const std::int32_t place : places) {
      const CountedRow right = columns[place];
      weights += right.weight;
      ++table[left.offset + right.slot];
      ++table[right.offset + left.slot];
      table[right.offset + weight_slot] += left.weight;
    }
    table[left.offset + weight_slot] += weights;
  }

  const GroupedRows& people_;
  const CountedRows& counted_;
  std::span<const Score> thresholds_;
  std::vector<Lane> lanes_;
};

}  // namespace pairrank::detail
