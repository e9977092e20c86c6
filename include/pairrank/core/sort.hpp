#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <numeric>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <pairrank/core/detail/function_ref.hpp>
#include <pairrank/core/error.hpp>
#include <pairrank/core/types.hpp>

namespace pairrank::detail {

/// Input is checked before a call starts, so a NaN that turns up later was written meanwhile. It must reach no search
/// or sort, which could then run out of bounds or never end.
[[noreturn, gnu::cold]] inline void refuse_overwritten() {
  reject("", "the input was overwritten while it was in use", cure("leave it unchanged until the call returns"),
         cure("pass a copy"));
}

/// An unsigned integer that orders as `value` does, with the two zeros equal. `value` is not NaN.
template <Real Scalar>
auto order_key(Scalar value) {
  using Key = std::conditional_t<sizeof(Scalar) == 4, std::uint32_t, std::uint64_t>;
  constexpr int kSignBit = 8 * sizeof(Key) - 1;
  const auto bits = std::bit_cast<Key>(value + Scalar(0));
  return Key(bits ^ ((Key(0) - (bits >> kSignBit)) | (Key(1) << kSignBit)));
}

/// Sorts a few items stably. It stands in for std::stable_sort, in which Clang 19 warns of a deprecated call by
/// libstdc++ 12.
template <class Item, class KeyOf>
void insertion_sort(std::span<Item> items, KeyOf key_of) {
  for (auto next = items.begin(); next != items.end(); ++next) {
    Item item = std::move(*next);
    const auto is_less = [&](const Item& a, const Item& b) { return std::invoke(key_of, a) < std::invoke(key_of, b); };
    const auto place = std::upper_bound(items.begin(), next, item, is_less);
    std::move_backward(place, next, next + 1);
    *place = std::move(item);
  }
}

/// Sorts stably by the `float` or `double` that `value_of` gives, ascending, in linear time and one scratch copy.
template <class Item, class ValueOf>
void radix_sort(std::span<Item> items, ValueOf value_of) {
  constexpr std::size_t kWorthwhile = 512;
  if (items.size() < kWorthwhile) return insertion_sort(items, value_of);
  constexpr int kDigitBits = 11;
  constexpr std::size_t kBuckets = std::size_t(1) << kDigitBits;
  constexpr auto kDigits = int(divide_up(8 * sizeof(value_of(items[0])), kDigitBits));
  const auto digit_of = [&](const Item& item, int digit) {
    return std::size_t(order_key(value_of(item)) >> (digit * kDigitBits)) & (kBuckets - 1);
  };
  std::vector<std::size_t> counts(kDigits * kBuckets);
  for (const Item& item : items) {
#pragma GCC unroll 6
    for (int digit = 0; digit < kDigits; ++digit) ++counts[digit * kBuckets + digit_of(item, digit)];
  }
  const auto scratch = std::make_unique_for_overwrite<Item[]>(items.size());  // NOLINT(modernize-avoid-c-arrays)
  std::span<Item> from = items;
  std::span<Item> to(scratch.get(), items.size());
  for (int digit = 0; digit < kDigits; ++digit) {
    std::size_t* next = &counts[digit * kBuckets];
    if (next[digit_of(from[0], digit)] == items.size()) continue;
    std::exclusive_scan(next, next + kBuckets, next, std::size_t(0));
    for (const Item& item : from) to[next[digit_of(item, digit)]++] = item;
    std::swap(from, to);
  }
  if (from.data() != items.data()) std::copy(from.begin(), from.end(), items.begin());
}

template <Real Scalar>
void sort_ascending(std::vector<Scalar>& values) {
  radix_sort(std::span(values), [](Scalar value) { return value; });
}

/// Sorts positions by a whole number of each; ties keep their order.
inline void sort_by_key(std::span<Index> positions, FunctionRef<Index(Index)> key_of) {
  radix_sort(positions, [&](Index position) { return double(key_of(position)); });
}

/// The positions of `values` from the least value to the greatest; ties keep their order.
template <Real Scalar>
std::vector<Index> ascending_order(std::span<const Scalar> values) {
  struct Entry {
    Scalar value;
    Index position;
  };
  std::vector<Entry> entries(values.size());
  for (Index i = 0; i < std::ssize(values); ++i) entries[i] = {values[i], i};
  radix_sort(std::span(entries), [](const Entry& entry) { return entry.value; });
  std::vector<Index> order(values.size());
  std::transform(entries.begin(), entries.end(), order.begin(), [](const Entry& entry) { return entry.position; });
  return order;
}

}  // namespace pairrank::detail
