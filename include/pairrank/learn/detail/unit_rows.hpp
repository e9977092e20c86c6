#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/product.hpp>

namespace pairrank::detail {

/// Scales each row to length 1, leaving a zero row as it is. A row's result does not depend on its place.
template <Real Scalar>
void scale_to_unit_rows(RowMatrix<Scalar>& rows) {
  for (Index row = 0; row < rows.rows(); ++row) {
    const double length = std::sqrt(simd::kernels<Scalar>().sum_of_squares(rows.row(row).data(), rows.cols()));
    if (length > 0) rows.row(row) *= Scalar(1 / length);
  }
}

/// Calls `visit(row, cosines)` with each unit row's cosines with all of the unit rows `others`. It may change them.
template <Real Scalar>
void for_each_row_of_cosines(const RowMatrix<Scalar>& units, const RowMatrix<Scalar>& others, auto&& visit) {
  constexpr Index kBlockRows = 192;  // few enough that their cosines stay in the cache
  for (Index first = 0; first < units.rows(); first += kBlockRows) {
    const Index count = std::min(kBlockRows, units.rows() - first);
    RowMatrix<Scalar> cosines = product(units.middleRows(first, count), others.transpose());
    for (Index i = 0; i < count; ++i) visit(first + i, std::span<Scalar>(cosines.row(i).data(), others.rows()));
  }
}

}  // namespace pairrank::detail
