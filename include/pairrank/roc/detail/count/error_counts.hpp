#pragma once
// Who makes the errors at one threshold. These counts are all that the intervals are inferred from.

#include <cstdint>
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

struct AcceptCounts {
  /// For each part, its false accepts with each slot, and then their sum under the balanced weights.
  std::vector<double> table;
  Index width;

  explicit AcceptCounts(const GroupedRows& people)
      : table(people.parts.size() * (people.slots() + 1)), width(people.slots() + 1) {}

  [[nodiscard]] double between(Index part, Index slot) const { return table[part * width + slot]; }
  [[nodiscard]] double balanced(Index part) const { return between(part, width - 1); }

  /// Of the pairs, each of which has two parts.
  [[nodiscard]] double total() const {
    double sum = 0;
    for (Index entry = 0; entry < std::ssize(table); ++entry) sum += entry % width < width - 1 ? table[entry] : 0;
    return sum / 2;
  }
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
  double weight;
  double balanced_weight;  ///< That, over the number of its identity's rows.
  int slot;
};

/// Those of the rows and the columns of a source.
class CountedRows {
 public:
  CountedRows(const GroupedRows& people, const Source& source) {
    const PairSet& set = *source.set;
    const PairWeights* weights = source.weights;
    const PartsOfSet parts = people.parts_of(set);
    const auto counted = [&](int part, double weight) {
      const Index size = people.identities[people.parts[part].identity].size();
      return CountedRow{Index(part) * (people.slots() + 1), weight, weight / double(size), people.parts[part].slot};
    };
    for (Index row = 0; row < std::ssize(parts.rows); ++row)
      rows_.push_back(counted(parts.rows[row], weights != nullptr ? weights->rows[set.row_ids[row]] : 1));
    if (weights == nullptr && parts.columns == parts.rows) return;
    for (Index column = 0; column < std::ssize(parts.columns); ++column)
      columns_.push_back(
          counted(parts.columns[column], weights != nullptr ? weights->columns[set.column_ids[column]] : 1));
  }

  [[nodiscard]] std::span<const CountedRow> rows() const { return rows_; }
  [[nodiscard]] std::span<const CountedRow> columns() const { return columns_.empty() ? rows_ : columns_; }

 private:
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

/// Credits each of `own` with the `others` in its span. Spans only move right, so a sliding sum holds them.
inline void count_partners(const Staircase& region, std::span<const CountedRow> own, std::span<const CountedRow> others,
                           AcceptCounts& counts) {
  std::vector<double> inside(counts.width);
  const auto slide = [&](const CountedRow& other, double sign) {
    inside[other.slot] += sign * other.weight;
    inside.back() += sign * other.balanced_weight;
  };
  Span window;
  for (Index row = 0; row < std::ssize(own); ++row) {
    const Span span = region.columns[row];
    if (span.empty()) continue;
    for (; window.end < span.end; ++window.end) slide(others[window.end], 1);
    for (; window.begin < span.begin; ++window.begin) slide(others[window.begin], -1);
    double* entries = &counts.table[own[row].offset];
    for (Index slot = 0; slot < counts.width - 1; ++slot) entries[slot] += own[row].weight * inside[slot];
    entries[counts.width - 1] += own[row].balanced_weight * inside.back();
  }
}

/// How many impostor pairs each part has with each group, in a time that is linear in the rows.
inline AcceptCounts impostor_totals(const GroupedRows& people, const Source& source) {
  const CountedRows counted(people, source);
  AcceptCounts counts(people);
  const auto add_to_part = [&](const CountedRow& own, const CountedRow& other, double sign) {
    counts.table[own.offset + other.slot] += sign * own.weight * other.weight;
    counts.table[own.offset + counts.width - 1] += sign * own.balanced_weight * other.balanced_weight;
  };
  const auto add_pair = [&](Index row, Index column, double sign) {
    add_to_part(counted.rows()[row], counted.columns()[column], sign);
    add_to_part(counted.columns()[column], counted.rows()[row], sign);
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

/// Counts who makes the false accepts at several thresholds as they stream by, and keeps none of them. It adds in
/// fixed point, so that the order does not matter.
template <Real Score>
class AcceptCounter final : public DenseReducer<Score> {
 public:
  static Index bytes_per_threshold(const GroupedRows& people) { return 8 * words_per_threshold(people); }

  /// `thresholds` are ascending, and there is at least one. They and `people` must outlive this.
  AcceptCounter(const GroupedRows& people, const Source& source, std::span<const Score> thresholds, int threads)
      : DenseReducer<Score>(threads, thresholds.front(), std::ssize(thresholds) * words_per_threshold(people)),
        people_(people),
        counted_(people, source),
        unit_(fixed_point_unit(source.total_weight)),
        balanced_unit_(fixed_point_unit(balanced_weight_of_all_pairs(people))),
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
    for (Index entry = 0; entry < std::ssize(counts.table); ++entry)
      counts.table[entry] = double(words[entry]) / (entry % counts.width < people_.slots() ? unit_ : balanced_unit_);
    return counts;
  }

 private:
  struct alignas(64) Lane {
    Places<Score> places;
  };

  static Index words_per_threshold(const GroupedRows& people) {
    return std::ssize(people.parts) * (people.slots() + 1);
  }

  /// Or somewhat more.
  static double balanced_weight_of_all_pairs(const GroupedRows& people) {
    double sum = 0;
    for (Index identity = 0; identity < people.identity_count(); ++identity) sum += people.mean_weight(identity);
    return sum * sum;
  }

  static std::span<std::int32_t> keep_reaching(std::span<std::int32_t> places, const Score* scores, Score threshold) {
    Index kept = 0;
    for (const std::int32_t place : places) {
      places[kept] = place;
      kept += Index(scores[place] >= threshold);
    }
    return places.first(kept);
  }

  void count(std::int64_t* table, const Run<Score>& run, std::span<const std::int32_t> places) const {
    const CountedRow left = counted_.rows()[run.row];
    const CountedRow* columns = &counted_.columns()[run.column];
    const Index balanced_slot = people_.slots();
    const double left_weight = left.weight * unit_;
    const double left_balanced = left.balanced_weight * balanced_unit_;
    std::int64_t balanced_sum = 0;
    for (const std::int32_t place : places) {
      const CountedRow right = columns[place];
      const std::int64_t weight = nearest_whole(left_weight * right.weight);
      const std::int64_t balanced = nearest_whole(left_balanced * right.balanced_weight);
      table[left.offset + right.slot] += weight;
      table[right.offset + left.slot] += weight;
      table[right.offset + balanced_slot] += balanced;
      balanced_sum += balanced;
    }
    table[left.offset + balanced_slot] += balanced_sum;
  }

  const GroupedRows& people_;
  CountedRows counted_;
  double unit_;
  double balanced_unit_;
  std::span<const Score> thresholds_;
  std::vector<Lane> lanes_;
};

}  // namespace pairrank::detail
