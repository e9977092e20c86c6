#pragma once
// The columns that could name a file's rows. Which of them does is settled only when another file is joined to it.

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/keys/key_rows.hpp>
#include <pairrank/io/detail/keys/key_spelling.hpp>
#include <pairrank/io/detail/text/cell_text.hpp>
#include <pairrank/io/detail/text/column_names.hpp>
#include <pairrank/io/table.hpp>

namespace pairrank::detail {

/// From the surest to the least sure.
enum class KeyKind {
  stated,      ///< The column that the user named.
  words,       ///< File names, or an archive's keys.
  numbers,     ///< Such as image_id.
  identities,  ///< Which name the rows only where each person has one.
  positions,   ///< A table's own index.
};

/// `name` is empty for the keys of an archive.
struct KeyView {
  std::string name;
  KeyKind kind = KeyKind::words;
  std::vector<std::string_view> keys;

  [[nodiscard]] bool all_differ() const { return !repeated_key(keys); }

  /// Whether the keys are 0, 1, 2, ... or 1, 2, 3, ..., and so say no more than the order of the rows does.
  [[nodiscard]] bool counts_rows() const {
    const Index first = keys[0] == "1" ? 1 : 0;
    for (Index row = 0; row < std::ssize(keys); ++row)
      if (keys[row] != std::to_string(first + row)) return false;
    return true;
  }
};

struct KeyColumn {
  std::string name;
  KeyKind kind = KeyKind::words;
  std::vector<std::string> keys;
};

/// What is known of the keys of `Embeddings` beyond their field `keys`.
struct RowKeys {
  std::string name;  ///< Of the column that gave that field.
  KeyKind kind = KeyKind::words;
  std::vector<KeyColumn> others;
  Index models = 0;  ///< The last so many rows are enrolled models, whose names end each column.
  std::vector<std::pair<Index, Index>> enrolled{};  ///< The rows of each sample and of a model made from it, sorted.

  [[nodiscard]] std::vector<KeyView> views(std::span<const std::string> keys, Index rows) const {
    std::vector<KeyView> all;
    using enum KeyKind;
    for (const KeyKind next : {stated, words, numbers, identities, positions}) {
      if (!keys.empty() && kind == next) all.push_back({name, kind, {keys.begin(), keys.end()}});
      for (const KeyColumn& other : others)
        if (other.kind == next && std::ssize(other.keys) == rows)
          all.push_back({other.name, next, {other.keys.begin(), other.keys.end()}});
    }
    if (!all.empty() && all[0].kind == KeyKind::stated) all.resize(1);
    return all;
  }
};

/// Whether `text` is one of the keys, whatever its folder and extension.
inline bool is_among_keys(std::string_view text, std::span<const KeyView> columns) {
  const std::string_view stem = without_extension(without_folder(text));
  const auto fits = [&](std::string_view key) {
    return key == text ||
           (!is_label_name(text) && !is_key_name(text) && without_extension(without_folder(key)) == stem);
  };
  return std::ranges::any_of(columns, [&](const KeyView& column) { return std::ranges::any_of(column.keys, fits); });
}

inline KeyView view_of_column(const Table& table, Index column, KeyKind kind) {
  return {column_title(table, column), kind, table.cells(column)};
}

/// How many different values, missing ones aside, the first cells of a column have.
inline Index distinct_among_first_cells(const Table& table, Index column) {
  KeyCodes seen;
  for (Index row = 0; row < std::min(table.rows(), kCellsSampled); ++row)
    if (!table.is_missing(row, column)) seen.code_of(table.cell(row, column));
  return seen.size();
}

/// A few repeats do not rule a column out, so that a key given twice is reported and not passed over.
inline bool mostly_differs(const Table& table, Index column) {
  return 2 * distinct_among_first_cells(table, column) > std::min(table.rows(), kCellsSampled);
}

/// The columns that could be keys, among those that are not `excluded` (which is sorted). `identity` may be -1.
inline std::vector<KeyView> find_key_columns(const Table& table, std::span<const Index> excluded, Index identity) {
  const auto is_fraction = [](std::string_view text) { return !all_digits(without_sign(plain_number(text))); };
  std::vector<KeyView> found;
  for (Index column = 0; column < table.columns(); ++column) {
    if (std::ranges::binary_search(excluded, column)) continue;
    const std::string& name = table.names()[column];
    if (!is_key_name(name) && !mostly_differs(table, column)) continue;
    const bool numeric = mostly_holds(table, column, looks_numeric);
    if (numeric && mostly_holds(table, column, is_fraction)) continue;
    KeyKind kind = KeyKind::words;
    if (numeric) kind = is_index_name(name) ? KeyKind::positions : KeyKind::numbers;
    found.push_back(view_of_column(table, column, column == identity ? KeyKind::identities : kind));
  }
  return found;
}

/// The column that the user named as the key, if this table has it.
inline std::vector<KeyView> stated_key_column(const Table& table, const std::string& name) {
  const auto column = name.empty() ? std::nullopt : table.find_column(name);
  if (!column) return {};
  for (Index row = 0; row < table.rows(); ++row)
    if (table.cell(row, *column).empty()) table.reject_cell(row, *column, "is a missing key", cure("fill it in"));
  return {view_of_column(table, *column, KeyKind::stated)};
}

/// Stores a column, taken at `rows` if there are any. The stated one, or else the first of words that all differ,
/// becomes `keys`.
inline void adopt_key_column(const KeyView& column, std::span<const Index> rows, std::vector<std::string>& keys,
                             RowKeys& row_keys) {
  KeyView taken{column.name, column.kind, {}};
  for (const Index row : rows) taken.keys.push_back(column.keys[row]);
  const KeyView& view = rows.empty() ? column : taken;
  KeyColumn copy{view.name, view.kind, {view.keys.begin(), view.keys.end()}};
  const bool holds_words =
      view.kind == KeyKind::words || (view.kind == KeyKind::identities && !looks_numeric(view.keys[0]));
  const bool leads = view.kind == KeyKind::stated ||
                     (holds_words && std::ranges::none_of(view.keys, &std::string_view::empty) && view.all_differ());
  if (keys.empty() && leads) {
    keys = std::move(copy.keys);
    row_keys.name = copy.name;
    row_keys.kind = copy.kind;
  } else {
    row_keys.others.push_back(std::move(copy));
  }
}

}  // namespace pairrank::detail
