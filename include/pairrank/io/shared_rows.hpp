#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include <pairrank/core/types.hpp>

namespace pairrank {

/// A read-only matrix that keeps its storage alive, whether that is a mapped file or memory. Copies share it.
template <Real Value>
class SharedRows : public Eigen::Map<const RowMatrix<Value>, Eigen::Unaligned, Eigen::OuterStride<>> {
 public:
  SharedRows() : View(nullptr, 0, 0, Eigen::OuterStride<>(0)) {}
  /// `values` holds `row_count` by `column_count` numbers, row by row.
  SharedRows(std::shared_ptr<const Value> values, Index row_count, Index column_count)
      : SharedRows(std::move(values), row_count, column_count, column_count) {}
  /// Each row starts `row_stride` numbers after the last.
  SharedRows(std::shared_ptr<const Value> values, Index row_count, Index column_count, Index row_stride)
      : View(values.get(), row_count, column_count, Eigen::OuterStride<>(row_stride)), values_(std::move(values)) {}
  explicit SharedRows(RowMatrix<Value> values) : SharedRows(std::make_shared<RowMatrix<Value>>(std::move(values))) {}
  SharedRows(const SharedRows& other) noexcept : View(other), values_(other.values_) {}
  ~SharedRows() = default;

  /// Views the other's rows, where a plain `Eigen::Map` would overwrite its own.
  SharedRows& operator=(const SharedRows& other) noexcept {
    if (this == &other) return *this;
    std::destroy_at(this);
    return *std::construct_at(this, other);
  }

  /// The values, and a share in whatever keeps them alive.
  [[nodiscard]] const std::shared_ptr<const Value>& storage() const { return values_; }

 private:
  using View = Eigen::Map<const RowMatrix<Value>, Eigen::Unaligned, Eigen::OuterStride<>>;

  explicit SharedRows(const std::shared_ptr<RowMatrix<Value>>& owner)
      : SharedRows(std::shared_ptr<const Value>(owner, owner->data()), owner->rows(), owner->cols()) {}

  std::shared_ptr<const Value> values_;
};

/// Rows in the precision that their file calls for. Use it through `std::visit`.
using StoredMatrix = std::variant<SharedRows<float>, SharedRows<double>>;

namespace detail {

/// A row of a row-major matrix. The readers use no Eigen expression, since every program that includes them would pay
/// to compile it.
auto row_values(auto& matrix, Index row) {
  return std::span(matrix.data() + row * matrix.outerStride(), matrix.cols());
}

/// `values` holds whole rows.
inline RowMatrix<double> matrix_of(const std::vector<double>& values, Index rows) {
  RowMatrix<double> matrix(rows, std::ssize(values) / rows);
  std::copy(values.begin(), values.end(), matrix.data());
  return matrix;
}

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

}  // namespace detail
}  // namespace pairrank
