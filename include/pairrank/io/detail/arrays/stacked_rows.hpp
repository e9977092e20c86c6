#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <variant>

#include <pairrank/core/types.hpp>
#include <pairrank/io/shared_rows.hpp>

namespace pairrank::detail {

template <Real Scalar>
StoredMatrix stacked_rows_as(std::span<const StoredMatrix> parts) {
  Index rows = 0;
  for (const StoredMatrix& part : parts) rows += std::visit([](const auto& matrix) { return matrix.rows(); }, part);
  RowMatrix<Scalar> all(rows, std::visit([](const auto& matrix) { return matrix.cols(); }, parts[0]));
  Scalar* next = all.data();
  const auto append = [&](const auto& matrix) {
    for (Index row = 0; row < matrix.rows(); ++row)
      for (const auto value : row_values(matrix, row)) *next++ = Scalar(value);
  };
  for (const StoredMatrix& part : parts) std::visit(append, part);
  return SharedRows(std::move(all));
}

/// Matrices of one width, each below the last, in the highest precision among them.
inline StoredMatrix stacked_rows(std::span<const StoredMatrix> parts) {
  const auto is_float = [](const StoredMatrix& part) { return std::holds_alternative<SharedRows<float>>(part); };
  return std::ranges::all_of(parts, is_float) ? stacked_rows_as<float>(parts) : stacked_rows_as<double>(parts);
}

/// The chosen rows and columns, in the order given.
inline StoredMatrix rearranged(const StoredMatrix& vectors, std::span<const Index> rows,
                               std::span<const Index> columns) {
  const auto rearrange = [&]<class Scalar>(const SharedRows<Scalar>& matrix) -> StoredMatrix {
    RowMatrix<Scalar> chosen(std::ssize(rows), std::ssize(columns));
    for (Index row = 0; row < chosen.rows(); ++row)
      for (Index column = 0; column < chosen.cols(); ++column) chosen(row, column) = matrix(rows[row], columns[column]);
    return SharedRows(std::move(chosen));
  };
  return std::visit(rearrange, vectors);
}

}  // namespace pairrank::detail
