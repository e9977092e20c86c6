#pragma once

#include <concepts>
#include <iterator>
#include <string_view>
#include <type_traits>
#include <utility>

#include <pairrank/core/detail/toolchain.hpp>

namespace pairrank {
namespace detail {

// Looser than std::ranges::sized_range, which not all of Eigen 3.4's vector expressions model.
template <class R>
concept SizedRange = requires(const R& range) {
  *std::begin(range);
  std::end(range);
  std::size(range);
};

template <SizedRange R>
using ElementOf = typename std::iterator_traits<decltype(std::begin(std::declval<const R&>()))>::value_type;

}  // namespace detail

/// A sized range of numbers: a `std::vector`, an array, a span, an Eigen vector or vector expression.
template <class R>
concept NumberRange = detail::SizedRange<R> && std::is_arithmetic_v<detail::ElementOf<R>>;

/// A sized range of integers or strings, one for each sample. Only their equality and order matter.
template <class R>
concept LabelRange = detail::SizedRange<R> && (std::integral<detail::ElementOf<R>> ||
                                               std::convertible_to<detail::ElementOf<R>, std::string_view>);

/// Labels that can be compared with those of `Other`: both integers, or both strings.
template <class R, class Other>
concept LabelsLike = LabelRange<R> && LabelRange<Other> &&
                     std::integral<detail::ElementOf<R>> == std::integral<detail::ElementOf<Other>>;

}  // namespace pairrank
