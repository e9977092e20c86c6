#pragma once
// Works out, from the first records of a table, its delimiter and where its title, header and data start.

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/text/cell_text.hpp>
#include <pairrank/io/detail/text/records.hpp>
#include <pairrank/io/table_options.hpp>

namespace pairrank::detail {

/// The top of a file, split at one delimiter.
struct TableTop {
  static constexpr std::size_t kRecords = 100;
  static constexpr Index kMostTitles = 20;

  char delimiter;
  std::vector<TextRecord> records;
  Index width = 1;     ///< The commonest number of cells above 1, if it is common enough; else 1.
  Index agreeing = 0;  ///< Records of that width.

  TableTop(std::string_view text, char split_at) : delimiter(split_at) {
    RecordScanner scanner(text, delimiter);
    std::map<Index, Index> votes;
    Index held = 0;
    for (TextRecord record; records.size() < kRecords && held <= 2 * kWidestRecord && scanner.next(record);) {
      held += record.width();
      drop_comment_mark(record, delimiter);
      if (record.width() > 1 && (delimiter != ',' || !splits_decimals(record))) ++votes[record.width()];
      records.push_back(record);
    }
    for (const auto& [cells, count] : votes) {
      const Index first = std::ranges::find(records, cells, &TextRecord::width) - records.begin();
      const Index below = std::ssize(records) - first;
      const bool common = 2 * count >= below && (count > 1 || first == 0) && first <= kMostTitles;
      if (!common || count < agreeing) continue;
      width = cells;
      agreeing = count;
    }
  }

  /// NumPy starts its header with "# ".
  static void drop_comment_mark(TextRecord& record, char delimiter) {
    std::string_view& first = record.cells[0].text;
    if (first.starts_with("# ")) first = trimmed(first.substr(2));
    if (delimiter == ' ' && first == "#" && record.width() > 1) record.cells.erase(record.cells.begin());
  }

  /// "0,5;0,3" split at commas leaves the cell "5;0".
  static bool splits_decimals(const TextRecord& record) {
    return record.count([](std::string_view text) {
      const auto gap = text.find_first_of("; \t");
      return gap != std::string_view::npos && all_digits(text.substr(0, gap)) &&
             all_digits(without_sign(trimmed(text.substr(gap + 1))));
    }) > 0;
  }

  /// Whether most of the records from `first` on have a number in `column`, missing values aside.
  [[nodiscard]] bool numeric_below(Index first, Index column) const {
    Index lead = 0;
    for (const TextRecord& record : std::span(records).subspan(first))
      if (column < record.width() && !marks_missing(record.cells[column].text))
        lead += looks_numeric(record.cells[column].text) ? 1 : -1;
    return lead > 0;
  }

  /// Whether there are records from `first` on, and `column` passes `test` in all of them.
  [[nodiscard]] bool all_below(Index first, Index column, auto&& test) const {
    const auto passes = [&](const TextRecord& record) {
      return column < record.width() && test(record.cells[column].text);
    };
    return first < std::ssize(records) && std::ranges::all_of(std::span(records).subspan(first), passes);
  }

