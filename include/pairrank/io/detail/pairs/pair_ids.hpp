#pragma once
// Turns what a list says of each side of a pair, a key or a row number, into a row. Numbers may be either, and the
// whole list decides which.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <iterator>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/files/input_file.hpp>
#include <pairrank/io/detail/keys/key_columns.hpp>
#include <pairrank/io/detail/keys/listed_keys.hpp>
#include <pairrank/io/detail/pairs/pair_columns.hpp>
#include <pairrank/io/detail/text/cell_text.hpp>
#include <pairrank/io/join.hpp>
#include <pairrank/io/table.hpp>

namespace pairrank::detail {

/// The embeddings that a list speaks of.
struct ListedSamples {
  Index rows = 0;
  std::vector<KeyView> keys{};
  std::span<const std::string> identities{};
  bool are_templates = false;
  Index models = 0;                                     ///< The last so many rows are enrolled models.
  std::span<const std::pair<Index, Index>> enrolled{};  ///< As in `RowKeys`.

  /// How many pairs have a label that the identities of their rows contradict.
  [[nodiscard]] Index contradictions(std::span<const CodePair> pairs, const std::vector<bool>& genuine) const {
    Index count = 0;
    for (Index k = 0; k < std::ssize(genuine) && !identities.empty(); ++k)
      count += Index(genuine[k] != (identities[pairs[k][0]] == identities[pairs[k][1]]));
    return count;
  }
};

struct FoundPairs {
  std::vector<CodePair> pairs{};
  std::string joined_by{};
  std::function<Index(Index)> line_of{};
};

class SideReader {
 public:
  SideReader(const InputFile& file, const Table& table, const PairColumns& columns, const ListedSamples& samples)
      : file_(file), table_(table), columns_(columns), samples_(samples) {}

  [[nodiscard]] FoundPairs by_rows() const {
    FoundPairs found{.joined_by = "row number, from 0"};
    found.pairs.reserve(table_.rows());
    for (Index row = 0; row < table_.rows(); ++row)
      found.pairs.push_back({row_in(row, columns_.first), row_in(row, columns_.second)});
    return found;
  }

  [[nodiscard]] FoundPairs by_keys(std::span<const KeyView> keys) const {
    if (samples_.models > 0) return by_models();
    const auto key_at = [&](Index k) { return table_.cell(k / 2, k % 2 == 0 ? columns_.first : columns_.second); };
    ListedKeys mentions(2 * table_.rows(), key_at, [&](Index k) { return table_.line(k / 2); });
    const ListedRows listed =
        std::move(mentions).rows_in(keys, file_, samples_.are_templates ? "template" : "embedding");
    FoundPairs found{.pairs = std::vector<CodePair>(table_.rows()), .joined_by = listed.joined_by};
    for (Index row = 0; row < table_.rows(); ++row) found.pairs[row] = {listed.rows[2 * row], listed.rows[2 * row + 1]};
    return found;
  }

  [[nodiscard]] FoundPairs by_either(const std::vector<bool>& genuine) const {
    if (samples_.are_templates || samples_.models > 0) return by_keys(samples_.keys);
    if (table_.find_column("row_a")) return by_rows();
    const bool is_stated = !samples_.keys.empty() && samples_.keys[0].kind == KeyKind::stated;
    if (!mostly_holds(table_, columns_.first, looks_numeric)) return by_keys(samples_.keys);
    std::vector<KeyView> numbered;
    std::ranges::copy_if(samples_.keys, std::back_inserter(numbered), could_be_listed_numbers);
    if (numbered.empty()) return from_zero(by_rows());
    if (is_stated || !are_all_rows()) return by_keys(numbered);

    FoundPairs as_rows = by_rows();
    const std::vector<std::string> listed = distinct_numbers(as_rows.pairs);
    std::pair<Index, const KeyView*> nearest{std::ssize(listed), nullptr};
    for (const KeyView& column : numbered) {
      if (column.kind == KeyKind::positions) continue;
      const Index unknown = join_keys(listed, column.keys).unmatched;
      if (unknown == 0) return choose(std::move(as_rows), by_keys({&column, 1}), column, genuine);
      if (unknown < nearest.first) nearest = {unknown, &column};
    }
    const bool identities_agree =
        !samples_.identities.empty() && !genuine.empty() && samples_.contradictions(as_rows.pairs, genuine) == 0;
    if (2 * nearest.first < std::ssize(listed) && !identities_agree) refuse_either(*nearest.second);
    return as_rows;
  }

