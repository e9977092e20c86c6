#pragma once
// One thread's chains for a tile, on the micro-kernels. A block's columns are packed once and stay in the second-level
// cache while strips of rows stream past them.

#include <algorithm>
#include <array>
#include <concepts>
#include <span>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/packed_rows.hpp>
#include <pairrank/pairs/detail/scorer.hpp>
#include <pairrank/pairs/simd/dispatch.hpp>
#include <pairrank/pairs/simd/pack.hpp>

namespace pairrank::detail {

enum class Product { of_form, of_unscaled_rows };

/// `Sum` is wider than `T` only for whole rows whose products `T` cannot hold.
template <Real T, Real Sum = T>
class TileProduct {
 public:
  TileProduct(const KernelOperands<T>& operands, Product product)
      : operands_(operands), product_(product), depth_(operands.left.depth()) {}

  /// Writes the sums of the columns `needed` to `out`, which is laid out like the tile's scores.
  void operator()(const Tile<T>& tile, Span needed, Sum* out) {
    const Sum* panels = packed_columns(tile);
    const Sum* strip = packed_strip(tile);
    const simd::Chain chain = product_ == Product::of_form ? operands_.form.chain() : simd::Chain::dot;
    const Index step = kernels_.panel_columns;
    const Index first = needed.begin - (needed.begin - tile.columns.begin) % step;
    // The next strip's rows are scattered, so the hardware would not fetch them ahead.
    Span upcoming{tile.rows.end, std::min(tile.rows.end + simd::kBlockRows, std::ssize(tile.set->row_ids))};
    const Index rows_to_fetch = divide_up(simd::kBlockRows, divide_up(needed.end - first, step));
    for (Index column = first; column < needed.end; column += step) {
      for (Index i = 0; i < rows_to_fetch && !upcoming.empty(); ++i)
        simd::prefetch_row(operands_.left[tile.set->row_ids[upcoming.begin++]].values, depth_);
      kernels_.score_block({.left = strip,
                            .row_stride = strip_stride(),
                            .rows = tile.rows.size(),
                            .panel = panels + (column - tile.columns.begin) * depth_,
                            .columns = std::min(step, tile.columns.end - column),
                            .depth = depth_,
                            .out = out + (column - tile.columns.begin),
                            .out_stride = tile.stride,
                            .chain = chain});
    }
  }

 private:
  static constexpr Index kLine = 64 / Index(sizeof(T));

  /// An odd number of cache lines, so that the rows of a strip fall in different sets.
  [[nodiscard]] Index strip_stride() const { return (divide_up(depth_, kLine) | 1) * kLine; }

  /// A row as it enters the chains. A widened copy lasts until its `slot` is used again.
  simd::ScaledRow<Sum> source(simd::ScaledRow<T> row, [[maybe_unused]] Index slot) {
    if constexpr (std::same_as<T, Sum>) {
      return {row.values, product_ == Product::of_form ? row.scale : T(1)};
    } else {
      Sum* copy = widened_.reserve(simd::kMaxPanelColumns * depth_) + slot * depth_;
      std::copy_n(row.values, depth_, copy);
      return {copy, 1};
    }
  }

  const Sum* packed_columns(const Tile<T>& tile) {
    Sum* panels = panels_.reserve(round_up(tile.columns.size(), kernels_.lanes) * depth_);
    if (packed_ == tile.columns) return panels;
    packed_ = tile.columns;
    for (Index first = packed_.begin; first < packed_.end; first += kernels_.panel_columns) {
      const Index count = std::min(kernels_.panel_columns, packed_.end - first);
      std::array<simd::ScaledRow<Sum>, simd::kMaxPanelColumns> sources;
      for (Index j = 0; j < count; ++j) sources[j] = source(operands_.right[tile.set->column_ids[first + j]], j);
      const Index width = round_up(count, kernels_.lanes);
      Sum* panel = panels + (first - packed_.begin) * depth_;
      simd::pack_panel(sources.data(), count, depth_, width, panel);
      for (Sum& value : std::span(panel, depth_ * width).last(operands_.form.negative_coordinates * width))
        value = -value;
    }
    return panels;
  }

  const Sum* packed_strip(const Tile<T>& tile) {
    Sum* strip = strip_.reserve(simd::kBlockRows * strip_stride());
    for (Index i = 0; i < tile.rows.size(); ++i) {
      const simd::ScaledRow<Sum> row = source(operands_.left[tile.set->row_ids[tile.rows.begin + i]], 0);
      kernels_.scale_row(row, depth_, strip + i * strip_stride());
    }
    return strip;
  }

  const KernelOperands<T>& operands_;
  const simd::Kernels<Sum>& kernels_ = simd::kernels<Sum>();
  Product product_;
  Index depth_;
  Span packed_{};
  simd::AlignedBuffer<Sum> panels_;
  simd::AlignedBuffer<Sum> strip_;
  simd::AlignedBuffer<Sum> widened_;
};

}  // namespace pairrank::detail
