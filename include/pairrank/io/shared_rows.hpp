#pragma once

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

}  // namespace detail
}  // namespace pairrank
