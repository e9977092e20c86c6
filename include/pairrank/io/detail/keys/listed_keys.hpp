#pragma once
// Finds the rows that a list of pairs names by their keys.

#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/files/input_file.hpp>
#include <pairrank/io/detail/keys/key_columns.hpp>
#include <pairrank/io/detail/keys/key_rows.hpp>
#include <pairrank/io/join.hpp>

namespace pairrank::detail {

inline std::string title_of_keys(const KeyView& column) {
  return column.name.empty() ? "keys" : "column " + excerpt(column.name);
}

struct ListedRows {
  std::vector<KeyCode> rows;  ///< For each mention of a key.
  std::string joined_by;
};

/// The keys of a list, each once, since a list names few keys many times.
class ListedKeys {
 public:
  /// `key_at` and `line_at` give each of `count` mentions of a key.
  ListedKeys(Index count, const auto& key_at, std::function<Index(Index)> line_at)
      : mentions_(codes_.codes_of(count, key_at)), line_at_(std::move(line_at)) {}

  [[nodiscard]] Index size() const { return codes_.size(); }

  /// The join to the first of `columns` that has every key, or else to the one that has most.
  [[nodiscard]] std::pair<KeyJoin, const KeyView*> best_join(std::span<const KeyView> columns) const {
    std::pair<KeyJoin, const KeyView*> best{{.unmatched = size() + 1}, nullptr};
    for (const KeyView& column : columns) {
      if (best.first.unmatched == 0) break;
      if (KeyJoin join = join_keys(codes_.keys(), column.keys); join.unmatched < best.first.unmatched)
        best = {std::move(join), &column};
    }
    return best;
  }

  /// `noun` is what a row is: an embedding, a template.
  [[nodiscard]] ListedRows rows_in(std::span<const KeyView> columns, const InputFile& file, std::string_view noun) && {
    auto [join, column] = best_join(columns);
    if (column == nullptr)
      file.fail_at(line_at_(0), "no embedding has the key ", excerpt(codes_.keys()[0]),
                   cure("add a column of keys to the labels"), cure("list row numbers"));
    const Index line = line_at_(std::ranges::find(mentions_, join.first_unmatched) - mentions_.begin());
    if (join.rows[join.first_unmatched] == kAmbiguousKey)
      file.fail_at(line, "the file of ", noun, "s ", join.failure, cure("give each row its own key"),
                   cure("name another ", option("key")));
    if (join.unmatched > 0)
      file.fail_at(line, "no ", noun, " has the key ", excerpt(codes_.keys()[join.first_unmatched]),
                   " (theirs look like ", excerpt(column->keys[0]), "), and ", join.unmatched, " of the ", size(),
                   " keys in this file are unknown", cure("add it"), cure("remove the line"),
                   cure("name another ", option("key")));
    if (!column->name.empty()) join.joined_by += ", in " + title_of_keys(*column);
    for (KeyCode& code : mentions_) code = KeyCode(join.rows[code]);
    return {std::move(mentions_), join.joined_by};
  }

 private:
  KeyCodes codes_;
  std::vector<KeyCode> mentions_;
  std::function<Index(Index)> line_at_;
};

}  // namespace pairrank::detail
