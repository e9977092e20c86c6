#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <pairrank/core/labels.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/input_file.hpp>
#include <pairrank/io/detail/records.hpp>
#include <pairrank/io/detail/trial_table.hpp>
#include <pairrank/io/table.hpp>
#include <pairrank/pairs/row_pair.hpp>

namespace pairrank {

/// Chosen pairs of rows of embeddings.
struct PairList {
  std::vector<RowPair> pairs{};
  std::vector<bool> genuine{};
  std::vector<int> folds{};  ///< Numbered from 0; empty if the file has none.
};

namespace detail {

/// Turns what a list says of a row, its key or its number, into the row.
class RowFinder {
 public:
  RowFinder(const InputFile& file, Index rows, std::span<const std::string> keys) : file_(file), rows_(rows) {
    for (Index row = 0; row < std::ssize(keys); ++row) row_of_.emplace(keys[row], row);
  }

  [[nodiscard]] bool is_key(std::string_view text) const { return row_of_.contains(text); }

  [[nodiscard]] Index by_key(std::string_view key, Index line) const {
    const auto found = row_of_.find(key);
    if (found != row_of_.end()) return found->second;
    file_.fail_at(line, "no embedding has the key ", excerpt(key),
                  row_of_.empty() ? "; add a column of keys to the labels, or list row numbers"
                                  : "; embed it, or remove the trial");
  }

  [[nodiscard]] Index by_number(const Table& table, Index row, Index column) const {
    const double number = table.number(row, column);
    if (number < 0 || number >= double(rows_) || number != std::floor(number))
      table.reject_cell(row, column, "is not a row of the embeddings; pass rows from 0 to ", rows_ - 1);
    return Index(number);
  }

