#pragma once
// Finds, in a table of labels, the identity and the group of each row of embeddings.

#include <algorithm>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/feature_columns.hpp>
#include <pairrank/io/detail/input_file.hpp>
#include <pairrank/io/table.hpp>

namespace pairrank::detail {

/// The column of `labels` that holds the keys of the embeddings, if one does.
inline std::optional<Index> find_key_column(const Table& labels, std::span<const std::string> keys) {
  if (keys.empty() || labels.columns() < 2) return std::nullopt;
  for (Index column = 0; column < labels.columns(); ++column)
    for (Index row = 0; row < labels.rows(); ++row)
      if (labels.cell(row, column) == keys.front() || labels.cell(row, column) == keys.back()) return column;
  return std::nullopt;
}

inline std::vector<Index> rows_by_key(const InputFile& file, const Table& labels, Index column,
                                      std::span<const std::string> keys) {
  std::unordered_map<std::string_view, Index> row_of;
  for (Index row = 0; row < labels.rows(); ++row)
    if (const auto [earlier, fresh] = row_of.emplace(labels.cell(row, column), row); !fresh)
      labels.reject_cell(row, column, "is a key already given on line ", labels.line(earlier->second), "; remove one");
  std::vector<Index> rows;
  for (const std::string& key : keys) {
    const auto found = row_of.find(key);
    if (found == row_of.end()) file.fail("it has no row for the key ", excerpt(key), "; add one for every embedding");
    rows.push_back(found->second);
  }
  return rows;
}

inline std::vector<Index> rows_by_order(const InputFile& file, const Table& labels, Index count,
                                        const std::filesystem::path& embeddings) {
  // A lone column of words has no header that its form could reveal, but the usual names give one away.
  const bool lone_words = labels.columns() == 1 && !labels.has_header() && !labels.is_numeric(0);
  const bool named = lone_words && is_label_name(labels.cell(0, 0)) &&
                     std::ranges::count(labels.labels(0), std::string(labels.cell(0, 0))) == 1;
  const Index first = named ? 1 : 0;
  if (labels.rows() - first != count)
    file.fail(
        "it has ", labels.rows() - first, " labels but ", embeddings.string(), " has ", count,
        " rows; give one label for each row",
        lone_words && labels.rows() == count + 1 ? ", or name the identity column if the first line is a header" : "");
  std::vector<Index> rows(count);
  std::iota(rows.begin(), rows.end(), first);
  return rows;
}

/// The column asked for; else the one named identity; else the only one that is not a key, a row number or a group.
inline Index find_identity_column(const InputFile& file, const Table& labels, const std::string& name,
                                  std::optional<Index> key) {
  if (!name.empty() && name != "identity") return labels.column(name);
  if (const auto column = labels.find_column("identity")) return *column;
  std::vector<Index> candidates;
  for (Index column = 0; column < labels.columns(); ++column)
    if (column != key && (labels.columns() == 1 || !labels.is_row_index(column))) candidates.push_back(column);
  if (candidates.size() != 1) return labels.column("identity");
  const std::string_view heading =
      labels.has_header() ? std::string_view(labels.names()[candidates[0]]) : labels.cell(0, candidates[0]);
  if (is_one_of(heading, {"group", "gender", "sex"}))
    file.fail("there is no column 'identity', only ", excerpt(heading), "; add one, or name that one as the identity");
  return candidates[0];
}

inline std::vector<std::string> labels_at(const Table& labels, Index column, std::span<const Index> rows,
                                          MissingLabels missing = MissingLabels::refuse) {
  const std::vector<std::string> all = labels.labels(column, missing);
  std::vector<std::string> chosen;
  chosen.reserve(rows.size());
  for (const Index row : rows) chosen.push_back(all[row]);
  return chosen;
}

}  // namespace pairrank::detail
