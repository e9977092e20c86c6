#pragma once
// Decides how the rows of a second file belong to those of a first: by which keys, or by their order.

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/error.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/keys/key_columns.hpp>
#include <pairrank/io/detail/text/column_names.hpp>
#include <pairrank/io/join.hpp>

namespace pairrank::detail {

struct KeyedFile {
  std::string path;
  Index rows = 0;
  std::span<const KeyView> columns;
};

struct RowMatching {
  std::vector<Index> rows{};  ///< For each row of the first file, its row in the second. Empty if they go by order.
  std::string joined_by = "order";
  const KeyView* first_keys = nullptr;  ///< The columns that were joined, or that failed to be.
  const KeyView* second_keys = nullptr;
  Warning failure{};           ///< Why the rows cannot be matched. It reads on from the second file's name.
  bool repeats_a_key = false;  ///< Whether that is because the second file has a key twice.
};

inline Diagnostic key_cures() {
  return {.cures = {phrase("name the keys with ", option("key")),
                    phrase("match the rows in order with ", option("by_order"))}};
}

/// Whether the keys are numbers that do not pass the count of the rows, and so may only number them, in some order.
inline bool may_number_rows(const KeyView& column) {
  const auto is_a_row = [&](std::string_view key) {
    return parse_number(key).value_or(INFINITY) <= double(column.keys.size());
  };
  return column.kind != KeyKind::words && std::ranges::all_of(column.keys, is_a_row);
}

/// Whether a column is plainly there to name the rows.
inline bool names_rows(const KeyView& column) {
  const bool is_an_id =
      column.kind == KeyKind::numbers && (is_key_name(column.name) || all_digits(column.name)) && !column.counts_rows();
  return (column.kind == KeyKind::words || is_an_id) && column.all_differ();
}

/// Whether two columns are meant to hold the same keys, so that some of them matching is no chance.
inline bool are_counterparts(const KeyView& a, const KeyView& b) {
  using enum KeyKind;
  if (a.kind == identities || b.kind == identities) return false;
  if (a.kind == stated || b.kind == stated) return true;
  if (a.kind == positions && b.kind == positions) return !a.counts_rows() && !b.counts_rows();
  return a.kind == b.kind && (a.kind == words || same_name(a.name, b.name));
}

/// An array has no keys, but a column of the second file may give its rows, from 0 or from 1.
inline RowMatching match_row_numbers(const KeyedFile& first, const KeyedFile& second) {
  RowMatching matching;
  for (const KeyView& column : second.columns) {
    if (first.rows != second.rows || column.kind == KeyKind::identities || !looks_numeric(column.keys[0])) continue;
    if (column.counts_rows() || !(is_row_name(column.name) || may_number_rows(column))) continue;
    const bool from_zero = std::ranges::any_of(column.keys, [](auto key) { return parse_number(key) == 0.0; });
    std::vector<std::string> numbers(first.rows);
    for (Index row = 0; row < first.rows; ++row) numbers[row] = std::to_string(row + (from_zero ? 0 : 1));
    KeyJoin join = join_keys(numbers, column.keys);
    if (join.unmatched == 0 && (is_row_name(column.name) || column.kind == KeyKind::stated))
      return {std::move(join.rows), from_zero ? "row number, from 0" : "row number, from 1", nullptr, &column};
    if (join.unmatched > 0 ? is_row_name(column.name) : !std::ranges::is_sorted(join.rows))
      matching.failure =
          Warning("has a column ", excerpt(column.name), " that may give the rows of ", first.path,
                  join.unmatched > 0 ? ", but not each of them once" : ", in another order", key_cures());
  }
  return matching;
}

/// What one column of each file shows: a join if it has `first_keys` and no `failure`, a failure, or nothing.
inline RowMatching match_columns(const KeyView& a, const KeyView& b, const std::string& first_path, Index& recognised) {
  const bool stated = a.kind == KeyKind::stated || b.kind == KeyKind::stated, counterparts = are_counterparts(a, b);
  if (!stated && a.keys.size() == b.keys.size() && a.counts_rows() && b.counts_rows()) return {};
  // Keys that repeat, such as a camera's, confirm no order, but neither do they speak against it.
  const bool confirms = stated || (a.kind == KeyKind::words && is_key_name(a.name));
  if (a.keys == b.keys) return confirms || a.all_differ() ? RowMatching{{}, "key", &a, &b} : RowMatching{};
  // An identity or a table's own index meets other keys by chance, unless they all match as they stand.
  const bool must_be_exact = !counterparts && std::max(a.kind, b.kind) >= KeyKind::identities;
  if (must_be_exact && (std::ranges::count(b.keys, a.keys[0]) == 0 || !a.all_differ())) return {};
  KeyJoin join = join_keys(a.keys, b.keys);
  recognised = std::ssize(a.keys) - std::ranges::count(join.rows, kNoSuchKey);
  const bool have_words = std::min(a.kind, b.kind) == KeyKind::words;
  if (join.unmatched > 0) {
    const bool meant =
        counterparts ? recognised > 0 : have_words && !must_be_exact && 2 * recognised > std::ssize(a.keys);
    if (!stated && !meant && !(names_rows(a) && names_rows(b))) return {};
    return {.second_keys = &b,
            .failure = Warning(join.failure, ", and ", join.unmatched, " of the ", a.keys.size(), " keys of ",
                               first_path, " are unmatched", cure("give each one row"), key_cures()),
            .repeats_a_key = std::ranges::count(b.keys, a.keys[join.first_unmatched]) > 1};
  }
  if ((must_be_exact && join.joined_by != "key") || (!counterparts && !have_words && !a.all_differ())) return {};
  if (counterparts || have_words || !(may_number_rows(a) || may_number_rows(b)))
    return {std::move(join.rows), join.joined_by, &a, &b};
  if (std::ranges::is_sorted(join.rows)) return {};
  return {.failure = Warning("has in column ", excerpt(b.name), " the numbers of column ", excerpt(a.name), " of ",
                             first_path, ", in another order", key_cures())};
}

/// The surest pair of columns that joins every row does so. Failing that, any two that should have joined are a
/// failure. Rows go by their order only where no keys show otherwise, and the caller then compares the lengths.
inline RowMatching match_rows(const KeyedFile& first, const KeyedFile& second, bool by_order) {
  if (by_order) return {.joined_by = "order, as asked"};
  const auto only_counts = [](const KeyView& column) {
    return column.kind == KeyKind::positions && column.counts_rows();
  };
  if (std::ranges::all_of(first.columns, only_counts)) return match_row_numbers(first, second);
  RowMatching failed;
  Index most_recognised = -1;
  for (const bool counterparts : {true, false}) {
    if (most_recognised > 0) break;  // a chance match must not hide that counterparts match in part
    for (const KeyView& a : first.columns)
      for (const KeyView& b : second.columns) {
        if (are_counterparts(a, b) != counterparts) continue;
        Index recognised = 0;
        RowMatching tried = match_columns(a, b, first.path, recognised);
        if (tried.first_keys != nullptr) return tried;
        if (tried.failure.empty() || recognised <= most_recognised) continue;
        failed = std::move(tried);
        most_recognised = recognised;
      }
  }
  return failed;
}

}  // namespace pairrank::detail
