#pragma once
// What makes a mistake in a user's callable easy to find.

#include <concepts>
#include <cstddef>
#include <functional>
#include <tuple>
#include <type_traits>
#include <utility>

#include <pairrank/core/types.hpp>

namespace pairrank::detail {

/// Stands in for a type that meets a concept without being called. With a disjunction in its place, GCC would not say
/// which expression failed.
struct AnyScore {
  double operator()(const auto&... /*items*/) const { return 0; }
};

/// A callable that takes a `Row` as an `Eigen::VectorXd` compiles, and then allocates a copy of the row in every call.
template <class Parameter, class Item>
concept CopiesToTheHeap = !std::same_as<Parameter, Item> && DenseExpression<Item> &&
                          std::derived_from<Parameter, Eigen::PlainObjectBase<Parameter>> &&
                          Parameter::MaxSizeAtCompileTime == Eigen::Dynamic;

template <class Function, class... Items>
inline constexpr bool kCopiesAnItem = false;
template <class Result, class... Parameters, class... Items>
  requires(sizeof...(Parameters) >= sizeof...(Items))
inline constexpr bool kCopiesAnItem<std::function<Result(Parameters...)>, Items...> =
    []<std::size_t... Slot>(std::index_sequence<Slot...>) {
      return (CopiesToTheHeap<std::remove_cvref_t<std::tuple_element_t<Slot, std::tuple<Parameters...>>>, Items> ||
              ...);
    }(std::index_sequence_for<Items...>());

/// For a callable whose first arguments are `Items`. A generic one has no signature, and takes them as they are.
template <class Callable, class... Items>
constexpr void check_row_parameters() {
  if constexpr (requires(const Callable& callable) { std::function{callable}; })
    static_assert(!kCopiesAnItem<decltype(std::function{std::declval<const Callable&>()}), Items...>,
                  "pairrank: a parameter such as `const Eigen::VectorXd&` copies the row in every call; write "
                  "`pairrank::Row<double>` or `pairrank::Row<float>`, as your rows are, or `const auto&`");
}

}  // namespace pairrank::detail
