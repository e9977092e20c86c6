#pragma once
// Tables whose rows are trials: two keys, and a label or a score.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/cell_text.hpp>
#include <pairrank/io/detail/input_file.hpp>
#include <pairrank/io/table.hpp>

namespace pairrank::detail {

/// True for a genuine trial, false for an impostor, nothing if `text` is no such label.
inline std::optional<bool> trial_label(std::string_view text) {
  for (const std::string_view word : {"1", "0", "-1"})
    if (text == word) return word == "1";
  if (is_one_of(text, {"target", "tgt", "genuine", "true", "same", "yes"})) return true;
  if (is_one_of(text, {"nontarget", "non-target", "imp", "impostor", "imposter", "false", "different", "no"}))
    return false;
  const std::optional<double> value = parse_number(text);
  if (value == 1.0 || value == 0.0 || value == -1.0) return value == 1.0;
  return std::nullopt;
}

inline std::vector<bool> trial_labels(const Table& table, Index column) {
  std::vector<bool> genuine(table.rows());
  std::optional<Index> zero, minus_one;
  for (Index row = 0; row < table.rows(); ++row) {
    const std::string_view text = table.cell(row, column);
    const std::optional<bool> label = trial_label(text);
    if (!label)
      table.reject_cell(row, column, "is not a trial label; write 1 or target for a genuine trial, and 0, -1 or ",
                        "nontarget for an impostor, or check the format");
    genuine[row] = *label;
    if (text == "0") zero = row;
    if (text == "-1") minus_one = row;
    if (zero && minus_one) table.reject_cell(row, column, "is a third label among 1, 0 and -1; keep two of them");
  }
  return genuine;
}

inline std::optional<Index> find_any_column(const Table& table, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names)
    if (const auto column = table.find_column(name)) return column;
  return std::nullopt;
}

inline std::optional<Index> find_label_column(const Table& table) {
  return find_any_column(table, {"label", "same", "is_same", "issame", "genuine", "is_genuine", "target", "key"});
}

/// Trial lists are all words, so only a name for their label or score column marks a header.
inline Table trial_table(const InputFile& file, std::string text, char decimal = 0) {
  TableOptions options{.decimal = decimal, .expected_names = {"label", "score", "is_same", "issame", "row_a"}};
  const TableTop top = split_top(text, options);
  const bool named =
      std::ranges::any_of(top.records, [&](const auto& record) { return has_expected_name(record, options); });
  if (!named && top.width > 1 && !top.numeric_below(0, 0) && !top.numeric_below(0, top.width - 1))
    options.header = TableHeader::absent;
  return {file, std::move(text), options};
}

inline void check_trial_width(const InputFile& file, const Table& table, Index width, std::string_view layout) {
  if (table.columns() != width)
    file.fail_at(table.line(0), "it has ", table.columns(), " columns, not '", layout, "'; check the format");
}

/// Of three columns, the one at either end that passes `test` in the first row; `usual` if both or neither do.
Index end_column(const Table& table, Index usual, auto&& test) {
  return !test(table.cell(0, usual)) && test(table.cell(0, 2 - usual)) ? 2 - usual : usual;
}

/// Finds a table's rows by the ordered pair of keys in two adjacent columns, with 2 to 4 words a row.
class KeyPairIndex {
 public:
  KeyPairIndex(const InputFile& file, const Table& table, Index first_key)
      : table_(table), column_(first_key), slots_(std::bit_ceil(2 * std::size_t(table.rows())), -1) {
    for (Index row = 0; row < table.rows(); ++row) {
      Index& slot = slots_[slot_of(table.cell(row, column_), table.cell(row, column_ + 1))];
      if (slot >= 0)
        file.fail_at(table.line(row), "the trial ", name_of(table, row, column_), " is a duplicate of line ",
                     table.line(slot), "; remove one");
      slot = row;
    }
  }

  /// The row with the keys that `other` has in `row`, or -1.
  [[nodiscard]] Index find(const Table& other, Index row, Index first_key) const {
    return slots_[slot_of(other.cell(row, first_key), other.cell(row, first_key + 1))];
  }

  static std::string name_of(const Table& table, Index row, Index first_key) {
    return excerpt(table.cell(row, first_key)) + " " + excerpt(table.cell(row, first_key + 1));
  }

 private:
  [[nodiscard]] std::size_t slot_of(std::string_view first, std::string_view second) const {
    const std::hash<std::string_view> hash;
    const std::size_t mask = slots_.size() - 1;
    std::size_t slot = (31 * hash(first) + hash(second)) & mask;
    while (slots_[slot] >= 0 &&
           (table_.cell(slots_[slot], column_) != first || table_.cell(slots_[slot], column_ + 1) != second))
      slot = (slot + 1) & mask;
    return slot;
  }

  const Table& table_;
  Index column_;
  std::vector<Index> slots_;
};

}  // namespace pairrank::detail
