#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <type_traits>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/scorer.hpp>
#include <pairrank/pairs/row_pair.hpp>
#include <pairrank/pairs/simd/bit_counts.hpp>
#include <pairrank/pairs/simd/pack.hpp>

namespace pairrank::detail {

/// A copy of rows of bits, each filled up with zeros to whole words of 64.
class PackedBits {
 public:
  /// An integer brings all its bits. A `float` or `double` stands for one byte, as the readers of files give them.
  template <class T>
  PackedBits(std::string_view function, std::string_view name, const RowsRef<T>& rows) {
    using Unit = std::conditional_t<Real<T>, std::uint8_t, T>;
    if (rows.cols() == 0 && rows.rows() > 0)
      reject(function, option(name), " has no column", cure("pass one code in each row"));
    const Index bytes = rows.cols() * Index(sizeof(Unit));
    if (8 * bytes > kMostBits)
      reject(function, option(name), " has ", 8 * bytes, " bits in a row", cure("pass at most ", kMostBits));
    if constexpr (Real<T>) check_bytes(function, name, rows);
    if constexpr (std::is_signed_v<T>) check_not_signs(function, name, rows);
    words_.setZero(rows.rows(), divide_up(bytes, 8));
    for (Index row = 0; row < rows.rows(); ++row) {
      auto* to = reinterpret_cast<std::uint8_t*>(words_.row(row).data());
      if constexpr (Real<T>) {
        for (const T value : entries(rows, row)) *to++ = std::uint8_t(int(value));
      } else {
        std::memcpy(to, entries(rows, row).data(), bytes);
      }
    }
  }

  [[nodiscard]] Index words() const { return words_.cols(); }
  [[nodiscard]] const std::uint64_t* operator[](Index row) const { return words_.data() + row * words(); }

 private:
  /// A float holds every count up to this.
  static constexpr Index kMostBits = Index(1) << 24;

  template <class T>
  static std::span<const T> entries(const RowsRef<T>& rows, Index row) {
    return {rows.data() + row * rows.outerStride(), std::size_t(rows.cols())};
  }

  template <Real T>
  static void check_bytes(std::string_view function, std::string_view name, const RowsRef<T>& rows) {
    T least = 0;
    T most = 0;
    for (Index row = 0; row < rows.rows(); ++row)
      for (const T value : entries(rows, row)) {
        least = std::min(least, value);
        most = std::max(most, value);
        const bool in_range = least >= -128 && most <= (least < 0 ? 127 : 255);
        if (std::isnan(value) || !in_range || value != T(int(value)))
          reject(function, option(name), " holds ", value, " ", at_row(row),
                 ", so it is not all bytes, from 0 to 255 or from -128 to 127",
                 cure("pack eight bits into each column, as numpy.packbits does"));
      }
  }

  /// Read as bytes, -1 and 1 differ in seven bits, which would multiply every distance by seven.
  template <class T>
  static void check_not_signs(std::string_view function, std::string_view name, const RowsRef<T>& rows) {
    // Fewer entries could be such bytes by chance.
    constexpr Index kFewestEntries = 8;
    bool any_negative = false;
    for (Index row = 0; row < rows.rows(); ++row)
      for (const T value : entries(rows, row)) {
        if (value != 1 && value != -1) return;
        any_negative = any_negative || value < 0;
      }
    if (any_negative && rows.size() >= kFewestEntries)
      reject(function, option(name), " holds only -1 and 1, which are signs and not packed bits",
             cure("use the cosine, which ranks them as the Hamming distance would"));
  }

  RowMatrix<std::uint64_t> words_;
};

/// Scores minus the Hamming distance. A block's columns are packed once, and its rows are read in place.
class BitScorer final : public Scorer<float> {
 public:
  BitScorer(const PackedBits& left, const PackedBits& right) : left_(left), right_(right) {}

  [[nodiscard]] TileShape shape() const override { return packed_shape(8 * left_.words()); }

  [[nodiscard]] Filler make_filler() const override { return BitFiller(*this); }

  void score_listed(std::span<const RowPair> pairs, double* scores) const override {
    const auto distance = simd::bit_kernels().distance;
    for (const RowPair pair : pairs) *scores++ = -distance(left_[pair.first], right_[pair.second], left_.words());
  }

 private:
  class BitFiller {
   public:
    explicit BitFiller(const BitScorer& scorer) : left_(scorer.left_), right_(scorer.right_) {}

    // The tile has room for a whole block of rows and for whole panels, since `packed_shape` made it.
    void operator()(const Tile<float>& tile) {
      const Span needed = tile.needed_columns();
      if (needed.empty()) return;
      const std::uint64_t* panels = packed_columns(tile);
      const auto& ids = tile.set->row_ids;
      simd::BitJob job{.words = left_.words(), .out_stride = tile.stride};
      for (Index i = 0; i < simd::kBlockRows; ++i) {
        job.rows[i] = left_[ids[std::min(tile.rows.begin + i, tile.rows.end - 1)]];
        simd::prefetch_row(left_[ids[std::min(tile.rows.end + i, std::ssize(ids) - 1)]], job.words);
      }
      const Index skipped = (needed.begin - tile.columns.begin) / simd::kBitPanelColumns * simd::kBitPanelColumns;
      for (Index place = skipped; tile.columns.begin + place < needed.end; place += simd::kBitPanelColumns) {
        job.panel = panels + place * job.words;
        job.out = tile.scores + place;
        kernels_.score_block(job);
      }
    }

   private:
    const std::uint64_t* packed_columns(const Tile<float>& tile) {
      const Index words = left_.words();
      std::uint64_t* panels = panels_.reserve(round_up(tile.columns.size(), simd::kBitPanelColumns) * words);
      if (packed_ == tile.columns) return panels;
      packed_ = tile.columns;
      for (Index place = 0; place < packed_.size(); ++place) {
        const std::uint64_t* from = right_[tile.set->column_ids[packed_.begin + place]];
        const Index lane = place % simd::kBitPanelColumns;
        std::uint64_t* to = panels + (place - lane) * words + lane;
        for (Index k = 0; k < words; ++k) to[k * simd::kBitPanelColumns] = from[k];
      }
      return panels;
    }

    const PackedBits& left_;
    const PackedBits& right_;
    simd::BitKernels kernels_ = simd::bit_kernels();
    Span packed_{};
    simd::AlignedBuffer<std::uint64_t> panels_;
  };

  const PackedBits& left_;
  const PackedBits& right_;
};

}  // namespace pairrank::detail
