#pragma once
// What the name of a column says about its content.

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/text/cell_text.hpp>
#include <pairrank/io/table.hpp>

namespace pairrank::detail {

inline bool is_id_name(std::string_view name) {
  return same_name(name, "id") || (name.size() > 3 && same_name(name.substr(name.size() - 3), "_id"));
}

inline bool is_label_name(std::string_view name) {
  return is_id_name(name) ||
         is_one_of(name, {"identity", "identities", "ids",    "label",   "labels",  "class", "target",
                          "name",     "names",      "person", "subject", "speaker", "group", "gender",
                          "sex",      "index",      "idx",    "row",     "fold",    "split"});
}

/// The names that pandas and R give to a table's own numbering, which two files need not share.
inline bool is_index_name(std::string_view name) { return is_one_of(name, {"", "Unnamed: 0", "index", "idx"}); }

/// A column of this name gives a row of another file.
inline bool is_row_name(std::string_view name) {
  return is_one_of(name, {"row", "row_id", "row_index", "row_number", "embedding_row", "embedding_index"});
}

inline bool is_key_name(std::string_view name) {
  return is_id_name(name) || is_row_name(name) ||
         is_one_of(name, {"key",       "keys",     "file",      "files",  "filename", "filenames",  "file_name", "path",
                          "paths",     "filepath", "file_path", "image",  "img",      "image_path", "img_path",  "utt",
                          "utterance", "segment",  "template",  "sample", "wav",      "uid"});
}

inline bool is_embedding_name(std::string_view name) {
  if (name.ends_with('s')) name.remove_suffix(1);
  return is_one_of(name, {"embedding", "emb", "embed", "vector", "vec", "feature", "feat", "encoding", "descriptor",
                          "representation", "xvector", "ivector", "face_embedding", "face_encoding"});
}

/// A name such as emb_12 or f[12], taken apart.
struct NumberedName {
  std::string_view stem;
  double number = -1;  ///< Negative if the name ends in none.

  explicit NumberedName(std::string_view name) {
    if (name.ends_with(']') || name.ends_with(')')) name.remove_suffix(1);
    const std::size_t digits = name.find_last_not_of("0123456789") + 1;
    stem = name.substr(0, digits);
    number = parse_number(name.substr(digits)).value_or(-1);
  }
};

/// For each name, how many of `names` have its stem and a number; 0 if it has no number itself.
inline std::vector<Index> numbered_run_lengths(std::span<const std::string> names) {
  KeyCodes stems;
  std::vector<Index> length_of(names.size()), lengths;
  for (const std::string& name : names)
    if (const NumberedName parts(name); parts.number >= 0) ++length_of[stems.code_of(parts.stem)];
  for (const std::string& name : names) {
    const NumberedName parts(name);
    lengths.push_back(parts.number >= 0 ? length_of[stems.find(parts.stem)] : 0);
  }
  return lengths;
}

/// A column's name, or its number from 1 if it has none.
inline std::string column_title(const Table& table, Index column) {
  return table.names()[column].empty() ? std::to_string(column + 1) : table.names()[column];
}

/// Enough cells to tell what kind of column holds them.
inline constexpr Index kCellsSampled = 100;

/// Whether over half of a column's first cells pass `test`, missing ones aside.
bool mostly_holds(const Table& table, Index column, const auto& test) {
  Index lead = 0;
  for (Index row = 0, sampled = 0; row < table.rows() && sampled < kCellsSampled; ++row) {
    if (marks_missing(table.cell(row, column))) continue;
    lead += test(table.cell(row, column)) ? 1 : -1;
    ++sampled;
  }
  return lead > 0;
}

bool always_holds(const Table& table, Index column, const auto& test) {
  for (Index row = 0; row < table.rows(); ++row)
    if (!test(table.cell(row, column))) return false;
  return true;
}

}  // namespace pairrank::detail
