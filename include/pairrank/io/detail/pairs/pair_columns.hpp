#pragma once
// The header and the columns of a list of pairs.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/labels.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/files/input_file.hpp>
#include <pairrank/io/detail/keys/key_columns.hpp>
#include <pairrank/io/detail/text/cell_text.hpp>
#include <pairrank/io/detail/text/column_names.hpp>
#include <pairrank/io/detail/text/records.hpp>
#include <pairrank/io/detail/text/table_layout.hpp>
#include <pairrank/io/detail/trials/trial_table.hpp>
#include <pairrank/io/table.hpp>

namespace pairrank::detail {

/// LFW's pairs.txt has its numbers of folds and of pairs, or the latter alone; then `name i j` or `name1 i name2 j`.
inline bool is_lfw_line(const TextRecord& line) {
  const auto is_number = [&](Index cell) { return all_digits(line.cells[cell].text); };
  return (line.width() == 3 || line.width() == 4) && !is_number(0) && is_number(1) && is_number(line.width() - 1);
}

inline bool are_lfw_counts(const TextRecord& line) {
  return line.width() <= 2 && line.count(all_digits) == line.width();
}

/// Without the line of counts, as in RFW, the layout shows in having lines of both lengths.
inline bool is_lfw_pair_file(std::string_view text) {
  RecordScanner scanner(text, ' ');
  TextRecord first, line;
  if (!scanner.next(first)) return false;
  if (are_lfw_counts(first)) return scanner.next(line) && line.width() >= 3 && !all_digits(line.cells[0].text);
  while (is_lfw_line(first) && scanner.next(line) && is_lfw_line(line))
    if (line.width() != first.width()) return true;
  return false;
}

/// Rewrites LFW's list as Kaldi's, with each pair on its own line still. Image 7 of Ann_Lee is Ann_Lee_0007.
inline std::string lfw_as_trials(const InputFile& file, std::string_view text, std::vector<int>& folds) {
  RecordScanner scanner(text, ' ');
  TextRecord record;
  scanner.next(record);
  const bool has_counts = are_lfw_counts(record);
  const double fold_count = record.width() == 2 ? parse_number(record.cells[0].text).value_or(0) : 1;
  const double fold_size = 2 * parse_number(record.cells.back().text).value_or(0);
  if (!has_counts) scanner = RecordScanner(text, ' ');
  const auto key_of = [&](Index name, Index image) {
    const std::string number(record.cells[image].text);
    return '"' + std::string(record.cells[name].text) + "_" +
           std::string(4 - std::min<std::size_t>(number.size(), 4), '0') + number + "\" ";
  };
  std::string trials;
  Index pairs = 0;
  for (Index line = 1; scanner.next(record); ++pairs) {
    if (record.width() != 3 && record.width() != 4)
      file.fail_at(record.line, "this is neither 'name i j' nor 'name1 i name2 j'", cure("correct it"));
    trials.append(record.line - line, '\n');
    line = record.line;
    trials += key_of(0, 1) + (record.width() == 3 ? key_of(0, 2) + "target" : key_of(2, 3) + "nontarget");
  }
  if (has_counts && double(pairs) != fold_count * fold_size)
    file.fail("its first line promises ", fold_count * fold_size, " pairs but it has ", pairs, cure("copy it again"));
  for (Index k = 0; fold_count > 1 && k < pairs; ++k) folds.push_back(int(k / Index(fold_size)));
  return trials;
}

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

/// The name of a side, which marks the header of a wider list even if that has a word such as "same".
inline std::vector<std::string> side_names(const TableTop& top, std::span<const KeyView> keys) {
  constexpr Index kWidestSearched = 32;
  for (const TextRecord& record : top.records) {
    if (record.width() != top.width || top.width <= 3 || top.width > kWidestSearched) continue;
    if (record.count(looks_numeric) > 0) break;
    for (const RecordCell& one : record.cells)
      for (const RecordCell& other : record.cells)
        if (name_two_sides(one.text, other.text) && !is_among_keys(one.text, keys)) return {std::string(one.text)};
  }
  return {};
}

struct PairColumns {
  std::optional<Index> label{};
  Index first = 0;
  Index second = 0;
  std::optional<Index> fold{};
};

/// Of three columns with no name for the label, the first or the last.
inline Index find_unnamed_label(const InputFile& file, const Table& table, Index first, Index last) {
  const bool first_fits = always_holds(table, first, is_trial_label);
  if (first_fits && always_holds(table, last, is_trial_label))
    file.fail("either its first or its last column could be the label",
              cure("add a header such as row_a, row_b, same"));
  if (first_fits) return first;
  if (mostly_holds(table, last, is_trial_label)) return last;
  // Neither will be read, so the message should be about the one that was meant.
  return distinct_among_first_cells(table, last) < distinct_among_first_cells(table, first) ? last : first;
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
  if (!label) label = table.find_any_column({"decision", "match", "is_match", "mated"});
  std::vector<Index> rest = table.data_columns();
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
    if (!may_have_none || always_holds(table, likeliest, is_trial_label)) label = likeliest;
    std::erase(rest, label);
  }
  if (label || !needs_label) {
    if (const auto sides = named_sides()) return *sides;
    if (rest.size() == 2) return {label, rest[0], rest[1], fold};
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
