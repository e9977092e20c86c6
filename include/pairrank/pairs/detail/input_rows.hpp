#pragma once
// Rows as people hold them, brought to one layout.

#include <iterator>
#include <ranges>
#include <string_view>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/sample.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/number_rows.hpp>

namespace pairrank::detail {

template <Sample X>
Index item_count(const X& sample) {
  if constexpr (DenseExpression<X>) {
    return X::IsVectorAtCompileTime ? sample.size() : sample.rows();
  } else {
    return Index(std::ranges::size(sample));
  }
}

/// There must be one.
template <NumberRows X>
Index first_row_length(const X& sample) {
  if constexpr (MatrixOfRows<X>) {
    return X::IsVectorAtCompileTime ? 1 : sample.cols();
  } else {
    return Index(std::size(*std::ranges::begin(sample)));
  }
}

/// The rows of one argument, in place if they are a row-major matrix of `T` and otherwise copied once. The entries of
/// an Eigen vector are rows of one coordinate.
template <class T>
class InputRows {
  RowMatrix<T> copy_;

 public:
  template <MatrixOfRows X>
  InputRows(std::string_view /*function*/, std::string_view /*name*/, const X& sample)
      : rows(as_matrix(sample).template cast<T>()) {}

  template <ListOfRows X>
  InputRows(std::string_view function, std::string_view name, const X& sample)
      : copy_(gathered(function, name, sample)), rows(copy_) {}

  InputRows(const InputRows&) = delete;

  RowsRef<T> rows;

 private:
  template <MatrixOfRows X>
  static decltype(auto) as_matrix(const X& sample) {
    if constexpr (X::RowsAtCompileTime == 1) {
      return sample.matrix().transpose();
    } else {
      return sample.matrix();
    }
  }

  template <ListOfRows X>
  static RowMatrix<T> gathered(std::string_view function, std::string_view name, const X& sample) {
    const SampleView<X> items(sample);
    RowMatrix<T> matrix(items.size(), items.size() == 0 ? 0 : first_row_length(sample));
    T* next = matrix.data();
    for (Index row = 0; row < items.size(); ++row) {
      const auto& item = items[row];
      if (Index(std::size(item)) != matrix.cols())
        reject(function, option(name), " has ", std::size(item), " entries ", at_row(row), " but ", matrix.cols(),
               " in its first row", cure("pass rows of one length"));
      for (const auto entry : item) *next++ = T(entry);
    }
    return matrix;
  }
};

}  // namespace pairrank::detail
