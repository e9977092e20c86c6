#pragma once
// Finds keys among those of another file, by the strictest rule that finds them all.

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/key_rows.hpp>
#include <pairrank/io/detail/key_spelling.hpp>

namespace pairrank::detail {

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

}  // namespace pairrank::detail
