#pragma once

#include <algorithm>
#include <array>
#include <span>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/packed_rows.hpp>
#include <pairrank/pairs/detail/scorer.hpp>
#include <pairrank/pairs/simd/dispatch.hpp>
#include <pairrank/pairs/simd/pack.hpp>

namespace pairrank::detail {

/// Scores on the micro-kernels. A block's columns are packed once and stay in the second-level cache while strips of
/// rows stream past them.
template <Real T>
class PackedScorer final : public Scorer<T> {
 public:
  PackedScorer(const PackedRows<T>& left, const PackedRows<T>& right, PairForm form) : operands_{left, right, form} {}

  [[nodiscard]] TileShape shape() const override {
    constexpr Index kPackedBytes = Index(512) << 10;
    const Index fitting = kPackedBytes / (std::max<Index>(operands_.left.depth(), 1) * Index(sizeof(T)));
    const Index panels = std::clamp<Index>(fitting / simd::kMaxPanelColumns, 1, 8);
    return {{.rows = 3072, .columns = panels * simd::kMaxPanelColumns}, simd::kBlockRows};
  }

  [[nodiscard]] typename Scorer<T>::Filler make_filler() const override { return Filler(operands_); }

  void score_listed(std::span<const RowPair> pairs, double* scores) const override {
    score_listed_rows(operands_, pairs, scores);
  }

  [[nodiscard]] const KernelOperands<T>* operands() const override { return &operands_; }

 private:
  class Filler {
   public:
    explicit Filler(const KernelOperands<T>& operands) : operands_(operands), depth_(operands.left.depth()) {}

    void operator()(const Tile<T>& tile) {
      const Span needed{tile.columns_of(tile.rows.begin).begin, tile.columns_of(tile.rows.end - 1).end};
      if (needed.empty()) return;
      const T* panels = packed_columns(tile);
      const T* strip = packed_strip(tile);
      const Index step = kernels_.panel_columns;
      const Index first = needed.begin - (needed.begin - tile.columns.begin) % step;
      // The next strip's rows are scattered, so the hardware would not fetch them ahead.
      Span upcoming{tile.rows.end, std::min(tile.rows.end + simd::kBlockRows, std::ssize(tile.set->row_ids))};
      const Index rows_to_fetch = divide_up(simd::kBlockRows, divide_up(needed.end - first, step));
      for (Index column = first; column < needed.end; column += step) {
        for (Index i = 0; i < rows_to_fetch && !upcoming.empty(); ++i) prefetch(tile.set->row_ids[upcoming.begin++]);
        kernels_.score_block({.left = strip,
                              .row_stride = strip_stride(),
                              .rows = tile.rows.size(),
                              .panel = panels + (column - tile.columns.begin) * depth_,
                              .columns = std::min(step, tile.columns.end - column),
                              .depth = depth_,
                              .out = tile.at(tile.rows.begin, column),
                              .out_stride = tile.stride,
                              .chain = operands_.form.chain()});
      }
    }

   private:
    static constexpr Index kLine = 64 / Index(sizeof(T));

    /// An odd number of cache lines, so that the rows of a strip fall in different sets.
    [[nodiscard]] Index strip_stride() const { return (divide_up(depth_, kLine) | 1) * kLine; }

    // Left as a call, GCC finds that it has no effect and drops it.
    [[gnu::always_inline]] void prefetch(Index row) const {
      const T* values = operands_.left[row].values;
      for (Index k = 0; k < std::min(depth_, 64 * kLine); k += kLine) __builtin_prefetch(values + k, 0, 2);
    }

    const T* packed_columns(const Tile<T>& tile) {
      T* panels = panels_.reserve(round_up(tile.columns.size(), kernels_.lanes) * depth_);
      if (packed_.begin == tile.columns.begin && packed_.end == tile.columns.end) return panels;
      packed_ = tile.columns;
      for (Index first = packed_.begin; first < packed_.end; first += kernels_.panel_columns) {
        const Index count = std::min(kernels_.panel_columns, packed_.end - first);
        std::array<simd::ScaledRow<T>, simd::kMaxPanelColumns> sources;
        for (Index j = 0; j < count; ++j) sources[j] = operands_.right[tile.set->column_ids[first + j]];
        const Index width = round_up(count, kernels_.lanes);
        T* panel = panels + (first - packed_.begin) * depth_;
        simd::pack_panel(sources.data(), count, depth_, width, panel);
        for (T& value : std::span(panel, depth_ * width).last(operands_.form.negative_coordinates * width))
          value = -value;
      }
      return panels;
    }

    const T* packed_strip(const Tile<T>& tile) {
      T* strip = strip_.reserve(simd::kBlockRows * strip_stride());
      for (Index i = 0; i < tile.rows.size(); ++i)
        kernels_.scale_row(operands_.left[tile.set->row_ids[tile.rows.begin + i]], depth_, strip + i * strip_stride());
      return strip;
    }

    const KernelOperands<T>& operands_;
    const simd::Kernels<T>& kernels_ = simd::kernels<T>();
    Index depth_;
    Span packed_{};
    simd::AlignedBuffer<T> panels_;
    simd::AlignedBuffer<T> strip_;
  };

  KernelOperands<T> operands_;
};

}  // namespace pairrank::detail
