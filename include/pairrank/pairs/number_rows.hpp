#pragma once

#include <concepts>
#include <ranges>
#include <string_view>
#include <type_traits>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/ranges.hpp>
#include <pairrank/core/sample.hpp>
#include <pairrank/core/types.hpp>

namespace pairrank {
namespace detail {

/// Not `char`, since a string is no row of numbers.
template <class T>
concept Coordinate = Real<T> || (std::integral<T> && !std::same_as<T, char>);

template <class R>
concept CoordinateRange = NumberRange<R> && Coordinate<ElementOf<R>>;

template <class X>
concept MatrixOfRows = DenseExpression<X> && Coordinate<typename X::Scalar>;

template <class X>
concept ListOfRows = Sample<X> && !DenseExpression<X> && CoordinateRange<std::ranges::range_value_t<const X>>;

template <class X>
struct CoordinateTraits {
  using Type = ElementOf<std::ranges::range_value_t<const X>>;
};
template <MatrixOfRows X>
struct CoordinateTraits<X> {
  using Type = typename X::Scalar;
};

template <class X>
using CoordinateOf = typename CoordinateTraits<X>::Type;

/// The precision in which rows are scored: their own, or the least that holds their integers.
template <class X, class T = CoordinateOf<X>>
using PrecisionOf = std::conditional_t<Real<T>, T, std::conditional_t<sizeof(T) <= 2, float, double>>;

}  // namespace detail

/// Rows of `float`, `double` or integers: an Eigen matrix, or a random-access range of vectors, spans or arrays, all of
/// one length. Integers of up to 16 bits are scored in `float`, and wider ones in `double`.
template <class X>
concept NumberRows = detail::MatrixOfRows<X> || detail::ListOfRows<X>;

namespace detail {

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

}  // namespace detail
}  // namespace pairrank
