#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <string_view>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>

namespace pairrank::detail {

inline constexpr Index kMaxTreeFeatures = Index(1) << 22;

/// How many rows of this many features to make at a time, so that they stay in cache.
inline Index feature_block_rows(Index features) { return std::clamp<Index>((Index(1) << 16) / features, 16, 256); }

inline void check_feature_count(std::string_view function, std::string_view name, Index count) {
  if (count < 1 || count > kMaxTreeFeatures)
    reject(function, option(name), " is ", count, cure("trees take 1 to ", kMaxTreeFeatures));
}

inline void check_tree_width(std::string_view function, Index columns, Index expected) {
  if (columns != expected)
    reject(function, "the rows have ", columns, " columns but the model was fitted on ", expected,
           cure("pass rows like the training rows"));
}

/// Trees compare in single precision.
template <Real Scalar>
void copy_tree_row(std::string_view function, const RowsRef<Scalar>& rows, Index row, float* out) {
  for (Index column = 0; column < rows.cols(); ++column) {
    const Scalar value = rows(row, column);
    if (!(std::abs(value) <= Scalar(std::numeric_limits<float>::max()))) [[unlikely]]
      reject(function, option("rows"), " is ", std::isnan(value) ? "NaN" : concatenate(value), " ", at_row(row),
             ", column ", column, cure("trees need finite values within the range of float, so repair or rescale it"));
    out[column] = float(value) + 0.0F;  // the two zeros become one
  }
}

template <Real Scalar>
RowMatrix<float> tree_input(std::string_view function, const RowsRef<Scalar>& rows,
                            Span part = {0, std::numeric_limits<Index>::max()}) {
  part = part.within({0, rows.rows()});
  RowMatrix<float> single(part.size(), rows.cols());
  for (Index i = 0; i < part.size(); ++i)
    copy_tree_row(function, rows, part.begin + i, single.data() + i * rows.cols());
  return single;
}

template <RealMatrix Vector>
RowMatrix<typename Vector::Scalar> single_row(std::string_view function, const Vector& vector) {
  if (vector.rows() != 1 && vector.cols() != 1)
    reject(function, "one row was expected, not a ", vector.rows(), " by ", vector.cols(), " matrix",
           cure("pass a vector"));
  RowMatrix<typename Vector::Scalar> row = vector.matrix();
  row.resize(1, vector.size());
  return row;
}

template <Real Scalar>
Eigen::VectorXd score_in_blocks(std::string_view function, const auto& model, const RowsRef<Scalar>& rows) {
  check_tree_width(function, rows.cols(), model.columns());
  Eigen::VectorXd scores(rows.rows());
  const Index block = feature_block_rows(rows.cols());
  for (Index first = 0; first < rows.rows(); first += block)
    score_block(model, tree_input<Scalar>(function, rows, {first, first + block}), &scores[first]);
  return scores;
}

}  // namespace pairrank::detail
