#pragma once
// A sample of the pairs that is still scored in whole tiles (thesis 4.5 and 6.2).
//
// The rows are shuffled and set in a ring. In round d, each row meets the row d places further on. So in each round
// every row meets equally many others, no pair comes twice, and all the rounds together hold every pair. In the matrix
// of pairs, the first rounds fill a band along the diagonal, and the corner where the ring closes.

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/core/sort.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/labelled_pairs.hpp>
#include <pairrank/pairs/detail/pair_set.hpp>
#include <pairrank/pairs/tile_driver.hpp>

namespace pairrank::detail {

/// Lists the first `pairs` pairs of the ring of `rows`, after those of the rows before them.
inline void add_ring(PairSet& set, Span rows, std::int64_t pairs) {
  const Index size = rows.size();
  if (size == 0) return;
  const Index rounds = pairs / size;
  const Index last_round = pairs % size;
  const Index last_in_band = std::min(last_round, size - rounds - 1);
  const Index last_in_corner = last_round - last_in_band;
  for (Index row = rows.begin; row < rows.end; ++row) {
    const Index ahead = rounds + Index(row - rows.begin < last_in_band);
    const Index behind = rounds + Index(row - rows.begin < last_in_corner);
    set.regions[0].columns.push_back({row + 1, std::min(row + 1 + ahead, rows.end)});
    set.regions[1].columns.push_back({std::min(row + size - behind, rows.end), rows.end});
  }
}

/// Likewise for probes against a gallery: the rows start at even steps round the ring of `columns`.
inline void add_ring(PairSet& set, Index rows, Span columns, std::int64_t pairs) {
  for (Index row = 0; row < rows; ++row) {
    const Index partners = pairs / rows + Index(row >= rows - pairs % rows);
    const Index begin = columns.begin + row * columns.size() / rows;
    const Index wrapped = std::max<Index>(begin + partners - columns.end, 0);
    set.regions[0].columns.push_back({begin, begin + partners - wrapped});
    set.regions[1].columns.push_back({columns.begin, columns.begin + wrapped});
  }
}

/// Draws from the pairs of one sample, or from those of probes against a gallery.
class PairRings {
 public:
  /// `set` lists the rows to draw from. Each span has the identity of every row of its sample, and must outlive this.
  PairRings(const PairSet& set, std::span<const int> row_codes, std::span<const int> column_codes, bool two_samples,
            std::uint64_t seed)
      : row_codes_(row_codes),
        column_codes_(column_codes),
        two_samples_(two_samples),
        rows_(shuffled(set.row_ids, RandomStream(seed, kStream, 0))),
        columns_(two_samples ? shuffled(set.column_ids, RandomStream(seed, kStream, 1)) : rows_) {}

  [[nodiscard]] std::int64_t pairs_in_a_round() const { return std::ssize(rows_); }

  [[nodiscard]] std::int64_t all_pairs() const { return pairs_of(std::ssize(rows_), std::ssize(columns_)); }

  /// The impostors among the first `pairs` pairs. The genuine ones are holes.
  [[nodiscard]] PairSet impostors(std::int64_t pairs) && {
    PairSet set = without_pairs(std::move(rows_), std::move(columns_));
    add(set, {0, std::ssize(set.row_ids)}, {0, std::ssize(set.column_ids)}, pairs);
    set.make_holes(row_codes_, column_codes_);
    return set;
  }

  /// The same `share` of each identity's pairs, from a ring of its own.
  [[nodiscard]] PairSet genuine(double share) const {
    const RowsByIdentity left(rows_, row_codes_);
    const RowsByIdentity right(columns_, column_codes_);
    PairSet set = without_pairs(left.rows, right.rows);
    std::int64_t passed = 0;
    std::int64_t taken = 0;
    for (int identity = 0; identity < left.classes(); ++identity) {
      const Span rows = left.positions_of(identity);
      const Span columns = right.positions_of(identity);
      // Rounding the running total gives a small identity its chance of a pair.
      passed += pairs_of(rows.size(), columns.size());
      const auto due = std::int64_t(share * double(passed));
      add(set, rows, columns, due - taken);
      taken = due;
    }
    return set;
  }

 private:
  static constexpr std::uint64_t kStream = 1;  ///< Stream 0 of the same seed caps the rows of each identity.

  /// The order in which the rows were listed has no bearing on the outcome.
  static std::vector<Index> shuffled(std::vector<Index> rows, RandomStream random) {
    sort_by_key(rows, [](Index row) { return row; });
    random.shuffle(rows);
    return rows;
  }

  static PairSet without_pairs(std::vector<Index> rows, std::vector<Index> columns) {
    PairSet set{std::move(rows), std::move(columns), {{}, {}}};
    for (Staircase& region : set.regions) region.columns.reserve(set.row_ids.size());
    return set;
  }

  [[nodiscard]] std::int64_t pairs_of(Index rows, Index columns) const {
    return two_samples_ ? rows * columns : rows * (rows - 1) / 2;
  }

  void add(PairSet& set, Span rows, Span columns, std::int64_t pairs) const {
    if (two_samples_) {
      add_ring(set, rows.size(), columns, pairs);
    } else {
      add_ring(set, rows, pairs);
    }
  }

  std::span<const int> row_codes_;
  std::span<const int> column_codes_;
  bool two_samples_;
  std::vector<Index> rows_;
  std::vector<Index> columns_;
};

}  // namespace pairrank::detail
