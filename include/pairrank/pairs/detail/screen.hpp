#pragma once
// Finds the pairs that might reach their floors with int8 products, a quarter of the work of the float ones.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/threads.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/pair_set.hpp>
#include <pairrank/pairs/detail/quantised_rows.hpp>
#include <pairrank/pairs/row_pair.hpp>
#include <pairrank/pairs/simd/jobs.hpp>
#include <pairrank/pairs/simd/pack.hpp>
#include <pairrank/pairs/tile_driver.hpp>

namespace pairrank::detail {

/// The least score of interest in a row of a `PairSet`. Threads ask anew for each block, so it may rise meanwhile.
template <Real Score>
using RowFloor = std::function<Score(Index row)>;

/// Both sides of a `PairSet`, quantised. Sides that are the same rows share their bytes.
template <Real T>
class QuantisedSet {
 public:
  /// `operands` and `set` must outlive this.
  QuantisedSet(const Quantiser<T>& quantiser, const KernelOperands<T>& operands, const PairSet& set, ThreadTeam& team)
      : quantiser_(quantiser),
        operands_(operands),
        set_(set),
        rows_(quantiser, operands.left, set.row_ids, Side::rows, team) {
    if (&operands.left != &operands.right || !quantiser.centring().has_one_side() || set.row_ids != set.column_ids)
      columns_.emplace(quantiser, operands.right, set.column_ids, Side::columns, team);
  }

  [[nodiscard]] const Quantiser<T>& quantiser() const { return quantiser_; }
  [[nodiscard]] const KernelOperands<T>& operands() const { return operands_; }
  [[nodiscard]] const QuantisedRows& rows() const { return rows_; }
  [[nodiscard]] const QuantisedRows& columns() const { return columns_ ? *columns_ : rows_; }

  [[nodiscard]] RaisedTerms terms_of_row(Index row, Role role) const {
    return quantiser_.centring().raised(operands_.left.terms().of(set_.row_ids[row], role));
  }
  [[nodiscard]] RaisedTerms terms_of_column(Index column, Role role) const {
    return quantiser_.centring().raised(operands_.right.terms().of(set_.column_ids[column], role));
  }

 private:
  Quantiser<T> quantiser_;
  const KernelOperands<T>& operands_;
  const PairSet& set_;
  QuantisedRows rows_;
  std::optional<QuantisedRows> columns_;
};

/// One thread's screening. A panel of columns stays in the first-level cache while the rows of a band pass it.
template <Real T>
class Screen {
 public:
  /// The most rows of a block that one call takes.
  static constexpr Index kBandRows = 32 * Index(simd::kBlockRows);

  explicit Screen(const QuantisedSet<T>& set)
      : set_(set), quads_(set.quantiser().quads()), castings_(castings_of(set.operands())) {}

  /// Appends the pairs of `band` that survive, by their places in the set; false once there are more than `limit`.
  /// Meanwhile it fetches the float rows at `wanted_next` into the cache.
  bool find_survivors(const Block& band, const RowFloor<T>& floor_of, std::span<const T* const> wanted_next,
                      Index limit, std::vector<RowPair>& survivors) {
    const std::int8_t* panels = packed_columns(band.columns);
    describe_rows(band.rows, floor_of);
    const Span needed = band.needed_columns();
    const Index count = divide_up(band.columns.size(), simd::kScreenColumns);
    for (Index panel = 0; panel < count; ++panel) {
      const Index first = band.columns.begin + panel * simd::kScreenColumns;
      if (needed.within({first, first + simd::kScreenColumns}).empty()) continue;
      const std::int8_t* bytes = panels + panel * panel_bytes();
      plan_fetches(wanted_next, panel, count, bytes);
      list_survivors(band, first, screen_panel(band.rows, panel, bytes), survivors);
      if (std::ssize(survivors) > limit) return false;
    }
    return true;
  }

 private:
  /// The roles of a row and of a column in each casting.
  static constexpr std::array kRowRoles{Role::probe, Role::gallery};
  static constexpr std::array kColumnRoles{Role::gallery, Role::probe};

  static int castings_of(const KernelOperands<T>& operands) {
    if (!operands.has_terms()) return 0;
    return operands.order_matters() ? 2 : 1;
  }

  [[nodiscard]] Index panel_bytes() const { return 4 * quads_ * simd::kScreenColumns; }

  void describe_rows(Span rows, const RowFloor<T>& floor_of) {
    const Centring<T>& centring = set_.quantiser().centring();
    for (Index row = rows.begin; row < rows.end; ++row) {
      const T floor = floor_of(row);
      const RowBound& bound = set_.rows().bound(row);
      simd::ScreenedRow& described = rows_[row - rows.begin];
      described = {bound.margin, bound.step, bound.offset};
      if (castings_ == 0) described.bar[0] = centring.bar(floor, bound.offset);
      for (int casting = 0; casting < castings_; ++casting) {
        const RaisedTerms terms = set_.terms_of_row(row, kRowRoles[casting]);
        described.gain[casting] = terms.gain;
        described.bar[casting] = centring.bar(floor, terms.shift);
      }
    }
  }