 private:
  /// One side names models and the other samples. They are looked up apart, since a model may have a sample's name.
  [[nodiscard]] FoundPairs by_models() const {
    const Index first_model = samples_.rows - samples_.models;
    std::vector<KeyView> tests = samples_.keys;
    const std::vector<KeyView> models{{.name = "", .keys = {tests[0].keys.begin() + first_model, tests[0].keys.end()}}};
    for (KeyView& column : tests) column.keys.resize(first_model);
    const auto keys_in = [&](Index column) {
      const auto key_at = [&](Index row) { return table_.cell(row, column); };
      return ListedKeys(table_.rows(), key_at, [this](Index row) { return table_.line(row); });
    };
    std::array keys{keys_in(columns_.first), keys_in(columns_.second)};
    const auto names = [&](int side, const auto& columns) {
      return keys[side].best_join(columns).first.unmatched == 0;
    };
    const bool second_names_models = names(1, models) && !(names(0, models) && names(1, tests));
    FoundPairs found{.pairs = std::vector<CodePair>(table_.rows())};
    for (const int side : {0, 1}) {
      const bool are_models = side == 1 ? second_names_models : !second_names_models || !names(0, tests);
      const ListedRows listed =
          std::move(keys[side])
              .rows_in(are_models ? models : tests, file_, are_models ? "enrolled model" : "embedding");
      for (Index row = 0; row < table_.rows(); ++row)
        found.pairs[row][side] = KeyCode(listed.rows[row] + (are_models ? first_model : 0));
      found.joined_by +=
          (side == 0 ? "" : ", and ") + listed.joined_by + (are_models ? " to models" : " to embeddings");
    }
    return found;
  }

  [[noreturn]] void refuse_either(const KeyView& column) const {
    file_.fail("its numbers could be rows from 0 or the embeddings' ", title_of_keys(column),
               cure("say which they are with ", option("pair_ids"), ", as rows or keys"));
  }

  /// Keys 0, 1, 2, ... are the row numbers themselves.
  static bool could_be_listed_numbers(const KeyView& column) {
    const auto is_numbered = [](std::string_view key) { return looks_numeric(without_extension(without_folder(key))); };
    return std::ranges::any_of(column.keys, is_numbered) && !(column.keys[0] == "0" && column.counts_rows());
  }

  [[nodiscard]] bool is_row(double number) const {
    return number >= 0 && number < double(samples_.rows) && number == std::floor(number);
  }

  [[nodiscard]] std::uint32_t row_in(Index row, Index column) const {
    const double number = table_.number(row, column);
    if (!is_row(number))
      table_.reject_cell(row, column, "is not a row of the embeddings", cure("pass rows from 0 to ", samples_.rows - 1),
                         cure("name the column that has these numbers with ", option("key")));
    return std::uint32_t(number);
  }

  [[nodiscard]] bool are_all_rows() const {
    for (Index row = 0; row < table_.rows(); ++row)
      for (const Index column : {columns_.first, columns_.second})
        if (!is_row(parse_number(table_.cell(row, column)).value_or(-1))) return false;
    return true;
  }

  /// The rows that the pairs name, ascending, as text.
  [[nodiscard]] std::vector<std::string> distinct_numbers(std::span<const CodePair> pairs) const {
    std::vector<bool> is_named(samples_.rows);
    for (const auto [first, second] : pairs) is_named[first] = is_named[second] = true;
    std::vector<std::string> numbers;
    for (Index row = 0; row < samples_.rows; ++row)
      if (is_named[row]) numbers.push_back(std::to_string(row));
    return numbers;
  }

  /// A list that counts from 1 gives itself away only by naming the last row. Failing that, it never names row 0.
  [[nodiscard]] FoundPairs from_zero(FoundPairs found) const {
    const std::vector<std::string> named = distinct_numbers(found.pairs);
    if (named[0] != "0" && 4 * std::ssize(named) > 3 * samples_.rows)
      file_.fail("it names ", named.size(), " of the ", samples_.rows, " rows but never row 0, so it may count from 1",
                 cure("if so subtract 1, and if not set ", option("pair_ids"), " to rows"));
    return found;
  }

  /// Both readings fit. Identities tell them apart, or a header that names the column.
  [[nodiscard]] FoundPairs choose(FoundPairs as_rows, FoundPairs as_keys, const KeyView& column,
                                  const std::vector<bool>& genuine) const {
    if (as_rows.pairs == as_keys.pairs) return as_rows;
    const Index against_rows = samples_.contradictions(as_rows.pairs, genuine);
    const Index against_keys = samples_.contradictions(as_keys.pairs, genuine);
    if (against_rows == 0 && against_keys > 0) return as_rows;
    if (against_keys == 0 && against_rows > 0) return as_keys;
    const std::string& heading = table_.names()[columns_.first];
    if (table_.has_header() && !column.name.empty() && heading.find(column.name) != std::string::npos &&
        column.name != "id")
      return as_keys;
    refuse_either(column);
  }

  const InputFile& file_;
  const Table& table_;
  const PairColumns& columns_;
  const ListedSamples& samples_;
};

}  // namespace pairrank::detail
