#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/cell_text.hpp>
#include <pairrank/io/detail/records.hpp>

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

}  // namespace pairrank::detail