  void describe_column(Index column, Index place) {
    const RowBound& bound = set_.columns().bound(column);
    const Index lane = place % simd::kScreenColumns;
    simd::ScreenedColumns& panel = columns_[place / simd::kScreenColumns];
    panel.margin[lane] = bound.margin - set_.quantiser().kernel().row_bias * bound.sum;
    panel.step[lane] = bound.step;
    panel.offset[lane] = bound.offset;
    for (int casting = 0; casting < castings_; ++casting) {
      const RaisedTerms terms = set_.terms_of_column(column, kColumnRoles[casting]);
      panel.gain[casting][lane] = terms.gain;
      panel.shift[casting][lane] = terms.shift;
    }
  }

  const std::int8_t* packed_columns(Span columns) {
    const Index count = divide_up(columns.size(), simd::kScreenColumns);
    std::int8_t* panels = panels_.reserve(count * panel_bytes());
    if (packed_ == columns) return panels;
    packed_ = columns;
    columns_.resize(count);
    const auto bias = std::uint8_t(set_.quantiser().kernel().row_bias);
    for (Index place = 0; place < count * simd::kScreenColumns; ++place) {
      const Index column = std::min(columns.begin + place, columns.end - 1);
      describe_column(column, place);
      const std::uint8_t* from = set_.columns().bytes(column);
      std::int8_t* to = panels + place / simd::kScreenColumns * panel_bytes() + 4 * (place % simd::kScreenColumns);
      for (Index quad = 0, quads = quads_; quad < quads; ++quad) {
        simd::ByteQuad bytes;
        std::memcpy(&bytes, from + 4 * quad, sizeof bytes);
        bytes -= bias;
        std::memcpy(to + 4 * quad * simd::kScreenColumns, &bytes, sizeof bytes);
      }
    }
    return panels;
  }

  /// Deals the pieces of the wanted rows to the blocks of all `panels`. The other blocks fetch what is at hand.
  void plan_fetches(std::span<const T* const> wanted, Index panel, Index panels, const std::int8_t* at_hand) {
    ahead_.fill(reinterpret_cast<const char*>(at_hand));
    Index block = 0;
    for (Index row = panel; row < std::ssize(wanted); row += panels)
      for (Index piece = 0; piece < row_bytes_ && block < std::ssize(ahead_); piece += quads_ * ahead_step_)
        ahead_[block++] = reinterpret_cast<const char*>(wanted[row]) + piece;
  }

  /// Marks the survivors in `masks_`, and returns a bit for each block that has one.
  std::uint32_t screen_panel(Span rows, Index panel, const std::int8_t* bytes) {
    const auto screen = set_.quantiser().kernel().screen[castings_];
    return screen({.bytes = set_.rows().bytes(rows.begin),
                   .rows = rows_.data(),
                   .blocks = divide_up(rows.size(), simd::kBlockRows),
                   .panel = bytes,
                   .columns = &columns_[panel],
                   .quads = quads_,
                   .survivors = masks_.data(),
                   .ahead = ahead_.data(),
                   .ahead_step = ahead_step_});
  }

  /// Empties the masks of `blocks`, so that all are empty for the next panel.
  void list_survivors(const Block& band, Index first_column, std::uint32_t blocks, std::vector<RowPair>& survivors) {
    // Without a branch, since most masks are empty and none can be foreseen.
    std::array<std::uint8_t, kBandRows + 1> marked;
    Index count = 0;
    for (; blocks != 0; blocks &= blocks - 1) {
      const Index top = std::countr_zero(blocks) * Index(simd::kBlockRows);
      for (Index i = top; i < top + simd::kBlockRows; ++i) {
        marked[count] = std::uint8_t(i);
        count += Index(masks_[i] != 0);
      }
    }
    for (const Index i : std::span(marked).first(count)) {
      const Index row = band.rows.begin + i;
      const Span columns = row < band.rows.end ? band.columns_of(row) : Span{};
      for (std::uint64_t mask = std::exchange(masks_[i], 0); mask != 0; mask &= mask - 1)
        if (const Index column = first_column + std::countr_zero(mask); column >= columns.begin && column < columns.end)
          survivors.push_back({row, column});
    }
  }

  const QuantisedSet<T>& set_;
  Index quads_;
  int castings_;
  Index row_bytes_ = set_.operands().left.depth() * Index(sizeof(T));
  Index ahead_step_ = std::min<Index>(divide_up(row_bytes_, quads_), 64);  ///< At most a cache line.
  Span packed_{};
  simd::AlignedBuffer<std::int8_t> panels_;
  std::vector<simd::ScreenedColumns> columns_;
  std::array<simd::ScreenedRow, kBandRows> rows_{};
  std::array<std::uint64_t, kBandRows> masks_{};
  std::array<const char*, kBandRows / simd::kBlockRows> ahead_{};
};

}  // namespace pairrank::detail
