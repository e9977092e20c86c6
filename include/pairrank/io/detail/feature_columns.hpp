#pragma once
// Which columns of a table are an embedding, and which only describe the row.

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/cell_text.hpp>
#include <pairrank/io/detail/input_file.hpp>
#include <pairrank/io/table.hpp>

namespace pairrank::detail {

inline bool is_label_name(std::string_view name) {
  const bool ends_in_id = name.size() > 3 && same_name(name.substr(name.size() - 3), "_id");
  const std::initializer_list<std::string_view> names{
      "identity", "identities", "id",    "ids",    "label", "labels", "class", "target", "name", "names", "person",
      "subject",  "speaker",    "group", "gender", "sex",   "index",  "idx",   "row",    "fold", "split"};
  return ends_in_id || is_one_of(name, names);
}

/// numpy.savetxt writes the label 3 as 3.000000000000000000e+00.
inline bool holds_varied_whole_values(const Table& table, Index column) {
  const auto value = [&](Index row) {
    return parse_number(table.cell(row, column)).value_or(parse_comma_number(table.cell(row, column)).value_or(0.5));
  };
  bool varied = false;
  for (Index row = 0; row < table.rows(); ++row) {
    if (value(row) != std::floor(value(row))) return false;
    varied = varied || value(row) != value(0);
  }
  return varied;
}

/// Why a column is no feature, or nothing if it may be one.
inline std::string_view reason_to_leave_out(const Table& table, Index column) {
  constexpr Index kRowsThatProveAnIndex = 10;
  const std::string& name = table.names()[column];
  // Words among numbers, or nothing but missing values, are a damaged feature, which reading it will report.
  bool text = false;
  for (Index row = 0; row < table.rows() && !text; ++row)
    text = !marks_missing(table.cell(row, column)) && !looks_numeric(table.cell(row, column));
  for (Index row = 0; row < table.rows() && text; ++row) text = !looks_numeric(table.cell(row, column));
  if (text) return "it holds text";
  if (table.is_row_index(column) && (table.rows() >= kRowsThatProveAnIndex || name.empty() || name == "Unnamed: 0"))
    return "it numbers the rows";
  return is_label_name(name) ? "its name is that of a label" : "";
}

/// Whole numbers at either end of an embedding of fractions are probably a label. That is an error when the evidence
/// is strong, and a note when the table is small.
inline void question_whole_numbers(const InputFile& file, const Table& table, std::span<const Index> features,
                                   std::span<const Index> kept, std::vector<std::string>& notes) {
  std::vector<Index> whole;
  for (const Index column : features)
    if (holds_varied_whole_values(table, column)) whole.push_back(column);
  const Index fractional = std::ssize(features) - std::ssize(whole);
  if (fractional <= std::ssize(whole)) return;
  for (const Index column : whole) {
    if ((column != features.front() && column != features.back()) || std::ranges::count(kept, column) > 0) continue;
    const std::string doubt = concatenate("column ", excerpt(table.names()[column]), " holds whole numbers while ",
                                          fractional, " others hold fractions, so it may be a label; name it as ",
                                          "the identity, as a column to ignore, or as one to keep");
    if (table.rows() >= 10 && fractional >= 4 * std::ssize(whole)) file.fail(doubt);
    notes.push_back(concatenate(file.path.string(), ": ", doubt, " (it was read as a feature)"));
  }
}

/// The columns that are neither `taken` nor plainly something else. Each one left out gets a note.
inline std::vector<Index> choose_features(const InputFile& file, const Table& table, std::span<const Index> taken,
                                          std::span<const Index> kept, std::vector<std::string>& notes) {
  std::vector<Index> features;
  for (Index column = 0; column < table.columns(); ++column) {
    const bool keep = std::ranges::count(kept, column) > 0;
    if (!keep && std::ranges::count(taken, column) > 0) continue;
    const std::string_view reason = keep ? "" : reason_to_leave_out(table, column);
    if (reason.empty()) {
      features.push_back(column);
    } else {
      const std::string& name = table.names()[column];
      notes.push_back(concatenate(file.path.string(), ": column ",
                                  name.empty() ? std::to_string(column + 1) : excerpt(name),
                                  " is not used as a feature, since ", reason));
    }
  }
  if (features.empty())
    file.fail("it has no column of numbers to use as a feature; give each coordinate its own column");
  question_whole_numbers(file, table, features, kept, notes);
  return features;
}

}  // namespace pairrank::detail
