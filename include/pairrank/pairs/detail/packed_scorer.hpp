#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/listed_rows.hpp>
#include <pairrank/pairs/detail/packed_rows.hpp>
#include <pairrank/pairs/detail/scorer.hpp>
#include <pairrank/pairs/detail/tile_product.hpp>
#include <pairrank/pairs/simd/dispatch.hpp>
#include <pairrank/pairs/simd/pack.hpp>

namespace pairrank::detail {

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
    whole_columns_ = std::ssize(whole_norms_) - std::ranges::count(whole_norms_, 0.0);
    if (operands_.has_terms()) list_terms(ids, Role::gallery, as_gallery_);
    if (operands_.order_matters()) list_terms(ids, Role::probe, as_probes_);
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
    products_(tile, needed, tile.scores);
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
      std::ranges::copy(run, reversed);
      apply(Role::probe, as_gallery_, run.data());
      apply(Role::gallery, as_probes_, reversed);
      // Looked up without a branch, since the order of two rows cannot be foreseen.
      const std::array<const T*, 2> by_order{run.data(), reversed};
      for (Index j = 0; j < std::ssize(run); ++j) run[j] = by_order[tile.set->column_ids[column + j] < id][j];
    });
  }

  const KernelOperands<T>& operands_;
  const simd::Kernels<T>& kernels_ = simd::kernels<T>();
  TileProduct<T> chains_{operands_, Product::of_form};
  TileProduct<T> products_{operands_, Product::of_unscaled_rows};
  TileProduct<T, double> wide_products_{operands_, Product::of_unscaled_rows};
  simd::AlignedBuffer<T> spare_;
  simd::AlignedBuffer<double> wide_sums_;

  Span listed_{};  ///< The columns that the members below describe.
  std::vector<double> whole_norms_;
  Index whole_columns_ = 0;
  ColumnTerms as_gallery_;
  ColumnTerms as_probes_;
};

/// Scores on the micro-kernels.
template <Real T>
class PackedScorer final : public Scorer<T> {
 public:
  PackedScorer(const PackedRows<T>& left, const PackedRows<T>& right, PairForm form) : operands_{left, right, form} {}

  [[nodiscard]] TileShape shape() const override { return packed_shape(operands_.left.depth() * Index(sizeof(T))); }

  [[nodiscard]] typename Scorer<T>::Filler make_filler() const override { return PackedFiller<T>(operands_); }

  void score_listed(std::span<const RowPair> pairs, double* scores) const override {
    score_listed_rows(operands_, pairs, scores);
  }

  [[nodiscard]] const KernelOperands<T>* operands() const override { return &operands_; }

 private:
  KernelOperands<T> operands_;
};

}  // namespace pairrank::detail
