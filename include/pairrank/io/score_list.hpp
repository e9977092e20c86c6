#pragma once

#include <cmath>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/files/input_file.hpp>
#include <pairrank/io/detail/text/cell_text.hpp>
#include <pairrank/io/detail/text/column_names.hpp>
#include <pairrank/io/detail/trials/trial_table.hpp>
#include <pairrank/io/input_record.hpp>
#include <pairrank/io/npy.hpp>
#include <pairrank/io/score_options.hpp>
#include <pairrank/io/table.hpp>

namespace pairrank {

struct ScoreList {
  std::vector<double> scores{};
  Index failed = 0;                   ///< Comparisons left out.
  std::vector<InputRecord> inputs{};  ///< How the file was read.
};

namespace detail {

inline ScoreList read_npy_scores(const InputFile& file, const ScoreFileOptions& options) {
  const RowMatrix<double> values = read_npy<double>(file.path);
  if (values.rows() > 1 && values.cols() > 1)
    file.fail("it has ", values.cols(), " columns", cure("pass a vector of scores"));
  for (Index row = 0; row < values.size(); ++row)
    if (std::isnan(values.data()[row]) && options.failed == FailedScores::refuse)
      file.fail("the score ", at_row(row), " is a failed comparison (NaN)", failed_score_cures());
  return {.scores = {values.data(), values.data() + values.size()},
          .inputs = {{.role = "scores", .path = file.path.string(), .format = ".npy array", .rows = values.size()}}};
}

/// A list has one number a line, so "0,5" is a half, unless what precedes the commas numbers the lines.
inline bool has_one_number_a_line(const InputFile& file, std::string_view text, char decimal) {
  const TableTop lines(text, kNoDelimiter);
  const bool numbers = !lines.records.empty() && lines.records[0].count(looks_numeric) > 0 && lines.numeric_below(0, 0);
  if (!numbers || decimal == '.') return false;
  Index numbered = 0;
  const double first = std::floor(parse_comma_number(lines.records[0].cells[0].text).value_or(-1));
  for (const TextRecord& line : lines.records)
    if (line.cells[0].text.starts_with(concatenate(first + double(numbered), ','))) ++numbered;
  if (decimal == 0 && numbered > 2 && numbered == std::ssize(lines.records))
    file.fail_at(lines.records[0].line, excerpt(lines.records[0].cells[0].text),
                 " may be one score or a row number and a score", cure("state the decimal mark"));
  return true;
}

inline Table read_score_table(const InputFile& file, std::string text, const ScoreFileOptions& options) {
  TableOptions layout{.decimal = options.decimal,
                      .header = options.header,
                      .expected_names = {"score", "scores", "distance", "similarity"}};
  if (has_one_number_a_line(file, text, options.decimal)) layout.delimiter = kNoDelimiter;
  if (layout.header == TableHeader::detect)
    layout.header = judge_numbered_header(file, text, split_top(text, layout), true);
  return {file, std::move(text), layout};
}

/// The last column, if the others can only be keys: words, row numbers, or integers beside scores that are not.
inline Index last_as_score_column(const InputFile& file, const Table& table) {
  const std::vector<Index> columns = table.data_columns();
  const bool integer_scores = columns.size() > 1 && always_holds(table, columns.back(), is_bare_integer);
  const auto is_no_score = [](std::string_view text) { return is_bare_integer(text) || !looks_numeric(text); };
  const auto is_key = [&](Index column) {
    if (table.is_row_index(column)) return true;
    return always_holds(table, column, is_no_score) &&
           !(integer_scores && always_holds(table, column, is_bare_integer));
  };
  if (!std::all_of(columns.begin(), columns.end() - 1, is_key))
    file.fail("several of its ", table.columns(), " columns could hold the scores", cure("write one score a line"),
              cure("choose their column with ", option("score_column")));
  return columns.back();
}

/// Whether a list starts with its only bare integer, a 0, though something kept that from being read as the header.
inline bool starts_with_lone_zero(const Table& table) {
  if (table.has_header() || table.columns() > 1 || table.rows() < 2 || table.cell(0, 0) != "0") return false;
  for (Index row = 1; row < table.rows(); ++row)
    if (is_bare_integer(table.cell(row, 0))) return false;
  return true;
}

/// A failed comparison that may be skipped keeps its place, as NaN.
inline ScoreList parse_score_list(const InputFile& file, std::string text, const ScoreFileOptions& options) {
  const Table table = read_score_table(file, std::move(text), options);
  const auto named = find_named_score(table, options.score_column);
  const Index column = named ? *named : last_as_score_column(file, table);
  if (!named && options.header == TableHeader::detect && starts_with_lone_zero(table))
    refuse_bare_zero(file, table.line(0));
  ScoreList list{.inputs = {table.input_record("scores", {{table.names()[column], "score"}})}};
  list.scores.reserve(table.rows());
  for (Index row = 0; row < table.rows(); ++row) list.scores.push_back(score_in(table, row, column, options.failed));
  return list;
}

}  // namespace detail

/// Reads scores from a .npy vector, or from text with one score a line. Of several columns it takes the one named
/// score, distance, similarity or LLR, or else the last, as PyEER does. Infinite scores are kept.
[[nodiscard]] inline ScoreList read_score_list(const std::filesystem::path& path,
                                               const ScoreFileOptions& options = {}) {
  const detail::InputFile file{"read_score_list", path};
  ScoreList list = file.starts_with(detail::kNpyMagic) ? detail::read_npy_scores(file, options)
                                                       : detail::parse_score_list(file, file.text(), options);
  list.failed = Index(std::erase_if(list.scores, [](double score) { return std::isnan(score); }));
  return list;
}

}  // namespace pairrank
