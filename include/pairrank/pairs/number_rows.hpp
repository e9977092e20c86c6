#pragma once

#include <concepts>
#include <ranges>
#include <type_traits>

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

}  // namespace pairrank
