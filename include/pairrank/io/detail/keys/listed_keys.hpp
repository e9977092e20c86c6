#pragma once
// Finds the rows that a list of pairs names by their keys.

#include <algorithm>
#include <array>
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

/// The embeddings that a list speaks of.
struct ListedSamples {
  Index rows = 0;
  std::vector<KeyView> keys{};
  std::span<const std::string> identities{};
  bool are_templates = false;
  Index models = 0;                                     ///< The last so many rows are enrolled models.
  std::span<const std::pair<Index, Index>> enrolled{};  ///< As in `RowKeys`.
};

struct FoundPairs {
  std::vector<CodePair> pairs{};
  std::string joined_by{};
  std::function<Index(Index)> line_of{};
};

/// `key_of(pair, side)` and `line_of(pair)` give what the list says.
FoundPairs pairs_by_key(const InputFile& file, Index count, const auto& key_of, const auto& line_of,
                        std::span<const KeyView> columns, std::string_view noun) {
  const auto key_at = [&](Index k) { return key_of(k / 2, int(k % 2)); };
  const ListedRows listed =
      ListedKeys(2 * count, key_at, [&](Index k) { return line_of(k / 2); }).rows_in(columns, file, noun);
  FoundPairs found{.pairs = std::vector<CodePair>(count), .joined_by = listed.joined_by};
  for (Index pair = 0; pair < count; ++pair) found.pairs[pair] = {listed.rows[2 * pair], listed.rows[2 * pair + 1]};
  return found;
}

/// One side names models and the other samples. They are looked up apart, since a model may have a sample's name.
FoundPairs enrolled_pairs(const InputFile& file, Index count, const auto& key_of, const auto& line_of,
                          const ListedSamples& samples) {
  const Index first_model = samples.rows - samples.models;
  std::vector<KeyView> tests = samples.keys;
  for (KeyView& column : tests) column.keys.resize(first_model);
  const std::vector<KeyView> models{
      {.name = "", .keys = {samples.keys[0].keys.begin() + first_model, samples.keys[0].keys.end()}}};
  const auto keys_of = [&](int side) {
    return ListedKeys(count, [&](Index pair) { return key_of(pair, side); }, line_of);
  };
  std::array keys{keys_of(0), keys_of(1)};
  const auto names = [&](int side, std::span<const KeyView> columns) {
    return keys[side].best_join(columns).first.unmatched == 0;
  };
  const bool second_names_models = names(1, models) && !(names(0, models) && names(1, tests));
  FoundPairs found{.pairs = std::vector<CodePair>(count)};
  for (const int side : {0, 1}) {
    const bool are_models = side == 1 ? second_names_models : !second_names_models || !names(0, tests);
    const ListedRows listed =
        std::move(keys[side]).rows_in(are_models ? models : tests, file, are_models ? "enrolled model" : "embedding");
    for (Index pair = 0; pair < count; ++pair)
      found.pairs[pair][side] = KeyCode(listed.rows[pair] + (are_models ? first_model : 0));
    found.joined_by += (side == 0 ? "" : ", and ") + listed.joined_by + (are_models ? " to models" : " to embeddings");
  }
  return found;
}

}  // namespace pairrank::detail