 private:
  const InputFile& file_;
  Index rows_;
  std::unordered_map<std::string_view, Index> row_of_;
};

/// LFW's pairs.txt starts with its numbers of folds and of pairs, or with the latter alone, and goes on with names.
inline bool is_lfw_pair_file(std::string_view text) {
  RecordScanner scanner(text, ' ');
  TextRecord counts, first;
  return scanner.next(counts) && counts.width() <= 2 && counts.count(all_digits) == counts.width() &&
         scanner.next(first) && first.width() >= 3 && !all_digits(first.cells[0].text);
}

/// Image 7 of Ann_Lee is the row whose key has the stem Ann_Lee_0007.
inline PairList read_lfw_pairs(const InputFile& file, std::string_view text, std::span<const std::string> keys) {
  std::vector<std::string> stems;
  for (const std::string& key : keys) stems.push_back(std::filesystem::path(key).stem().string());
  const RowFinder finder(file, std::ssize(keys), stems);
  RecordScanner scanner(text, ' ');
  TextRecord record;
  scanner.next(record);
  const double folds = record.width() == 2 ? parse_number(record.cells[0].text).value_or(0) : 1;
  const double fold_size = 2 * parse_number(record.cells.back().text).value_or(0);
  const auto row_of = [&](Index name, Index image) {
    const std::string number(record.cells[image].text);
    const std::string zeros(4 - std::min<std::size_t>(number.size(), 4), '0');
    return finder.by_key(std::string(record.cells[name].text) + "_" + zeros + number, record.line);
  };
  PairList list;
  while (scanner.next(record)) {
    if (record.width() != 3 && record.width() != 4)
      file.fail_at(record.line, "this is neither 'name i j' nor 'name1 i name2 j'; correct it");
    list.pairs.push_back({row_of(0, 1), record.width() == 3 ? row_of(0, 2) : row_of(2, 3)});
    list.genuine.push_back(record.width() == 3);
  }
  if (double(list.pairs.size()) != folds * fold_size)
    file.fail("its first line promises ", folds * fold_size, " pairs but it has ", list.pairs.size(),
              "; copy it again");
  for (Index k = 0; folds > 1 && k < std::ssize(list.pairs); ++k) list.folds.push_back(int(k / Index(fold_size)));
  return list;
}

inline void refuse_repeated_pairs(const InputFile& file, const Table& table, const PairList& list) {
  std::vector<std::array<Index, 4>> sorted;
  sorted.reserve(list.pairs.size());
  for (Index k = 0; k < table.rows(); ++k)
    sorted.push_back({list.pairs[k].first, list.pairs[k].second, list.folds.empty() ? 0 : list.folds[k], k});
  std::ranges::sort(sorted);
  const auto same = [](const auto& a, const auto& b) { return a[0] == b[0] && a[1] == b[1] && a[2] == b[2]; };
  if (const auto repeat = std::ranges::adjacent_find(sorted, same); repeat != sorted.end())
    file.fail_at(table.line(repeat[1][3]), "this pair is a duplicate of line ", table.line(repeat[0][3]),
                 "; remove one");
}

/// Folds are names or whole numbers. Among numbers, any other cell would silently become a fold of its own.
inline std::vector<int> fold_codes(const Table& table, Index column) {
  if (!table.is_numeric(column)) return encode_labels(table.labels(column)).codes;
  std::vector<int> folds(table.rows());
  for (Index row = 0; row < table.rows(); ++row) {
    const double fold = table.number(row, column);
    if (std::abs(fold) > 1e9 || fold != std::floor(fold))
      table.reject_cell(row, column, "is not a fold; number the folds 0, 1, 2 and so on");
    folds[row] = int(fold);
  }
  return encode_labels(folds).codes;
}

/// The label's column, then the two sides'.
inline std::array<Index, 3> find_pair_columns(const InputFile& file, const Table& table, std::optional<Index> fold) {
  std::vector<Index> rest;
  for (Index column = 0; column < table.columns(); ++column)
    if (column != fold && !table.names()[column].empty()) rest.push_back(column);
  std::optional<Index> label = find_label_column(table);
  const auto first = table.find_column("row_a"), second = table.find_column("row_b");
  if (label && first && second) return {*label, *first, *second};
  if (rest.size() != 3)
    file.fail("it has ", table.columns(), " columns; pass two keys or rows and a label, or name the columns row_a, ",
              "row_b, same and optionally fold");
  const auto holds_labels = [&](Index column) {
    for (Index row = 0; row < table.rows(); ++row)
      if (!trial_label(table.cell(row, column))) return false;
    return true;
  };
  if (!label && holds_labels(rest[0]) && holds_labels(rest[2]))
    file.fail("either its first or its last column could be the label; add a header such as row_a, row_b, same");
  if (!label) label = holds_labels(rest[0]) || !trial_label(table.cell(0, rest[2])) ? rest[0] : rest[2];
  std::erase(rest, *label);
  return {*label, rest[0], rest[1]};
}

}  // namespace detail

/// Reads a list of pairs among `rows` embeddings, whose `keys` may be empty: a table with the columns row_a, row_b
/// (from 0), same and optionally fold; a Kaldi or VoxCeleb trial list; or LFW's pairs.txt.
/// @throws std::invalid_argument naming the line of an unknown key or row, a bad label, or a duplicated trial.
[[nodiscard]] inline PairList read_pair_list(const std::filesystem::path& path, Index rows,
                                             std::span<const std::string> keys = {}) {
  const detail::InputFile file{"read_pair_list", path};
  std::string text = file.text();
  if (detail::is_lfw_pair_file(text)) return detail::read_lfw_pairs(file, text, keys);
  const Table table = detail::trial_table(file, std::move(text));
  const std::optional<Index> fold = table.find_column("fold");
  const auto [label, first, second] = detail::find_pair_columns(file, table, fold);
  const detail::RowFinder finder(file, rows, keys);
  const std::string_view sample = table.cell(0, first);
  const bool numbered = table.find_column("row_a") || (detail::looks_numeric(sample) && !finder.is_key(sample));
  const auto row_of = [&](Index row, Index column) {
    return numbered ? finder.by_number(table, row, column) : finder.by_key(table.cell(row, column), table.line(row));
  };
  PairList list{.genuine = detail::trial_labels(table, label)};
  list.pairs.reserve(table.rows());
  for (Index row = 0; row < table.rows(); ++row) list.pairs.push_back({row_of(row, first), row_of(row, second)});
  if (fold) list.folds = detail::fold_codes(table, *fold);
  detail::refuse_repeated_pairs(file, table, list);
  return list;
}

}  // namespace pairrank
