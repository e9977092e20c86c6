#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/row_pair.hpp>
#include <pairrank/pairs/simd/dispatch.hpp>
#include <pairrank/pairs/similarity.hpp>

namespace pairrank::detail {

/// What the kernels compute.
struct PairForm {
  Comparison comparison = Comparison::dot;
  Index negative_coordinates = 0;

  [[nodiscard]] simd::Chain chain() const {
    if (comparison == Comparison::euclidean) return simd::Chain::euclidean;
    return comparison == Comparison::cosine ? simd::Chain::clamped_dot : simd::Chain::dot;
  }
};

/// Checked rows, viewed in place. Cosine keeps one factor a row and not a normalised copy.
template <Real T>
class PackedRows {
 public:
  /// `rows` must outlive this.
  PackedRows(std::string_view function, std::string_view name, const RowsRef<T>& rows, Comparison comparison)
      : data_(rows.data()), stride_(rows.outerStride()), depth_(rows.cols()) {
    if (depth_ == 0 && rows.rows() > 0) reject(function, "`", name, "` has no column; pass one sample in each row");
    if (comparison == Comparison::cosine) scales_.resize(rows.rows());
    for (Index row = 0; row < rows.rows(); ++row) {
      const double length = std::sqrt(simd::kernels<T>().sum_of_squares(data_ + row * stride_, depth_));
      if (!is_sound(length, comparison)) {
        check_finite<T>(function, name, rows);
        if (rows.row(row).isZero(0))
          reject(function, "`", name, "` is a zero vector ", at_row(row),
                 ", which has no cosine; drop that row, or use the dot or Euclidean similarity");
        reject(function, "`", name, "` is too ", length < 1 ? "small " : "large ", at_row(row), " to be scored in ",
               sizeof(T) == 4 ? "float" : "double", "; rescale the features");
      }
      if (comparison == Comparison::cosine) scales_[row] = T(1 / length);
      longest_ = comparison == Comparison::cosine ? 1 : std::max(longest_, length);
    }
  }

  [[nodiscard]] Index depth() const { return depth_; }
  /// The greatest length of a row, once scaled.
  [[nodiscard]] double longest() const { return longest_; }
  [[nodiscard]] simd::ScaledRow<T> operator[](Index row) const {
    return {data_ + row * stride_, scales_.empty() ? T(1) : scales_[row]};
  }

 private:
  /// Whether no score of this row can overflow, nor its scale lose precision. False for NaN.
  static bool is_sound(double length, Comparison comparison) {
    using Limits = std::numeric_limits<T>;
    if (comparison != Comparison::cosine) return length <= std::sqrt(double(Limits::max())) / 4;
    const double least = std::max(double(Limits::min()), 0x1p-480);
    return length >= least && length <= 1 / least;
  }

  const T* data_;
  Index stride_;
  Index depth_;
  std::vector<T> scales_;
  double longest_ = 0;
};

template <Real T>
struct KernelOperands {
  const PackedRows<T>& left;
  const PackedRows<T>& right;
  PairForm form;
};

template <Real T>
void score_listed_rows(const KernelOperands<T>& operands, std::span<const RowPair> pairs, double* scores) {
  constexpr Index kPairs = simd::ListedJob<T>::kPairs;
  const simd::Kernels<T>& kernels = simd::kernels<T>();
  const Index depth = operands.left.depth();
  const Index negative_from = depth - operands.form.negative_coordinates;
  simd::ListedJob<T> job{.euclidean = operands.form.comparison == Comparison::euclidean};
  for (Index first = 0; first < std::ssize(pairs); first += kPairs) {
    job.pairs = std::min(kPairs, std::ssize(pairs) - first);
    for (Index lane = 0; lane < kPairs; ++lane) {
      const RowPair pair = pairs[first + std::min(lane, job.pairs - 1)];
      job.left[lane] = operands.left[pair.first];
      job.right[lane] = operands.right[pair.second];
    }
    std::array<T, kPairs> sums{};
    kernels.extend_listed(job, {0, negative_from}, sums.data());
    if (negative_from < depth) {
      for (simd::ScaledRow<T>& row : job.right) row.scale = -row.scale;
      kernels.extend_listed(job, {negative_from, depth}, sums.data());
    }
    for (Index lane = 0; lane < job.pairs; ++lane)
      scores[first + lane] = simd::portable::finish(sums[lane], operands.form.chain());
  }
}

/// Two vectors as the rows of a matrix.
template <RealMatrix A>
RowMatrix<typename A::Scalar> two_rows(std::string_view function, const A& a, const RealMatrix auto& b) {
  if (a.size() != b.size())
    reject(function, "the vectors have ", a.size(), " and ", b.size(), " coordinates; pass two of one length");
  RowMatrix<typename A::Scalar> rows(2, a.size());
  rows.row(0) = a.reshaped();
  rows.row(1) = b.reshaped();
  return rows;
}

/// The score that the engine gives the two rows of `rows`.
template <Real T>
T score_two_rows(std::string_view function, const RowMatrix<T>& rows, PairForm form) {
  const PackedRows<T> packed(function, "the pair", rows, form.comparison);
  const RowPair pair{0, 1};
  double score = 0;
  score_listed_rows<T>({packed, packed, form}, {&pair, 1}, &score);
  return T(score);
}

}  // namespace pairrank::detail
