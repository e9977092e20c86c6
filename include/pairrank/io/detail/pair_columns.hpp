#pragma once
// The header and the columns of a list of pairs.

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/labels.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/cell_text.hpp>
#include <pairrank/io/detail/column_names.hpp>
#include <pairrank/io/detail/input_file.hpp>
#include <pairrank/io/detail/key_columns.hpp>
#include <pairrank/io/detail/key_rows.hpp>
#include <pairrank/io/detail/table_layout.hpp>
#include <pairrank/io/detail/trial_labels.hpp>
#include <pairrank/io/detail/trial_table.hpp>
#include <pairrank/io/table.hpp>

namespace pairrank::detail {

/// Whether two names are those of a pair's sides, as file_x and file_y, img1 and img2, or enrol and test.
inline bool name_two_sides(std::string_view first, std::string_view second) {
  if (names_enrolled_side(first) && names_tested_side(second)) return true;
  for (const auto& [one, other] : {std::pair<std::string_view, std::string_view>("1", "2"),
                                   {"a", "b"},
                                   {"x", "y"},
                                   {"i", "j"},
                                   {"left", "right"}}) {
    if (first.size() < one.size() || second.size() < other.size() || looks_numeric(first)) continue;
    const auto [first_stem, second_stem] = std::pair(first.size() - one.size(), second.size() - other.size());
    const bool at_the_end = same_name(first.substr(first_stem), one) && same_name(second.substr(second_stem), other) &&
                            first.substr(0, first_stem) == second.substr(0, second_stem);
    const bool in_front =
        first.starts_with(one) && second.starts_with(other) && first.substr(one.size()) == second.substr(other.size());
    if (at_the_end || in_front) return true;
  }
  return false;
}

/// Headers that could pass for trials: "img1,img2", "img1,img2,same", whose last word is itself a label, and pandas'
/// "0,1,2".
inline bool has_disguised_header(const TableTop& top, std::span<const KeyView> keys) {
  if (top.width < 2 || top.width > 3 || top.records[0].width() != top.width) return false;
  const auto cell = [&](Index column) { return top.records[0].cells[column].text; };
  const auto names_sides = [&](Index first) {
    return name_two_sides(cell(first), cell(first + 1)) && !is_among_keys(cell(first), keys) &&
           !is_among_keys(cell(first + 1), keys);
  };
  if (top.width == 2) return names_sides(0);
  if (cell(0) == "0" && cell(1) == "1" && cell(2) == "2") return top.all_below(1, 2, is_trial_label);
  const Index label = is_label_word(cell(0)) ? 0 : 2;
  const auto is_new_label = [&](std::string_view word) { return word != cell(label); };
  return is_label_word(cell(label)) && top.all_below(1, label, is_new_label) && names_sides(label == 0 ? 1 : 0);
}

struct PairColumns {
  std::optional<Index> label{};
  Index first = 0;
  Index second = 0;
  std::optional<Index> fold{};
};

inline bool holds_trial_labels(const Table& table, Index column) {
  for (Index row = 0; row < table.rows(); ++row)
    if (!is_trial_label(table.cell(row, column))) return false;
  return true;
}

inline Index distinct_among_first_cells(const Table& table, Index column) {
  KeyRows seen;
  Index distinct = 0;
  for (Index row = 0; row < std::min(table.rows(), kCellsSampled); ++row)
    distinct += Index(seen.first_of(table.cell(row, column), row) == row);
  return distinct;
}

/// Of three columns with no name for the label, the first or the last.
inline Index find_unnamed_label(const InputFile& file, const Table& table, Index first, Index last) {
  const bool first_fits = holds_trial_labels(table, first);
  if (first_fits && holds_trial_labels(table, last))
    file.fail("either its first or its last column could be the label",
              cure("add a header such as row_a, row_b, same"));
  if (first_fits) return first;
  if (mostly_holds(table, last, is_trial_label)) return last;
  // Neither will be read, so the message should be about the one that was meant.
  return distinct_among_first_cells(table, last) < distinct_among_first_cells(table, first) ? last : first;
}

/// Whether a column answers a question such as is_different, so that 1 or true marks an impostor.
inline bool marks_impostors(const Table& table, Index column) {
  std::string name = table.names()[column];
  std::ranges::transform(name, name.begin(), folded);
  std::erase(name, '_');
  if (name.starts_with("is")) name.erase(0, 2);
  const bool is_negative = is_one_of(name, {"diff", "different", "dissimilar", "notsame", "impostor", "imposter",
                                            "nontarget", "mismatch", "nonmatch", "nonmated", "negative"});
  const std::string_view first = table.cell(0, column);
  return is_negative && (looks_numeric(first) || is_one_of(first, {"true", "false", "yes", "no"}));
}

/// The first two of `columns` that are named as the two sides of a pair.
inline std::optional<std::pair<Index, Index>> find_two_sides(const Table& table, const std::vector<Index>& columns) {
  for (const Index one : columns)
    for (const Index other : columns)
      if (name_two_sides(table.names()[one], table.names()[other])) return std::pair(one, other);
  return std::nullopt;
}

inline PairColumns find_pair_columns(const InputFile& file, const Table& table, bool needs_label) {
  const std::optional<Index> fold = table.find_column("fold");
  std::optional<Index> label = find_label_column(table);
  if (!label) label = find_any_column(table, {"decision", "match", "is_match", "mated"});
  std::vector<Index> rest = data_columns(table);
  std::erase_if(rest, [&](Index column) { return column == fold || column == label || table.names()[column].empty(); });
  const auto first = table.find_column("row_a"), second = table.find_column("row_b");
  const auto named_sides = [&]() -> std::optional<PairColumns> {
    if (first && second) return PairColumns{label, *first, *second, fold};
    if (const auto sides = find_two_sides(table, rest)) return PairColumns{label, sides->first, sides->second, fold};
    return std::nullopt;
  };
  if (!label && rest.size() == 3) {
    const bool may_have_none = !needs_label && named_sides();
    const Index likeliest = find_unnamed_label(file, table, rest[0], rest[2]);
    if (!may_have_none || holds_trial_labels(table, likeliest)) label = likeliest;
    std::erase(rest, label);
  }
  if (label || !needs_label) {
    if (rest.size() == 2 && !(first && second)) return {label, rest[0], rest[1], fold};
    if (const auto sides = named_sides()) return *sides;
  }
  if (rest.size() == 2)
    file.fail("it has 2 columns and so no labels", cure("add them"),
              cure("only write the pairs' scores with ", option("scores_out")));
  file.fail("it has ", table.columns(), " columns", cure("pass two keys or rows and a label"),
            cure("name the columns row_a, row_b, same and optionally fold"));
}

/// Folds are names or whole numbers. Among numbers, any other cell would silently become a fold of its own.
inline std::vector<int> fold_codes(const Table& table, Index column) {
  if (!table.is_numeric(column)) return encode_labels(table.labels(column)).codes;
  std::vector<int> folds(table.rows());
  for (Index row = 0; row < table.rows(); ++row) {
    const double fold = table.number(row, column);
    if (std::abs(fold) > 1e9 || fold != std::floor(fold))
      table.reject_cell(row, column, "is not a fold", cure("number the folds 0, 1, 2 and so on"));
    folds[row] = int(fold);
  }
  return encode_labels(folds).codes;
}

}  // namespace pairrank::detail
