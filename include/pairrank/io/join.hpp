#pragma once
// The one way in which the rows of two files are matched.

#include <algorithm>
#include <concepts>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/input_file.hpp>
#include <pairrank/io/detail/key_matching.hpp>
#include <pairrank/io/detail/key_rows.hpp>

namespace pairrank {

/// Names of rows: strings that the range holds, or views of text that outlives the call.
template <class Range>
concept KeyRange = std::ranges::forward_range<const Range> && std::ranges::sized_range<const Range> &&
                   (std::same_as<std::ranges::range_value_t<const Range>, std::string_view> ||
                    std::same_as<std::ranges::range_reference_t<const Range>, const std::string&> ||
                    std::same_as<std::ranges::range_reference_t<const Range>, std::string&>);

struct KeyJoin {
  std::vector<Index> rows{};  ///< For each wanted key, the row that has it, or a negative number if no one row does.
  std::string joined_by{};    ///< For an `InputRecord`: "key", or "key, apart from extensions" and the like.
  Index unmatched = 0;        ///< How many of `rows` are negative.
  Index first_unmatched = 0;  ///< The position of the first of those.
  /// What is wrong with that key, showing one of each side. It reads on from the name of the file that was searched:
  /// "has no row for the key 'a.wav' (its own keys look like 'b')". Empty if all were found.
  std::string failure{};
};

namespace detail {

/// Matches each distinct key once, since a list of trials names a few keys many times.
void rejoin_loosely(const KeyRange auto& wanted, const std::vector<std::string_view>& keys, KeyJoin& join) {
  KeyRows places;
  std::vector<std::string_view> distinct;
  KeyMatches exact{.rows = {}, .rule = join.joined_by};
  auto row = join.rows.begin();
  for (const std::string_view key : wanted) {
    const Index place = places.first_of(key, std::ssize(distinct));
    if (place == std::ssize(distinct)) {
      distinct.push_back(key);
      exact.rows.push_back(*row);
    }
    *row++ = place;
  }
  const KeyMatches best = match_loosely(distinct, keys, std::move(exact));
  for (Index& place : join.rows) place = best.rows[place];
  join.joined_by = best.rule;
}

inline std::string join_failure(std::string_view key, Index row, const std::vector<std::string_view>& keys) {
  if (std::ranges::count(keys, key) > 1) return concatenate("has the key ", excerpt(key), " more than once");
  const std::string sample = keys.empty() ? "" : concatenate(" (its own keys look like ", excerpt(keys[0]), ")");
  if (row == kAmbiguousKey) return concatenate("has no row that belongs to the key ", excerpt(key), " alone", sample);
  return concatenate("has no row for the key ", excerpt(key), sample);
}

}  // namespace detail

/// Finds each of `wanted`, which may repeat, among `keys`. Keys are compared as they stand if that finds them all.
/// Otherwise the strictest rule that does is applied to all of them: it may overlook how a number is written (7, 007,
/// 7.0), the kind of slash, the extension, and leading folders. Two different keys never get one row, and a key that
/// fits two rows gets none. A key that is not found is no error here, so that the caller can name its line.
/// Time is linear in the number of keys.
[[nodiscard]] KeyJoin join_keys(const KeyRange auto& wanted, const KeyRange auto& keys) {
  std::vector<std::string_view> names;
  detail::KeyRows index(std::ranges::ssize(keys));
  for (const std::string_view key : keys) {
    index.add(key, std::ssize(names));
    names.push_back(key);
  }
  KeyJoin join{.joined_by = "key"};
  join.rows.reserve(std::ranges::size(wanted));
  for (const std::string_view key : wanted) join.rows.push_back(index.find(key));
  if (std::ranges::count(join.rows, detail::kNoSuchKey) > 0) detail::rejoin_loosely(wanted, names, join);

  const auto is_unmatched = [](Index row) { return row < 0; };
  join.unmatched = std::ranges::count_if(join.rows, is_unmatched);
  if (join.unmatched == 0) return join;
  join.first_unmatched = std::ranges::find_if(join.rows, is_unmatched) - join.rows.begin();
  const std::string_view key = *std::ranges::next(std::ranges::begin(wanted), join.first_unmatched);
  join.failure = detail::join_failure(key, join.rows[join.first_unmatched], names);
  return join;
}

}  // namespace pairrank
