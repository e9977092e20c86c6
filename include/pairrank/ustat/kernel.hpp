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

/// A kernel that the calls average over every order of the arguments from each sample. See `symmetrised`.
template <class Kernel>
struct Symmetrised {
  Kernel kernel;
};

/// Makes any kernel or risk symmetric, such as one of an anchor, a positive and a negative from one sample. A tuple
/// then costs a call for each order: the product of the factorials of the degrees.
template <class Kernel>
[[nodiscard]] Symmetrised<Kernel> symmetrised(Kernel kernel) {
  return {std::move(kernel)};
}

namespace detail {

template <class Kernel>
const Kernel& as_given(const Kernel& kernel) {
  return kernel;  // NOLINT(bugprone-return-const-ref-from-parameter): the kernel outlives the call that takes it
}
template <class Kernel>
const Kernel& as_given(const Symmetrised<Kernel>& wrapped) {
  return wrapped.kernel;
}

/// The type of the user's own callable.
template <class Kernel>
using AsGiven = std::remove_cvref_t<decltype(as_given(std::declval<const Kernel&>()))>;

/// `derived`, which stands for `kernel`, is symmetrised if that is.
template <class Kernel, class Derived>
auto wrapped_like(const Kernel& /*kernel*/, Derived derived) {
  if constexpr (std::same_as<Kernel, AsGiven<Kernel>>) {
    return derived;
  } else {
    return symmetrised(std::move(derived));
  }
}

}  // namespace detail

/// The function h that a U-statistic averages, taking one argument for each of `Items`.
/// Laws: it is symmetric in the arguments that come from one sample, which the calls probe; equal inputs give equal,
/// finite outputs; and concurrent calls are safe. Tuples are visited in no promised order, and a few of them again.
/// Model: `[](double x, double z) { return x * z; }`.
template <class K, class... Items>
concept TupleKernel = requires(const detail::AsGiven<K>& kernel, const Items&... items) {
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

/// Only declared, so that a concept can show the call that failed, with the types of its arguments.
template <class Kernel, class... Items, class... Rest>
auto call_with_items(const Kernel& kernel, const std::tuple<const Items&...>& items, Rest&... rest)
    -> decltype(kernel(std::declval<const Items&>()..., rest...));

}  // namespace detail

/// A `TupleKernel` that takes the items of each of `Parts`, which are `WithDegree` types, in turn.
template <class K, class... Parts>
concept GeneralisedKernel =
    sizeof...(Parts) > 0 && requires(const detail::AsGiven<K>& kernel, const detail::ArgumentsOf<Parts...>& items) {
      { detail::call_with_items(kernel, items) } -> std::convertible_to<double>;
    };

}  // namespace pairrank
