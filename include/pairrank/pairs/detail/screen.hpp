#pragma once
// Finds the pairs that might reach their floors with int8 products, a quarter of the work of the float ones.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include <pairrank/core/threads.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/quantised_rows.hpp>
#include <pairrank/pairs/detail/scorer.hpp>
#include <pairrank/pairs/row_pair.hpp>
#include <pairrank/pairs/simd/pack.hpp>
#include <pairrank/pairs/simd/screen_job.hpp>

namespace pairrank::detail {

/// The least score of interest in a row of a `PairSet`. Threads ask anew for each block, so it may rise meanwhile.
template <Real Score>
using RowFloor = std::function<Score(Index row)>;

/// Both sides of a `PairSet`, quantised. Sides that are the same rows share their bytes.
template <Real T>
class QuantisedSet {
 public:
  QuantisedSet(const Quantiser<T>& quantiser, const KernelOperands<T>& operands, const PairSet& set, ThreadTeam& team)
      : quantiser_(quantiser), rows_(quantiser, operands.left, set.row_ids, Side::rows, team) {
    if (&operands.left != &operands.right || !quantiser.has_one_side() || set.row_ids != set.column_ids)
      columns_.emplace(quantiser, operands.right, set.column_ids, Side::columns, team);
  }

  [[nodiscard]] const Quantiser<T>& quantiser() const { return quantiser_; }
  [[nodiscard]] const QuantisedRows& rows() const { return rows_; }
  [[nodiscard]] const QuantisedRows& columns() const { return columns_ ? *columns_ : rows_; }

 private:
  Quantiser<T> quantiser_;
  QuantisedRows rows_;
  std::optional<QuantisedRows> columns_;
};

/// One thread's screening. A panel of columns stays in the first-level cache while the rows of a band pass it.
template <Real T>
class Screen {
 public:
  /// The most rows of a block that one call takes.
  static constexpr Index kBandRows = 32 * Index(simd::kBlockRows);

  explicit Screen(const QuantisedSet<T>& set) : set_(set), quads_(set.quantiser().quads()) {}

  /// Appends the pairs of `band` that survive, by their places in the set; false once there are more than `limit`.
  /// Meanwhile it fetches the float rows at `wanted_next` into the cache.
  bool find_survivors(const Block& band, const RowFloor<T>& floor_of, std::span<const T* const> wanted_next,
                      Index limit, std::vector<RowPair>& survivors) {
    const std::int8_t* panels = packed_columns(band.columns);
    for (Index i = 0; i < band.rows.size(); ++i) {
      const RowBound& bound = set_.rows().bound(band.rows.begin + i);
      row_terms_[i] = {bound.margin, bound.step, set_.quantiser().bar(floor_of(band.rows.begin + i), bound)};
    }
    const Span needed{band.columns_of(band.rows.begin).begin, band.columns_of(band.rows.end - 1).end};
    for (Index panel = 0; panel < std::ssize(column_terms_); ++panel) {
      const Index first = band.columns.begin + panel * simd::kScreenColumns;
      if (needed.within({first, first + simd::kScreenColumns}).empty()) continue;
      const std::int8_t* bytes = panels + panel * panel_bytes();
      for (Index block = 0; block < std::ssize(ahead_); ++block) {
        const Index wanted = block * std::ssize(column_terms_) + panel;
        ahead_[block] = wanted < std::ssize(wanted_next) ? reinterpret_cast<const char*>(wanted_next[wanted])
                                                         : reinterpret_cast<const char*>(bytes);
      }
      set_.quantiser().kernel().screen({.rows = set_.rows().bytes(band.rows.begin),
                                        .row_terms = row_terms_.data(),
                                        .blocks = divide_up(band.rows.size(), simd::kBlockRows),
                                        .panel = bytes,
                                        .column_terms = &column_terms_[panel],
                                        .quads = quads_,
                                        .survivors = masks_.data(),
                                        .ahead = ahead_.data(),
                                        .ahead_step = 4 * sizeof(T)});
      if (!list_survivors(band, first, limit, survivors)) return false;
    }
    return true;
  }

 private:
  [[nodiscard]] Index panel_bytes() const { return 4 * quads_ * simd::kScreenColumns; }

  const std::int8_t* packed_columns(Span columns) {
    const Index count = divide_up(columns.size(), simd::kScreenColumns);
    std::int8_t* panels = panels_.reserve(count * panel_bytes());
    if (packed_.begin == columns.begin && packed_.end == columns.end) return panels;
    packed_ = columns;
    column_terms_.resize(count);
    const int bias = set_.quantiser().kernel().row_bias;
    for (Index place = 0; place < count * simd::kScreenColumns; ++place) {
      const Index column = std::min(columns.begin + place, columns.end - 1);
      const Index lane = place % simd::kScreenColumns;
      const RowBound& bound = set_.columns().bound(column);
      simd::ColumnTerms& terms = column_terms_[place / simd::kScreenColumns];
      terms.margin[lane] = bound.margin - bias * bound.sum;
      terms.step[lane] = bound.step;
      terms.offset[lane] = bound.offset;
      const std::uint8_t* from = set_.columns().bytes(column);
      std::int8_t* to = panels + place / simd::kScreenColumns * panel_bytes() + 4 * lane;
      for (Index quad = 0, quads = quads_; quad < quads; ++quad) {
        simd::ByteQuad bytes;
        std::memcpy(&bytes, from + 4 * quad, sizeof bytes);
        bytes -= std::uint8_t(bias);
        std::memcpy(to + 4 * quad * simd::kScreenColumns, &bytes, sizeof bytes);
      }
    }
    return panels;
  }

  bool list_survivors(const Block& band, Index first_column, Index limit, std::vector<RowPair>& survivors) const {
    // Without a branch, since most masks are empty and none can be foreseen.
    std::array<std::uint8_t, kBandRows + 1> rows;
    Index count = 0;
    for (Index i = 0, size = band.rows.size(); i < size; ++i) {
      rows[count] = std::uint8_t(i);
      count += Index(masks_[i] != 0);
    }
    for (const Index i : std::span(rows).first(count)) {
      const Span columns = band.columns_of(band.rows.begin + i);
      for (std::uint64_t mask = masks_[i]; mask != 0; mask &= mask - 1)
        if (const Index column = first_column + std::countr_zero(mask); column >= columns.begin && column < columns.end)
          survivors.push_back({band.rows.begin + i, column});
      if (std::ssize(survivors) > limit) return false;
    }
    return true;
  }

  const QuantisedSet<T>& set_;
  Index quads_;
  Span packed_{};
  simd::AlignedBuffer<std::int8_t> panels_;
  std::vector<simd::ColumnTerms> column_terms_;
  std::array<simd::RowTerms, kBandRows> row_terms_{};
  std::array<std::uint64_t, kBandRows> masks_{};
  std::array<const char*, kBandRows / simd::kBlockRows> ahead_{};
};

}  // namespace pairrank::detail
