#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/packed_bits.hpp>
#include <pairrank/pairs/detail/scorer.hpp>
#include <pairrank/pairs/row_pair.hpp>
#include <pairrank/pairs/simd/bit_counts.hpp>
#include <pairrank/pairs/simd/pack.hpp>

namespace pairrank::detail {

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
