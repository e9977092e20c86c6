#pragma once
// pandas heads unnamed columns 0, 1, 2, ..., which looks like a row of data.

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/cell_text.hpp>
#include <pairrank/io/detail/records.hpp>
#include <pairrank/io/detail/table_top.hpp>

namespace pairrank::detail {

/// Data hardly ever starts 0, 1, 2, 3 by chance, but may well start 0, 1, 2.
inline constexpr Index kCountThatProvesAHeader = 4;

/// The columns of a record's numbers, if those count up from `start`. A second 0 at either end is the name that pandas
/// gives to a series that was joined to the frame.
inline std::vector<Index> counting_columns(const TextRecord& record, Index start) {
  std::vector<Index> columns;
  for (Index column = 0; column < record.width(); ++column) {
    const std::string_view text = record.cells[column].text;
    if (!looks_numeric(text)) continue;
    const bool at_an_end = column == 1 || column == record.width() - 1;
    if (text == std::to_string(start + std::ssize(columns))) {
      columns.push_back(column);
    } else if (text != "0" || !at_an_end || record.width() <= kCountThatProvesAHeader) {
      return {};
    }
  }
  return columns;
}

inline bool is_counting_header(const TableTop& top, Index at) {
  constexpr Index kRowsThatProveAStyle = 10;
  const TextRecord& record = top.records[at];
  const auto is_word = [](std::string_view text) { return !looks_numeric(text) && !marks_missing(text); };
  const auto is_fraction = [](std::string_view text) { return looks_numeric(text) && !all_digits(without_sign(text)); };
  const auto over_words = [&](Index column) { return top.all_below(at + 1, column, is_word); };
  // A writer that gives every other number a point would have written 0.0 and 1.0 if this were data.
  const auto over_fractions = [&](Index column) { return top.all_below(at + 1, column, is_fraction); };

  const std::vector<Index> from_one = counting_columns(record, 1);
  if (std::ssize(from_one) >= kCountThatProvesAHeader && std::ranges::all_of(from_one, over_fractions)) return true;
  const std::vector<Index> counted = counting_columns(record, 0);
  const Index count = std::ssize(counted);
  if (count == 0) return false;
  const bool over_an_index = record.cells[0].text.empty();
  if (over_an_index || (count >= 3 && top.has_fraction_below(at + 1))) return true;
  if (count == record.width() && std::ranges::any_of(counted, over_words)) return true;
  const Index rows_below = std::ssize(top.records) - at - 1;
  if (count == 2) return rows_below >= kRowsThatProveAStyle && std::ranges::all_of(counted, over_fractions);
  const bool goes_on_counting = rows_below > 0 && !counting_columns(top.records[at + 1], count).empty();
  return count >= kCountThatProvesAHeader && rows_below > 0 && !goes_on_counting;
}

}  // namespace pairrank::detail