  [[nodiscard]] bool has_fraction_below(Index first) const {
    return std::ranges::any_of(std::span(records).subspan(first), [](const TextRecord& record) {
      return record.count([](std::string_view text) {
        return looks_numeric(text) && text.find_first_of(".,") != std::string_view::npos;
      }) > 0;
    });
  }
};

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

struct TableLayout {
  char delimiter = ',';
  Index width = 1;
  Index titles = 0;  ///< Records above the header, or above the data if there is none.
  bool header = false;
  bool row_names = false;  ///< As R writes them: a first column that the header leaves out.
};

inline bool has_expected_name(const TextRecord& record, const TableOptions& options) {
  return std::ranges::any_of(options.expected_names, [&](const std::string& name) {
    return record.count([&](std::string_view text) { return same_name(text, name) && !looks_numeric(text); }) > 0;
  });
}

inline bool has_expected_name(const TableTop& top, const TableOptions& options) {
  return std::ranges::any_of(top.records, [&](const TextRecord& record) { return has_expected_name(record, options); });
}

/// A damaged number, such as 0.5x, is not mistaken for a name.
inline bool could_be_name(std::string_view text) {
  const std::string_view rest = without_sign(text);
  return !marks_failure(text) && !looks_numeric(text) && !rest.empty() && !is_digit(rest[0]) && rest[0] != '.';
}

/// One number a line, under a header without a comma, is a column of decimal commas rather than two of integers.
inline bool is_column_of_decimal_commas(const TableTop& lines) {
  const auto is_number = [](const TextRecord& record) { return looks_numeric(record.cells[0].text); };
  const auto first = std::ranges::find_if(lines.records, is_number);
  if (first == lines.records.begin() || first == lines.records.end()) return false;
  return (first - 1)->cells[0].text.find(',') == std::string_view::npos &&
         lines.numeric_below(first - lines.records.begin(), 0);
}

/// R's header has no cell above the row names, which are 1, 2, ... or, whatever they are, in quotes like the header.
inline bool lacks_row_names_cell(const TableTop& top, Index at) {
  if (std::ssize(top.records) <= at + 2) return false;
  const TextRecord& header = top.records[at];
  if (header.width() != top.width - 1 || header.count(looks_numeric) > 0) return false;
  if (top.records[at + 1].cells[0].text == "1" && top.records[at + 2].cells[0].text == "2") return true;
  const bool is_title = header.width() == 1 && top.delimiter != ' ';
  if (is_title || !std::ranges::all_of(header.cells, &RecordCell::quoted)) return false;
  std::set<std::string_view> names;
  for (Index row = at + 1; row < std::ssize(top.records); ++row) {
    const RecordCell& name = top.records[row].cells[0];
    if (!name.quoted || !names.insert(name.text).second) return false;
  }
  return true;
}

inline TableTop split_top(std::string_view text, const TableOptions& options) {
  if (options.delimiter != 0) return {text, options.delimiter};
  TableTop lines(text, kNoDelimiter);
  TableTop best(text, '\t');
  for (const char delimiter : {';', ','}) {
    if (delimiter == ',' && is_column_of_decimal_commas(lines)) return lines;
    if (TableTop top(text, delimiter); top.agreeing > best.agreeing) best = std::move(top);
  }
  TableTop spaced(text, ' ');
  const bool lone_name = has_expected_name(lines, options);
  if ((!lone_name || lacks_row_names_cell(spaced, 0)) && spaced.agreeing > 2 * best.agreeing) return spaced;
  // In a single column, a comma still makes a row ragged.
  return best.width > 1 ? best : TableTop(text, ',');
}

/// As pandas and R head a lone column beside their row numbers: ",speaker".
inline bool heads_one_indexed_column(const TableTop& top, Index at) {
  const std::vector<RecordCell>& cells = top.records[at].cells;
  if (cells.size() != 2 || !cells[0].text.empty() || !could_be_name(cells[1].text)) return false;
  return top.all_below(at + 1, 0, all_digits) &&
         top.all_below(at + 1, 1, [&](std::string_view text) { return text != cells[1].text; });
}

inline bool looks_like_header(const TableTop& top, Index at) {
  const TextRecord& record = top.records[at];
  if (is_counting_header(top, at)) return true;
  if (record.count(vector_cell_length) > 0) return false;
  const Index numbers = record.count(looks_numeric);
  Index names_over_numbers = 0;
  for (Index column = 0; column < record.width(); ++column)
    names_over_numbers += could_be_name(record.cells[column].text) &&
                          (top.numeric_below(at + 1, column) || top.all_below(at + 1, column, vector_cell_length));
  if (heads_one_indexed_column(top, at)) return true;
  if (numbers > 0) return names_over_numbers > numbers;
  return names_over_numbers > 0 || (top.width > 1 && record.count(could_be_name) > 1);
}

inline bool looks_like_title(const TableTop& top, Index at) {
  const TextRecord& record = top.records[at];
  const TextRecord& next = top.records[at + 1];
  if (record.count(looks_numeric) == record.filled()) return false;
  if (top.width == 1) {
    const bool prose = record.width() > 1 || record.cells[0].text.find(' ') != std::string_view::npos;
    return (prose || next.line > record.line + 1) && top.numeric_below(at + 1, 0);
  }
  if (record.width() == top.width && 2 * record.filled() > top.width) return false;
  // A short row right above the data is a ragged row or a header that lacks a name, unless it is plainly prose.
  if (next.width() != top.width || next.filled() == 1 || looks_like_header(top, at + 1)) return true;
  if (record.width() == top.width) return false;
  if (record.count(looks_numeric) * 2 >= record.width()) return false;
  return record.width() == 1 || next.line > record.line + 1 ||
         (top.delimiter == ' ' && record.width() != top.width - 1);
}

inline TableLayout find_table_layout(std::string_view text, const TableOptions& options) {
  const TableTop top = split_top(text, options);
  TableHeader header = options.header;
  if (header == TableHeader::if_expected)
    header = has_expected_name(top, options) ? TableHeader::detect : TableHeader::absent;
  TableLayout layout{.delimiter = top.delimiter, .width = top.width};
  const Index last = std::min(std::ssize(top.records) - 1, TableTop::kMostTitles);
  if (last < 0) return layout;
  if (header != TableHeader::absent) {
    for (Index at = 0; at <= last; ++at) {
      const TextRecord& record = top.records[at];
      if (record.count(looks_numeric) == record.filled()) break;
      if (record.width() != top.width) continue;
      if (has_expected_name(record, options)) return {top.delimiter, top.width, at, true};
      if (2 * record.count(looks_numeric) >= top.width) break;
    }
  }
  while (layout.titles < last && !lacks_row_names_cell(top, layout.titles) && looks_like_title(top, layout.titles))
    ++layout.titles;
  layout.row_names = header != TableHeader::absent && lacks_row_names_cell(top, layout.titles);
  layout.header = header == TableHeader::detect ? layout.row_names || looks_like_header(top, layout.titles)
                                                : header == TableHeader::present;
  return layout;
}

}  // namespace pairrank::detail
