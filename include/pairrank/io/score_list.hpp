#pragma once

#include <cmath>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/cell_text.hpp>
#include <pairrank/io/detail/input_file.hpp>
#include <pairrank/io/npy.hpp>
#include <pairrank/io/table.hpp>

namespace pairrank {

/// What to do with a comparison that failed, whose score is NaN or missing.
enum class FailedScores { refuse, skip };

struct ScoreFileOptions {
  FailedScores failed = FailedScores::refuse;
  char decimal = 0;  ///< As in `TableOptions`.
};

struct ScoreList {
  std::vector<double> scores{};
  Index failed = 0;  ///< Comparisons left out.
};

namespace detail {

inline constexpr std::string_view kFailedScoreCure = "remove it, or ask for failed comparisons to be skipped";

/// NaN only if the comparison failed and may be skipped.
inline double score_in(const Table& table, Index row, Index column, const ScoreFileOptions& options) {
  const double score = table.number(row, column, MissingValues::as_nan);
  if (std::isnan(score) && options.failed == FailedScores::refuse)
    table.reject_cell(row, column, "is a failed comparison (NaN); ", kFailedScoreCure);
  return score;
}

inline void add_score(ScoreList& list, double score) {
  if (std::isnan(score)) {
    ++list.failed;
  } else {
    list.scores.push_back(score);
  }
}

inline ScoreList read_npy_scores(const InputFile& file, const ScoreFileOptions& options) {
  const RowMatrix<double> values = read_npy<double>(file.path);
  if (values.rows() > 1 && values.cols() > 1) file.fail("it has ", values.cols(), " columns; pass a vector of scores");
  ScoreList list;
  for (Index row = 0; row < values.size(); ++row) {
    if (std::isnan(values.data()[row]) && options.failed == FailedScores::refuse)
      file.fail("the score ", at_row(row), " is a failed comparison (NaN); ", kFailedScoreCure);
    add_score(list, values.data()[row]);
  }
  return list;
}

/// A list has one number a line, so "0,5" is a half, unless what precedes the commas numbers the lines.
inline Table read_score_table(const InputFile& file, const ScoreFileOptions& options) {
  TableOptions layout{.decimal = options.decimal, .expected_names = {"score", "scores", "distance", "similarity"}};
  std::string text = file.text();
  const TableTop lines(text, kNoDelimiter);
  const bool numbers = !lines.records.empty() && lines.records[0].count(looks_numeric) > 0 && lines.numeric_below(0, 0);
  if (numbers && options.decimal != '.') {
    Index numbered = 0;
    const double first = std::floor(parse_comma_number(lines.records[0].cells[0].text).value_or(-1));
    for (const TextRecord& line : lines.records)
      numbered += line.cells[0].text.starts_with(concatenate(first + double(numbered), ','));
    if (options.decimal == 0 && numbered > 2 && numbered == std::ssize(lines.records))
      file.fail_at(lines.records[0].line, excerpt(lines.records[0].cells[0].text),
                   " may be one score or a row number and a score; state the decimal mark");
    layout.delimiter = kNoDelimiter;
  }
  return {file, std::move(text), layout};
}

inline Index find_score_column(const InputFile& file, const Table& table) {
  for (const std::string_view name : {"score", "scores", "distance", "similarity"})
    if (const auto column = table.find_column(name)) return *column;
  const Index last = table.columns() - 1;
  bool doubtful = last > 0 && table.rows() == 1 && !table.has_header() && table.is_numeric(0);
  for (Index column = 0; column < last && !doubtful; ++column)
    for (Index row = 0; row < table.rows() && !doubtful; ++row) {
      const std::string_view text = table.cell(row, column);
      doubtful = !all_digits(without_sign(text)) && looks_numeric(text);
    }
  if (doubtful)
    file.fail("several of its ", table.columns(), " columns could hold the scores; write one score a line, or ",
              "name their column 'score'");
  return last;
}

}  // namespace detail

/// Reads scores from a .npy vector, or from text with one score a line. Of several columns it takes the one named
/// score, distance or similarity, or else the last, as PyEER does. Infinite scores are kept.
[[nodiscard]] inline ScoreList read_score_list(const std::filesystem::path& path,
                                               const ScoreFileOptions& options = {}) {
  const detail::InputFile file{"read_score_list", path};
  if (file.starts_with(detail::kNpyMagic)) return detail::read_npy_scores(file, options);
  const Table table = detail::read_score_table(file, options);
  const Index column = detail::find_score_column(file, table);
  ScoreList list;
  list.scores.reserve(table.rows());
  for (Index row = 0; row < table.rows(); ++row) detail::add_score(list, detail::score_in(table, row, column, options));
  return list;
}

}  // namespace pairrank
