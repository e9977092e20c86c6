#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <tuple>
#include <type_traits>
#include <utility>

#include <pairrank/core/sample.hpp>
#include <pairrank/pairs/tuple_sampler.hpp>

namespace pairrank {

/// The function h that a U-statistic averages, taking one argument for each of `Items`.
/// Laws: it is symmetric in the arguments that come from one sample; equal inputs give equal, finite outputs; and
/// concurrent calls are safe. Tuples are visited in no promised order, and a few of them twice.
/// Model: `[](double x, double z) { return x * z; }`.
template <class K, class... Items>
concept TupleKernel = requires(const K& kernel, const Items&... items) {
  { kernel(items...) } -> std::convertible_to<double>;
};

/// A sample that gives `Degree` distinct items to each tuple. It refers to a named sample, which must outlive it,
/// and keeps a temporary one.
template <int Degree, Sample T>
  requires(Degree >= 1 && Degree <= detail::kMaxDegree)
struct WithDegree {
  static constexpr int kDegree = Degree;
  using SampleType = T;
  const T& sample;
  std::shared_ptr<const void> kept{};  ///< Owns `sample` if that was a temporary.
};

/// `std::tuple{with_degree<2>(xs), with_degree<1>(zs)}` describes a kernel h(x, x', z).
template <int Degree, Sample T>
[[nodiscard]] WithDegree<Degree, T> with_degree(const T& sample) {
  return {sample};
}

/// The same for a temporary, such as `table.col(0)`, so that the result can be stored. The matrix that an Eigen
/// expression refers to must still outlive it.
template <int Degree, Sample T>
  requires(!std::is_reference_v<T> && std::constructible_from<std::remove_const_t<T>, T>)
[[nodiscard]] WithDegree<Degree, std::remove_const_t<T>> with_degree(T&& sample) {
  const auto kept = std::make_shared<const T>(std::forward<T>(sample));
  return {*kept, kept};
}

namespace detail {

template <class Part, std::size_t... Slot>
auto repeated_items(std::index_sequence<Slot...>)
    -> std::tuple<std::enable_if_t<(Slot < kMaxDegree), const ItemOf<typename Part::SampleType>&>...>;

template <class... Parts>
using ArgumentsOf = decltype(std::tuple_cat(repeated_items<Parts>(std::make_index_sequence<Parts::kDegree>())...));

template <class K, class Arguments>
inline constexpr bool kTakesArguments = false;
template <class K, class... Items>
inline constexpr bool kTakesArguments<K, std::tuple<const Items&...>> = TupleKernel<K, Items...>;

}  // namespace detail

/// A `TupleKernel` that takes the items of each of `Parts`, which are `WithDegree` types, in turn.
template <class K, class... Parts>
concept GeneralisedKernel = sizeof...(Parts) > 0 && detail::kTakesArguments<K, detail::ArgumentsOf<Parts...>>;

}  // namespace pairrank
