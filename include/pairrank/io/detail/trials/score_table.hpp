#pragma once
// What the readers of score lists and of trials share.

#include <cmath>
#include <optional>
#include <string>
#include <string_view>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/files/input_file.hpp>
#include <pairrank/io/detail/text/cell_text.hpp>
#include <pairrank/io/detail/text/table_layout.hpp>
#include <pairrank/io/input_record.hpp>
#include <pairrank/io/score_options.hpp>
#include <pairrank/io/table.hpp>

namespace pairrank::detail {

inline Diagnostic failed_score_cures() {
  return {.cures = {phrase("remove it"), phrase("ask for failed comparisons to be skipped")}};
}

/// NaN only if the comparison failed and may be skipped.
inline double score_in(const Table& table, Index row, Index column, FailedScores failed) {
  const double score = table.cell(row, column) == "None" ? NAN : table.number(row, column, MissingValues::as_nan);
  if (std::isnan(score) && failed == FailedScores::refuse)
    table.reject_cell(row, column, "is a failed comparison (NaN)", failed_score_cures());
  return score;
}

/// The column that the caller chose, or else the one that the header calls a score.
inline std::optional<Index> find_named_score(const Table& table, const std::string& chosen) {
  if (!chosen.empty()) return table.column(chosen);
  return table.find_any_column({"score", "scores", "distance", "similarity", "llr", "sasv-score", "cm-score"});
}

inline bool is_bare_integer(std::string_view text) { return all_digits(without_sign(text)); }

inline bool starts_with_column_numbers(const TableTop& top) {
  if (top.records.size() < 2 || top.records[0].width() != top.width) return false;
  for (Index column = 0; column < top.width; ++column)
    if (top.records[0].cells[column].text != std::to_string(column)) return false;
  return true;
}

[[noreturn]] inline void refuse_bare_zero(const InputFile& file, Index line) {
  file.fail_at(line, "this may be data, or the header that pandas writes, which counts from a bare 0",
               cure("set ", option("header"), " to absent or present"));
}

/// pandas heads unnamed columns 0, 1, ..., which over one or two columns could as well be data. It writes a real zero
/// as 0.0, so the line is a header if it has the only bare integer of some column. Above integers nothing tells, unless
/// the line has spaces, which pandas would not write; if it `holds_scores`, it is then refused.
inline TableHeader judge_numbered_header(const InputFile& file, std::string_view text, const TableTop& top,
                                         bool holds_scores) {
  if (!starts_with_column_numbers(top)) return TableHeader::detect;
  const auto has_no_bare_integer = [](std::string_view cell) { return !is_bare_integer(cell); };
  for (Index column = 0; column < top.width; ++column)
    if (top.all_below(1, column, has_no_bare_integer) && !top.all_below(1, column, marks_missing))
      return TableHeader::present;
  if (top.width > 2) return TableHeader::detect;
  const bool has_spaces = text.starts_with(' ') || text.starts_with("0 ");
  if (holds_scores && !has_spaces && !top.has_fraction_below(1)) refuse_bare_zero(file, top.records[0].line);
  return TableHeader::absent;
}

}  // namespace pairrank::detail
