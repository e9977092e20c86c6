#pragma once

#include <algorithm>
#include <cstdint>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/packed_rows.hpp>
#include <pairrank/pairs/detail/scorer.hpp>
#include <pairrank/pairs/simd/dispatch.hpp>
#include <pairrank/pairs/simd/pack.hpp>

namespace pairrank::detail {

/// One thread's exact products of whole rows for a tile, taken in 16-bit integers at twice the speed of floats.
template <Real T>
class WordProduct {
 public:
  explicit WordProduct(const KernelOperands<T>& operands)
      : operands_(operands), words_(round_up(operands.left.depth(), 8) / 2) {}

  /// Whether this processor and these rows allow it.
  [[nodiscard]] bool is_possible() const {
    return kernels_.multiply_words != nullptr && operands_.left.fits_words() && operands_.right.fits_words();
  }

  /// Writes the products of the columns `needed` to the tile's scores. All its rows and columns must be whole.
  void operator()(const Tile<T>& tile, Span needed) {
    const std::int32_t* panels = packed_columns(tile);
    std::int32_t* strip = strip_.reserve(simd::kBlockRows * words_);
    for (Index i = 0; i < tile.rows.size(); ++i)
      write_words(operands_.left[tile.set->row_ids[tile.rows.begin + i]].values, strip + i * words_);
    const Index first = needed.begin - tile.columns.begin;
    Index upcoming = tile.rows.end;  // the next strip's rows are scattered, so the hardware would not fetch them ahead
    const Index end = round_up(needed.end - tile.columns.begin, kWidth);
    for (Index place = first - first % kWidth; place < end; place += simd::kWordPanels * kWidth) {
      if (upcoming < tile.rows.end + simd::kBlockRows && upcoming < std::ssize(tile.set->row_ids))
        simd::prefetch_row(operands_.left[tile.set->row_ids[upcoming++]].values, operands_.left.depth());
      const Index count = std::min(simd::kWordPanels, (end - place) / kWidth);
      kernels_.multiply_words(
          {strip, tile.rows.size(), panels + place * words_, count, words_, tile.scores + place, tile.stride});
    }
  }

 private:
  static constexpr Index kWidth = simd::kWordColumns;

  void write_words(const T* values, std::int32_t* words) const {
    kernels_.write_words(values, operands_.left.depth(), words);
  }

  const std::int32_t* packed_columns(const Tile<T>& tile) {
    std::int32_t* panels = panels_.reserve(round_up(tile.columns.size(), kWidth) * words_);
    if (packed_ == tile.columns) return panels;
    packed_ = tile.columns;
    std::int32_t* row = strip_.reserve(simd::kBlockRows * words_);
    for (Index place = 0; place < packed_.size(); ++place) {
      write_words(operands_.right[tile.set->column_ids[packed_.begin + place]].values, row);
      std::int32_t* column = panels + (place - place % kWidth) * words_ + place % kWidth;
      for (Index k = 0; k < words_; ++k) column[k * kWidth] = row[k];
    }
    return panels;
  }

  const KernelOperands<T>& operands_;
  const simd::Kernels<T>& kernels_ = simd::kernels<T>();
  Index words_;
  Span packed_{};
  simd::AlignedBuffer<std::int32_t> panels_;
  simd::AlignedBuffer<std::int32_t> strip_;
};

}  // namespace pairrank::detail
