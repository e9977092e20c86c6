#pragma once
// The one way in which the rows of two files are matched.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/files/input_file.hpp>
#include <pairrank/io/detail/keys/key_rows.hpp>
#include <pairrank/io/detail/keys/key_spelling.hpp>

namespace pairrank {

/// Names of rows: strings that the range holds, or views of text that outlives the call.
template <class Range>
concept KeyRange = std::ranges::forward_range<const Range> && std::ranges::common_range<const Range> &&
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

/// Calls `use` with b/c and then c, for the path a/b/c.
void for_each_tail(std::string_view path, auto&& use) {
  for (std::size_t slash = path.find('/'); slash != std::string_view::npos; slash = path.find('/', slash + 1))
    use(path.substr(slash + 1));
}

/// The row of `keys` for each of `wanted`, which all differed before they were respelt.
inline std::vector<Index> match_respelt(std::span<const std::string> wanted, std::span<const std::string> keys,
                                        bool by_tails) {
  KeyRows whole(std::ssize(keys)), tails;
  for (Index row = 0; row < std::ssize(keys); ++row) {
    whole.add(keys[row], row);
    if (by_tails) for_each_tail(keys[row], [&](std::string_view tail) { tails.add(tail, row); });
  }
  std::vector<Index> rows, claims(keys.size());
  for (const std::string& key : wanted) {
    Index row = whole.find(key);
    if (row == kNoSuchKey) row = tails.find(key);
    if (by_tails)
      for_each_tail(key, [&](std::string_view tail) {
        if (row == kNoSuchKey) row = whole.find(tail);
      });
    if (row >= 0) ++claims[row];
    rows.push_back(row);
  }
  for (Index& row : rows)
    if (row >= 0 && claims[row] > 1) row = kAmbiguousKey;
  return rows;
}

struct KeyMatches {
  std::vector<Index> rows;
  std::string rule;

  [[nodiscard]] Index found() const {
    return std::ranges::count_if(rows, [](Index row) { return row >= 0; });
  }
  [[nodiscard]] Index recognised() const { return std::ssize(rows) - std::ranges::count(rows, kNoSuchKey); }
};

inline std::string name_of_key_rule(FolderRule folders, bool drops_extensions) {
  const std::string extensions = drops_extensions ? " and extensions" : "";
  if (folders == FolderRule::dashes) return "key, apart from dashes for slashes" + extensions;
  if (folders != FolderRule::same) return "key, apart from folders" + extensions;
  return drops_extensions ? "key, apart from extensions" : "key, apart from how slashes or numbers are written";
}

/// Tries ever looser rules on keys that all differ, and returns the first that finds them all, or else the one that
/// finds the most. One rule serves a whole file, and `best` is the result of comparing the keys as they stand.
inline KeyMatches match_loosely(std::span<const std::string_view> wanted, std::span<const std::string_view> keys,
                                KeyMatches best) {
  const auto has_folder = [](std::string_view key) { return without_folder(key) != key; };
  const auto has_extension = [](std::string_view key) { return without_extension(key) != key; };
  const bool any_folder = std::ranges::any_of(wanted, has_folder) || std::ranges::any_of(keys, has_folder);
  const bool wanted_have_extensions = std::ranges::any_of(wanted, has_extension);
  const bool keys_have_extensions = std::ranges::any_of(keys, has_extension);
  using enum FolderRule;
  for (const FolderRule folders : {same, leading, root, dashes}) {
    if (folders != same && !any_folder) break;
    // One side alone may lose an extension, since "a.jpg.npy" names "a.jpg".
    for (const auto& [cut_wanted, cut_keys] : {std::pair(false, false), {true, false}, {false, true}, {true, true}}) {
      if ((cut_wanted && !wanted_have_extensions) || (cut_keys && !keys_have_extensions)) continue;
      KeyMatches tried{match_respelt(respelt_keys(wanted, folders, cut_wanted), respelt_keys(keys, folders, cut_keys),
                                     folders == leading || folders == root),
                       name_of_key_rule(folders, cut_wanted || cut_keys)};
      if (std::pair(tried.found(), tried.recognised()) > std::pair(best.found(), best.recognised()))
        best = std::move(tried);
      if (best.found() == std::ssize(wanted)) return best;
    }
  }
  return best;
}

inline std::string join_failure(std::string_view key, Index row, const std::vector<std::string_view>& keys) {
  if (std::ranges::count(keys, key) > 1) return concatenate("has the key ", excerpt(key), " more than once");
  const std::string sample = keys.empty() ? "" : concatenate(" (its own keys look like ", excerpt(keys[0]), ")");
  if (row == kAmbiguousKey) return concatenate("has no row that belongs to the key ", excerpt(key), " alone", sample);
  return concatenate("has no row for the key ", excerpt(key), sample);
}

inline KeyJoin join_views(std::span<const std::string_view> wanted, const std::vector<std::string_view>& keys) {
  KeyRows index(std::ssize(keys));
  for (Index row = 0; row < std::ssize(keys); ++row) index.add(keys[row], row);
  KeyJoin join{.rows = std::vector<Index>(wanted.size()), .joined_by = "key"};
  for (std::size_t k = 0; k < wanted.size(); ++k) join.rows[k] = index.find(wanted[k]);
  if (std::ranges::count(join.rows, kNoSuchKey) > 0) {
    KeyCodes distinct;  // a list of trials names a few keys many times
    for (std::size_t k = 0; k < wanted.size(); ++k) join.rows[k] = distinct.code_of(wanted[k]);
    KeyMatches exact{.rows = {}, .rule = join.joined_by};
    for (const std::string_view key : distinct.keys()) exact.rows.push_back(index.find(key));
    const KeyMatches best = match_loosely(distinct.keys(), keys, std::move(exact));
    for (Index& place : join.rows) place = best.rows[place];
    join.joined_by = best.rule;
  }
  for (Index k = 0; k < std::ssize(wanted); ++k)
    if (join.rows[k] < 0 && join.unmatched++ == 0) join.first_unmatched = k;
  if (join.unmatched > 0)
    join.failure = join_failure(wanted[join.first_unmatched], join.rows[join.first_unmatched], keys);
  return join;
}

}  // namespace detail

/// Finds each of `wanted`, which may repeat, among `keys`. Keys are compared as they stand if that finds them all.
/// Otherwise the strictest rule that does is applied to all of them: it may overlook how a number is written (7, 007,
/// 7.0), the kind of slash, the extension, and leading folders. Two different keys never get one row, and a key that
/// fits two rows gets none. A key that is not found is no error here, so that the caller can name its line.
/// Time is linear in the number of keys.
[[nodiscard]] KeyJoin join_keys(const KeyRange auto& wanted, const KeyRange auto& keys) {
  using Views = std::vector<std::string_view>;
  return detail::join_views(Views(std::ranges::begin(wanted), std::ranges::end(wanted)),
                            Views(std::ranges::begin(keys), std::ranges::end(keys)));
}

}  // namespace pairrank
