#pragma once
// Target shares from a table: a row for each class or stratum, with its share in the last column. A header is optional.
// Each reader throws std::invalid_argument for a repeated name, or shares that do not sum to 1.

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include <pairrank/io/table.hpp>
#include <pairrank/weighting/shares.hpp>

namespace pairrank {
namespace detail {

template <class Key>
Shares<Key> read_shares_by(std::string_view function, const Table& table, Index columns, auto key_at) {
  const InputFile file{function, table.path()};
  if (table.columns() != columns)
    file.fail("it has ", table.columns(), " columns",
              cure("give ", columns == 2 ? "a name" : "a class, a stratum", " and a share on each line"));
  Shares<Key> shares;
  for (Index row = 0; row < table.rows(); ++row) {
    // A header that was read as a row. Were it a damaged share, the others would not sum to 1.
    if (row == 0 && !table.has_header() && !looks_numeric(table.cell(row, columns - 1))) continue;
    if (!shares.emplace(key_at(row), table.number(row, columns - 1)).second)
      file.fail_at(table.line(row), key_text(key_at(row)), " is listed again", cure("keep one line for it"));
  }
  check_shares(concatenate(function, ": ", table.path().string()), shares);
  return shares;
}

}  // namespace detail

/// From two columns: a class or a stratum, and its share.
[[nodiscard]] inline Shares<std::string> shares_in(const Table& table) {
  return detail::read_shares_by<std::string>("shares_in", table, 2,
                                             [&](Index row) { return std::string(table.cell(row, 0)); });
}

/// From three columns: a class, a stratum, and the share of the population that is of both.
[[nodiscard]] inline Shares<std::pair<std::string, std::string>> class_stratum_shares_in(const Table& table) {
  using Key = std::pair<std::string, std::string>;
  return detail::read_shares_by<Key>("class_stratum_shares_in", table, 3,
                                     [&](Index row) { return Key(table.cell(row, 0), table.cell(row, 1)); });
}

}  // namespace pairrank
