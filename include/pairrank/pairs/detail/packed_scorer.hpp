#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <span>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/listed_rows.hpp>
#include <pairrank/pairs/detail/packed_rows.hpp>
#include <pairrank/pairs/detail/scorer.hpp>
#include <pairrank/pairs/detail/word_product.hpp>
#include <pairrank/pairs/simd/dispatch.hpp>
#include <pairrank/pairs/simd/pack.hpp>

namespace pairrank::detail {

// One thread's chains for a tile, on the micro-kernels. A block's columns are packed once and stay in the second-level
// cache while strips of rows stream past them.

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
    auto score_block = kernels_.multiply_block;
    if constexpr (std::same_as<T, Sum>)
      if (chain == simd::Chain::euclidean) score_block = simd::kernels<T>().distance_block;
    const Index step = kernels_.panel_columns;
    const Index first = needed.begin - (needed.begin - tile.columns.begin) % step;
    // The next strip's rows are scattered, so the hardware would not fetch them ahead.
    Span upcoming{tile.rows.end, std::min(tile.rows.end + simd::kBlockRows, std::ssize(tile.set->row_ids))};
    const Index rows_to_fetch = divide_up(simd::kBlockRows, divide_up(needed.end - first, step));
    for (Index column = first; column < needed.end; column += step) {
      for (Index i = 0; i < rows_to_fetch && !upcoming.empty(); ++i)
        simd::prefetch_row(operands_.left[tile.set->row_ids[upcoming.begin++]].values, depth_);
      score_block({.left = strip,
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
  const simd::ProductKernels<Sum>& kernels_ = simd::product_kernels<Sum>();
  Product product_;
  Index depth_;
  Span packed_{};
  simd::AlignedBuffer<Sum> panels_;
  simd::AlignedBuffer<Sum> strip_;
  simd::AlignedBuffer<Sum> widened_;
};

/// One thread's scores for a tile: first the comparisons, then the rows' terms.
template <Real T>
class PackedFiller {
 public:
  explicit PackedFiller(const KernelOperands<T>& operands) : operands_(operands) {}

  void operator()(const Tile<T>& tile) {
    const Span needed = tile.needed_columns();
    if (needed.empty()) return;
    if (listed_ != tile.columns) list_columns(tile);
    compare(tile, needed);
    if (operands_.has_terms()) apply_terms(tile);
  }

 private:
  struct ColumnTerms {
    std::vector<T> scales;
    std::vector<T> offsets;
  };

  void list_columns(const Tile<T>& tile) {
    listed_ = tile.columns;
    const auto ids = std::span(tile.set->column_ids).subspan(listed_.begin, listed_.size());
    whole_norms_.clear();
    if (operands_.right.whole_rows() > 0)
      for (const Index id : ids) whole_norms_.push_back(operands_.right.whole_norm(id));
    whole_columns_ = std::ssize(whole_norms_) - std::count(whole_norms_.begin(), whole_norms_.end(), 0.0);
    if (operands_.has_terms()) list_terms(ids, Role::gallery, as_gallery_);
    if (!operands_.order_matters()) return;
    list_terms(ids, Role::probe, as_probes_);
    keys_.clear();
    for (const Index id : ids) keys_.push_back(operands_.right.key(id));
  }

  void list_terms(std::span<const Index> ids, Role role, ColumnTerms& columns) const {
    columns.scales.clear();
    columns.offsets.clear();
    for (const Index id : ids) {
      const simd::Terms<T> terms = operands_.right.terms().of(id, role);
      columns.scales.push_back(terms.scale);
      columns.offsets.push_back(terms.offset);
    }
  }

  [[nodiscard]] double whole_norm_of_row(const Tile<T>& tile, Index row) const {
    return operands_.left.whole_norm(tile.set->row_ids[row]);
  }

  void compare(const Tile<T>& tile, Span needed) {
    Index whole_rows = 0;
    for (Index row = tile.rows.begin; row < tile.rows.end && whole_columns_ > 0; ++row)
      whole_rows += Index(whole_norm_of_row(tile, row) > 0);
    const bool all_whole = whole_rows == tile.rows.size() && whole_columns_ == tile.columns.size();
    if (!all_whole) chains_(tile, needed, tile.scores);
    if (whole_rows == 0) return;
    if (!operands_.whole_sums_fit()) return replace_whole_pairs(tile, needed, wide_products_, wide_sums_);
    if (!all_whole) return replace_whole_pairs(tile, needed, products_, spare_);
    words_.is_possible() ? words_(tile, needed) : products_(tile, needed, tile.scores);
    tile.for_each_run([&](Index row, Index column, std::span<T> run) {
      kernels_.whole_cosines(whole_norm_of_row(tile, row), &whole_norms_[column - listed_.begin], std::ssize(run),
                             run.data());
    });
  }

  template <Real Sum>
  void replace_whole_pairs(const Tile<T>& tile, Span needed, TileProduct<T, Sum>& multiply,
                           simd::AlignedBuffer<Sum>& buffer) const {
    Sum* products = buffer.reserve(tile.rows.size() * tile.stride);
    multiply(tile, needed, products);
    tile.for_each_run([&](Index row, Index column, std::span<T> run) {
      const double row_norm = whole_norm_of_row(tile, row);
      const double* column_norms = &whole_norms_[column - listed_.begin];
      const Sum* own = products + (run.data() - tile.scores);
      for (Index j = 0; j < std::ssize(run) && row_norm > 0; ++j)
        if (column_norms[j] > 0) run[j] = simd::portable::whole_cosine<T>(own[j], row_norm, column_norms[j]);
    });
  }

  void apply_terms(const Tile<T>& tile) {
    tile.for_each_run([&](Index row, Index column, std::span<T> run) {
      const Index id = tile.set->row_ids[row];
      const auto apply = [&](Role role, const ColumnTerms& columns, T* scores) {
        const Index first = column - listed_.begin;
        kernels_.apply_terms(operands_.left.terms().of(id, role), &columns.scales[first], &columns.offsets[first],
                             std::ssize(run), scores);
      };
      if (!operands_.order_matters()) return apply(Role::probe, as_gallery_, run.data());
      T* reversed = spare_.reserve(tile.stride);
      std::copy(run.begin(), run.end(), reversed);
      apply(Role::probe, as_gallery_, run.data());
      apply(Role::gallery, as_probes_, reversed);
      // Looked up without a branch, since the probe cannot be foreseen.
      const std::array<const T*, 2> by_order{run.data(), reversed};
      const std::uint64_t own = operands_.left.key(id);
      const std::uint64_t* keys = &keys_[column - listed_.begin];
      for (Index j = 0; j < std::ssize(run); ++j) run[j] = by_order[is_probe_of(keys[j], own)][j];
    });
  }

  const KernelOperands<T>& operands_;
  const simd::Kernels<T>& kernels_ = simd::kernels<T>();
  TileProduct<T> chains_{operands_, Product::of_form};
  TileProduct<T> products_{operands_, Product::of_unscaled_rows};
  TileProduct<T, double> wide_products_{operands_, Product::of_unscaled_rows};
  WordProduct<T> words_{operands_};
  simd::AlignedBuffer<T> spare_;
  simd::AlignedBuffer<double> wide_sums_;

  Span listed_{};  ///< The columns that the members below describe.
  std::vector<double> whole_norms_;
  Index whole_columns_ = 0;
  ColumnTerms as_gallery_;
  ColumnTerms as_probes_;
  std::vector<std::uint64_t> keys_;
};

template <Real T>
typename Scorer<T>::Filler packed_filler(const KernelOperands<T>& operands) {
  return PackedFiller<T>(operands);
}
PAIRRANK_COMPILED_ONCE(packed_filler);

/// Scores on the micro-kernels.
template <Real T>
class PackedScorer final : public Scorer<T> {
 public:
  PackedScorer(const PackedRows<T>& left, const PackedRows<T>& right, PairForm form) : operands_{left, right, form} {}

  [[nodiscard]] TileShape shape() const override {
    const bool takes_words = operands_.left.is_all_whole() && operands_.right.is_all_whole() &&
                             operands_.whole_sums_fit() && WordProduct<T>(operands_).is_possible();
    // Turning a strip of rows into words takes a wider block to repay.
    if (takes_words) return packed_shape(operands_.left.depth() * Index(sizeof(std::int16_t)), 16);
    return packed_shape(operands_.left.depth() * Index(sizeof(T)));
  }

  [[nodiscard]] typename Scorer<T>::Filler make_filler() const override { return packed_filler(operands_); }

  void score_listed(std::span<const RowPair> pairs, double* scores) const override {
    score_listed_rows(operands_, pairs, scores);
  }

  [[nodiscard]] const KernelOperands<T>* operands() const override { return &operands_; }

 private:
  KernelOperands<T> operands_;
};

}  // namespace pairrank::detail
