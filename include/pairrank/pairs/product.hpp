#pragma once
// The matrix product on the pair engine's kernels. Unlike Eigen's it is fast under plain -O2, and each entry is one
// FMA chain, so equal rows give equal results wherever they stand.

#include <algorithm>
#include <array>
#include <type_traits>

#include <pairrank/core/threads.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/simd/dispatch.hpp>
#include <pairrank/pairs/simd/pack.hpp>

namespace pairrank::detail {

enum class Into { overwrite, add };

template <Real T>
struct StridedMatrix {
  const T* data;
  Index rows;
  Index columns;
  Index row_stride;
  Index column_stride;

  [[nodiscard]] const T* at(Index row, Index column) const { return data + row * row_stride + column * column_stride; }
};

template <class Matrix>
StridedMatrix<typename Matrix::Scalar> strided(const Matrix& matrix) {
  return {matrix.data(), matrix.rows(), matrix.cols(), matrix.rowStride(), matrix.colStride()};
}

template <Real T>
void pack_factor(const StridedMatrix<T>& factor, Span depth, Span columns, const simd::ProductKernels<T>& kernels,
                 T* panel) {
  const Index width = round_up(columns.size(), kernels.lanes);
  if (factor.row_stride == 1) {
    std::array<simd::ScaledRow<T>, simd::kMaxPanelColumns> sources;
    for (Index j = 0; j < columns.size(); ++j) sources[j] = {factor.at(depth.begin, columns.begin + j), 1};
    simd::pack_panel(sources.data(), columns.size(), depth.size(), width, panel);
    return;
  }
  if (columns.size() < width) std::fill_n(panel, depth.size() * width, T(0));
  for (Index k = depth.begin; k < depth.end; ++k, panel += width) {
    if (factor.column_stride == 1) {
      kernels.scale_row({factor.at(k, columns.begin), 1}, columns.size(), panel);
    } else {
      for (Index j = 0; j < columns.size(); ++j) panel[j] = *factor.at(k, columns.begin + j);
    }
  }
}

template <Real T>
void multiply_strided(const StridedMatrix<T>& lhs, const StridedMatrix<T>& rhs, T* out, Index out_stride, Into into) {
  // Together at most half a second-level cache.
  constexpr Index kDepthStep = 256;
  constexpr Index kColumnStep = 2048 / Index(sizeof(T));
  if (lhs.columns == 0 && rhs.columns > 0 && into == Into::overwrite)
    for (Index i = 0; i < lhs.rows; ++i) std::fill_n(out + i * out_stride, rhs.columns, T(0));
  const simd::ProductKernels<T>& kernels = simd::product_kernels<T>();
  thread_local simd::AlignedBuffer<T> buffer;
  for (Index first = 0; first < rhs.columns; first += kColumnStep) {
    const Index last = std::min(first + kColumnStep, rhs.columns);
    for (Index k = 0; k < lhs.columns; k += kDepthStep) {
      const Span depth{k, std::min(k + kDepthStep, lhs.columns)};
      T* panels = buffer.reserve(round_up(last - first, kernels.lanes) * depth.size());
      for (Index j = first; j < last; j += kernels.panel_columns)
        pack_factor(rhs, depth, {j, std::min(j + kernels.panel_columns, last)}, kernels,
                    panels + (j - first) * depth.size());
      for (Index i = 0; i < lhs.rows; i += simd::kBlockRows)
        for (Index j = first; j < last; j += kernels.panel_columns)
          kernels.multiply_block({.left = lhs.at(i, k),
                                  .row_stride = lhs.row_stride,
                                  .depth_stride = lhs.column_stride,
                                  .rows = std::min<Index>(simd::kBlockRows, lhs.rows - i),
                                  .panel = panels + (j - first) * depth.size(),
                                  .columns = std::min(kernels.panel_columns, last - j),
                                  .depth = depth.size(),
                                  .out = out + i * out_stride + j,
                                  .out_stride = out_stride,
                                  .resume = k > 0 || into == Into::add});
    }
  }
}
PAIRRANK_COMPILED_ONCE(multiply_strided);

/// out = lhs * rhs, or out += lhs * rhs. The factors are matrices, maps, blocks or their transposes; `out` has the
/// product's size and contiguous rows, and overlaps neither.
void multiply(const RealMatrix auto& lhs, const RealMatrix auto& rhs, auto&& out, Into into = Into::overwrite) {
  using Out = std::remove_cvref_t<decltype(out)>;
  static_assert(Out::IsRowMajor || Out::ColsAtCompileTime == 1, "the product is written row by row");
  eigen_assert(lhs.cols() == rhs.rows() && out.rows() == lhs.rows() && out.cols() == rhs.cols());
  multiply_strided(strided(lhs), strided(rhs), out.data(), out.rowStride(), into);
}

template <RealMatrix Lhs>
RowMatrix<typename Lhs::Scalar> product(const Lhs& lhs, const RealMatrix auto& rhs) {
  RowMatrix<typename Lhs::Scalar> out(lhs.rows(), rhs.cols());
  multiply(lhs, rhs, out);
  return out;
}

template <RealMatrix Lhs>
RowMatrix<typename Lhs::Scalar> product(const Lhs& lhs, const RealMatrix auto& rhs, ThreadTeam& team) {
  RowMatrix<typename Lhs::Scalar> out(lhs.rows(), rhs.cols());
  const Index step = round_up(std::max<Index>(divide_up(lhs.rows(), team.size()), 1), simd::kBlockRows);
  team.for_each(divide_up(lhs.rows(), step), [&](Index task, int) {
    auto part = strided(lhs);
    part.data = part.at(task * step, 0);
    part.rows = std::min(step, lhs.rows() - task * step);
    multiply_strided(part, strided(rhs), out.data() + task * step * out.cols(), out.cols(), Into::overwrite);
  });
  return out;
}

}  // namespace pairrank::detail
