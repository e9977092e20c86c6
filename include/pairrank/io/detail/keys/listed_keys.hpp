#pragma once
// Finds the rows that a list of pairs names by their keys.

#include <array>
#include <cstdint>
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

/// The keys of a list, each once, since a list names few keys many times.
class ListedKeys {
 public:
  /// Numbers the key. `line` is called only for a new one.
  KeyCode code_of(std::string_view key, auto&& line) {
    const KeyCode code = codes_.code_of(key);
    if (code == lines_.size()) lines_.push_back(line());
    return code;
  }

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

  /// The row for each code. `noun` is what a row is: an embedding, a template.
  [[nodiscard]] KeyJoin rows_in(std::span<const KeyView> columns, const InputFile& file, std::string_view noun) const {
    auto [join, column] = best_join(columns);
    if (column == nullptr)
      file.fail_at(lines_[0], "no embedding has the key ", excerpt(codes_.keys()[0]),
                   cure("add a column of keys to the labels"), cure("list row numbers"));
    const Index line = lines_[join.first_unmatched];
    if (join.rows[join.first_unmatched] == kAmbiguousKey)
      file.fail_at(line, "the file of ", noun, "s ", join.failure, cure("give each row its own key"),
                   cure("name another ", option("key")));
    if (join.unmatched > 0)
      file.fail_at(line, "no ", noun, " has the key ", excerpt(codes_.keys()[join.first_unmatched]),
                   " (theirs look like ", excerpt(column->keys[0]), "), and ", join.unmatched, " of the ", size(),
                   " keys in this file are unknown", cure("add it"), cure("remove the line"),
                   cure("name another ", option("key")));
    if (!column->name.empty()) join.joined_by += ", in " + title_of_keys(*column);
    return std::move(join);
  }

 private:
  KeyCodes codes_;

  std::vector<Index> lines_;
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
  Warning doubt{};
};

/// `key_of(pair, side)` and `line_of(pair)` give what the list says.
FoundPairs pairs_by_key(const InputFile& file, Index count, auto&& key_of, auto&& line_of,
                        std::span<const KeyView> columns, std::string_view noun) {
  ListedKeys keys;
  FoundPairs found{.pairs = std::vector<CodePair>(count)};
  std::string_view last_first;
  for (Index pair = 0; pair < count; ++pair) {
    const auto line = [&] { return line_of(pair); };
    // Lists are mostly sorted by their first side, which then needs no look-up.
    const std::string_view first = key_of(pair, 0);
    found.pairs[pair][0] = pair > 0 && first == last_first ? found.pairs[pair - 1][0] : keys.code_of(first, line);
    found.pairs[pair][1] = keys.code_of(key_of(pair, 1), line);
    last_first = first;
  }
  const KeyJoin join = keys.rows_in(columns, file, noun);
  for (CodePair& pair : found.pairs)
    for (std::uint32_t& code : pair) code = std::uint32_t(join.rows[code]);
  found.joined_by = join.joined_by;
  return found;
}

/// One side names models and the other samples. They are looked up apart, since a model may have a sample's name.
FoundPairs enrolled_pairs(const InputFile& file, Index count, auto&& key_of, auto&& line_of,
                          const ListedSamples& samples) {
  const Index first_model = samples.rows - samples.models;
  std::vector<KeyView> tests = samples.keys;
  for (KeyView& column : tests) column.keys.resize(first_model);
  const std::vector<KeyView> models{
      {.name = "", .keys = {samples.keys[0].keys.begin() + first_model, samples.keys[0].keys.end()}}};

  std::array<ListedKeys, 2> keys;
  FoundPairs found{.pairs = std::vector<CodePair>(count)};
  for (Index pair = 0; pair < count; ++pair)
    for (const int side : {0, 1})
      found.pairs[pair][side] = keys[side].code_of(key_of(pair, side), [&] { return line_of(pair); });
  const auto names = [&](int side, std::span<const KeyView> columns) {
    return keys[side].best_join(columns).first.unmatched == 0;
  };
  const bool second_names_models = names(1, models) && !(names(0, models) && names(1, tests));
  for (const int side : {0, 1}) {
    const bool are_models = side == 1 ? second_names_models : !second_names_models || !names(0, tests);
    const KeyJoin join =
        keys[side].rows_in(are_models ? models : tests, file, are_models ? "enrolled model" : "embedding");
    for (CodePair& pair : found.pairs)
      pair[side] = std::uint32_t(join.rows[pair[side]] + (are_models ? first_model : 0));
    found.joined_by += (side == 0 ? "" : ", and ") + join.joined_by + (are_models ? " to models" : " to embeddings");
  }
  return found;
}

}  // namespace pairrank::detail
