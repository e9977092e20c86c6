#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <numeric>
#include <span>
#include <string>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

#include <pairrank/core/detail/all_rows.hpp>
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

/// Numbers the distinct labels 0, 1, ... in ascending order, in O(n + classes log classes) time.
template <LabelRange R>
[[nodiscard]] EncodedLabels<LabelOf<R>> encode_labels(const R& labels) {
  EncodedLabels<LabelOf<R>> encoded;
  encoded.codes.reserve(std::size(labels));
  // One type of map serves all signed integers, since each type is slow to compile.
  using Key = std::conditional_t<std::signed_integral<LabelOf<R>>, std::int64_t, LabelOf<R>>;
  std::unordered_map<Key, int> arrival;
  for (const auto& label : labels)
    encoded.codes.push_back(arrival.try_emplace(Key(label), int(arrival.size())).first->second);
  std::vector<std::pair<Key, int>> ascending(arrival.begin(), arrival.end());
  std::sort(ascending.begin(), ascending.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  std::vector<int> code_of_arrival(arrival.size());
  for (const auto& [label, order] : ascending) {
    code_of_arrival[order] = int(encoded.classes.size());
    encoded.classes.push_back(LabelOf<R>(label));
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
