#pragma once
// Which columns of a table are an embedding, and which only describe the row.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/files/input_file.hpp>
#include <pairrank/io/detail/keys/key_columns.hpp>
#include <pairrank/io/detail/text/cell_text.hpp>
#include <pairrank/io/detail/text/column_names.hpp>
#include <pairrank/io/detail/text/vector_cells.hpp>
#include <pairrank/io/shared_rows.hpp>
#include <pairrank/io/table.hpp>

namespace pairrank::detail {

inline constexpr std::string_view kHoldsText = "it holds text";
inline constexpr std::string_view kHoldsLists = "it holds lists";

/// Words among numbers, or nothing but missing values, are a damaged feature, which reading it will report.
inline bool holds_only_text(const Table& table, Index column) {
  bool any_text = false;
  for (Index row = 0; row < table.rows(); ++row) {
    if (marks_missing(table.cell(row, column))) continue;
    if (looks_numeric(table.cell(row, column))) return false;
    any_text = true;
  }
  return any_text;
}

/// Why a column is no feature, or nothing if it may be one.
inline std::string_view reason_to_leave_out(const Table& table, Index column) {
  constexpr Index kRowsThatProveAnIndex = 10;
  const std::string& name = table.names()[column];
  if (holds_only_text(table, column)) return kHoldsText;
  if (table.is_row_index(column) && (table.rows() >= kRowsThatProveAnIndex || name.empty() || name == "Unnamed: 0"))
    return "it numbers the rows";
  if (is_label_name(name)) return "its name is that of a label";
  const auto is_fraction = [](std::string_view text) { return looks_numeric(text) && !all_digits(text); };
  const bool is_key = is_key_name(name) && mostly_differs(table, column) && !mostly_holds(table, column, is_fraction);
  return is_key ? "it names the rows" : "";
}

struct FeatureColumns {
  std::vector<Index> numbers;  ///< Ascending.
  std::optional<Index> lists;  ///< A column with a whole vector in each cell.
  std::vector<std::pair<Index, std::string>> left_out;
};

/// The length of the lists in a column of text, or 0 if it has none.
inline std::size_t list_length(const Table& table, Index column) {
  if (!mostly_holds(table, column, vector_cell_length)) return 0;
  Index row = 0;
  while (vector_cell_length(table.cell(row, column)) == 0) ++row;
  return vector_cell_length(table.cell(row, column));
}

/// A column of lists may be the embedding, or a face's box or landmarks beside it. It is the embedding if it is kept,
/// or if it is so named or far outnumbers the plain columns, and those are no numbered run.
inline void choose_list_column(const InputFile& file, const Table& table, std::span<const Index> candidates,
                               std::span<const Index> kept, FeatureColumns& features) {
  constexpr std::size_t kListedForEachPlain = 4;
  const auto is_kept = [&](Index column) { return std::ranges::count(kept, column) > 0; };
  const auto is_named = [&](Index column) { return is_kept(column) || is_embedding_name(table.names()[column]); };
  const auto claim = [&](Index column) {
    return std::tuple(is_kept(column), is_named(column), list_length(table, column));
  };
  const Index best = std::ranges::max(candidates, {}, claim);
  const std::string title = excerpt(column_title(table, best));
  std::vector<std::string> plain_names;
  plain_names.reserve(features.numbers.size());
  for (const Index column : features.numbers) plain_names.push_back(table.names()[column]);
  const std::vector<Index> runs = numbered_run_lengths(plain_names);
  const bool plain_run = !runs.empty() && std::ranges::max(runs) > 1;
  const std::size_t length = list_length(table, best);
  if (!is_named(best) && length <= features.numbers.size()) return;
  if (!is_kept(best) && (plain_run || (!is_named(best) && length <= kListedForEachPlain * features.numbers.size())))
    file.fail("its embedding could be the lists in column ", title, " or the columns of numbers",
              cure("name that column in ", option("keep")), cure("in ", option("ignore")));
  for (const Index column : candidates)
    if (column != best && (claim(column) == claim(best) || is_kept(column)))
      file.fail("columns ", title, " and ", excerpt(column_title(table, column)), " both hold lists of numbers",
                cure("name the one embedding in ", option("keep")));
  features.lists = best;
  std::erase_if(features.left_out, [&](const auto& column) { return column.first == best; });
  std::erase_if(features.numbers, [&](Index column) {
    if (!is_kept(column)) features.left_out.emplace_back(column, "the embedding is in " + title);
    return !is_kept(column);
  });
}

/// Without its vectors, a table would be scored on the few numbers beside them.
inline void refuse_encoded_vectors(const Table& table, const FeatureColumns& features) {
  constexpr std::size_t kFewestFeatures = 8;
  constexpr std::size_t kShortestEncoding = 16;
  if (features.lists || features.numbers.size() >= kFewestFeatures) return;
  for (const auto& [column, reason] : features.left_out)
    if (reason == kHoldsText && is_embedding_name(table.names()[column]) &&
        table.cell(0, column).size() >= kShortestEncoding)
      table.reject_cell(
          0, column, "is no list of numbers",
          cure("if it encodes the embedding, save that as [0.1, 0.2, ...], and if not, name the column in ",
               option("ignore")));
}

/// The columns that are neither `taken` nor plainly something else.
inline FeatureColumns choose_features(const InputFile& file, const Table& table, std::span<const Index> taken,
                                      std::span<const Index> kept) {
  FeatureColumns features;
  std::vector<Index> lists;
  for (Index column = 0; column < table.columns(); ++column) {
    const bool keep = std::ranges::count(kept, column) > 0;
    if (!keep && std::ranges::count(taken, column) > 0) continue;
    const std::string_view reason = reason_to_leave_out(table, column);
    if (reason == kHoldsText && mostly_holds(table, column, starts_cut_vector))
      table.reject_cell(0, column, "starts a list of numbers that runs over several cells",
                        cure("put each list in quotes"),
                        cure("give each coordinate a column (if this is JSON, save it as CSV or .npy)"));
    if (reason == kHoldsText && list_length(table, column) > 0) {
      lists.push_back(column);
      features.left_out.emplace_back(column, kHoldsLists);
    } else if (keep || reason.empty()) {
      features.numbers.push_back(column);
    } else {
      features.left_out.emplace_back(column, reason);
    }
  }
  if (!lists.empty()) choose_list_column(file, table, lists, kept, features);
  refuse_encoded_vectors(table, features);
  if (features.numbers.empty() && !features.lists)
    file.fail("it has no column of numbers to use as a feature", cure("give each coordinate its own column"));
  return features;
}

/// Any lists first, then the plain columns.
inline RowMatrix<double> read_features(const Table& table, const FeatureColumns& features) {
  RowMatrix<double> plain = table.matrix(features.numbers);
  if (!features.lists) return plain;
  const Index column = *features.lists;
  std::vector<double> values;
  std::size_t length = 0;
  for (Index row = 0; row < table.rows(); ++row) {
    const std::size_t before = values.size();
    const std::string_view word = parse_vector_cell(table.cell(row, column), values);
    if (word == "...")
      table.reject_cell(row, column, "is a vector that was abridged with '...' when it was saved",
                        cure("save it with tolist()"));
    if (!word.empty())
      table.reject_cell(row, column, "lists ", excerpt(word), ", which is not a number", cure("correct it"));
    if (row == 0) length = values.size();
    if (values.size() - before != length || length == 0)
      table.reject_cell(row, column, "lists ", values.size() - before, " numbers but line ", table.line(0), " lists ",
                        length, cure("pass vectors of one length"));
    if (!std::ranges::all_of(std::span(values).last(length), [](double value) { return std::isfinite(value); }))
      table.reject_cell(row, column, "lists a NaN or an infinite value", cure("repair or remove the row"));
    for (const double value : row_values(plain, row)) values.push_back(value);
  }
  return matrix_of(values, table.rows());
}

}  // namespace pairrank::detail
