#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <deque>
#include <iterator>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/core/detail/key_codes.hpp>
#include <pairrank/core/ranges.hpp>
#include <pairrank/core/types.hpp>

namespace pairrank {

/// The value type in which labels are kept: the range's own integer type, or `std::string`.
template <LabelRange R>
using LabelOf = std::conditional_t<std::integral<detail::ElementOf<R>>, detail::ElementOf<R>, std::string>;

template <class Label>
struct EncodedLabels {
  std::vector<int> codes;      ///< For each sample, its position in `classes`.
  std::vector<Label> classes;  ///< The distinct labels, ascending.
};

namespace detail {

/// Numbers the distinct labels in the order in which they first come.
template <LabelRange R>
EncodedLabels<LabelOf<R>> labels_by_arrival(const R& labels) {
  std::vector<int> codes;
  codes.reserve(std::size(labels));
  std::deque<LabelOf<R>> distinct;  // whose texts stay in place for the table that views them
  if constexpr (std::integral<LabelOf<R>>) {
    std::unordered_map<std::int64_t, int> arrival;
    for (const auto& label : labels) {
      const auto [entry, is_new] = arrival.try_emplace(std::int64_t(label), int(distinct.size()));
      if (is_new) distinct.push_back(label);
      codes.push_back(entry->second);
    }
  } else {
    KeyCodes arrival;
    for (const auto& label : labels) {
      const std::string_view text = label;
      const Index known = arrival.find(text);
      codes.push_back(int(known == kNoSuchKey ? arrival.code_of(distinct.emplace_back(text)) : known));
    }
  }
  return {std::move(codes), {std::move_iterator(distinct.begin()), std::move_iterator(distinct.end())}};
}

}  // namespace detail

/// Numbers the distinct labels 0, 1, ... in ascending order, in O(n + classes log classes) time.
template <LabelRange R>
[[nodiscard]] EncodedLabels<LabelOf<R>> encode_labels(const R& labels) {
  EncodedLabels<LabelOf<R>> encoded = detail::labels_by_arrival(labels);
  std::vector<LabelOf<R>> arrived = std::exchange(encoded.classes, {});
  std::vector<Index> ascending = detail::all_rows(std::ssize(arrived));
  std::sort(ascending.begin(), ascending.end(), [&](Index a, Index b) { return arrived[a] < arrived[b]; });
  std::vector<int> code_of_arrival(arrived.size());
  encoded.classes.reserve(arrived.size());
  for (const Index arrival : ascending) {
    code_of_arrival[arrival] = int(encoded.classes.size());
    encoded.classes.push_back(std::move(arrived[arrival]));
  }
  for (int& code : encoded.codes) code = code_of_arrival[code];
  return encoded;
}

namespace detail {

/// Rows listed class by class, each class in row order.
struct RowsByClass {
  std::vector<Index> rows;
  std::vector<Index> offsets;  ///< Class k fills the positions offsets[k] to offsets[k + 1] of `rows`.

  RowsByClass(std::span<const int> codes, Index classes) : rows(codes.size()), offsets(classes + 1) {
    for (const int code : codes) ++offsets[code + 1];
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    std::vector<Index> next = offsets;
    for (Index row = 0; row < std::ssize(codes); ++row) rows[next[codes[row]]++] = row;
  }

  /// The classes are those up to the greatest code.
  explicit RowsByClass(std::span<const int> codes)
      : RowsByClass(codes, codes.empty() ? 0 : *std::max_element(codes.begin(), codes.end()) + 1) {}

  /// Only the labels that occur are numbered, in ascending order.
  template <LabelRange R>
  [[nodiscard]] static RowsByClass of(const R& labels) {
    return RowsByClass(encode_labels(labels).codes);
  }

  /// The same for `some` of the rows, where `codes` has an entry for every row.
  [[nodiscard]] static RowsByClass of(std::span<const int> codes, std::span<const Index> some) {
    RowsByClass grouped = of(values_at(codes, some));
    for (Index& row : grouped.rows) row = some[row];
    return grouped;
  }

  [[nodiscard]] Index classes() const { return std::ssize(offsets) - 1; }
  [[nodiscard]] Span positions(Index code) const { return {offsets[code], offsets[code + 1]}; }
  [[nodiscard]] std::span<const Index> rows_of(Index code) const {
    return std::span(rows).subspan(offsets[code], positions(code).size());
  }
};

}  // namespace detail
}  // namespace pairrank
