#pragma once
// Decides how the rows of a second file belong to those of a first: by which keys, or by their order.

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/core/sort.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/files/input_file.hpp>
#include <pairrank/io/detail/keys/key_columns.hpp>
#include <pairrank/io/detail/text/cell_text.hpp>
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
  bool repeats_a_key = false;  ///< Whether the failure is that the second file has a key twice.
  Warning doubt{};             ///< Why the order may be wrong, said of the second file.
  Warning failure{};           ///< Why the rows cannot be matched. It reads on from the second file's name.
};

/// What it shows that two columns have the same keys, or only some of them.
enum class KeyEvidence {
  firm,        ///< They are the same keys, so a partial match is a fault.
  likely,      ///< A number may match a file name by chance, so a few matches show nothing.
  exact_only,  ///< Only a complete match of the keys as they stand shows anything.
  weak,        ///< Both may just number their own rows.
};

inline KeyEvidence evidence_of(const KeyView& a, const KeyView& b) {
  using enum KeyKind;
  const KeyKind surer = std::min(a.kind, b.kind), other = std::max(a.kind, b.kind);
  if (surer == stated && other != identities) return KeyEvidence::firm;
  if (other == identities || (surer == words && other == positions)) return KeyEvidence::exact_only;
  if (surer == words) return other == words ? KeyEvidence::firm : KeyEvidence::likely;
  const bool shared_name = other == numbers && same_name(a.name, b.name);
  const bool shared_index = surer == positions && !a.counts_rows() && !b.counts_rows();
  if (shared_name) return KeyEvidence::firm;
  // Numbers above the count of the rows cannot just be numbering them.
  const auto passes_the_rows = [](const KeyView& column) {
    return std::ranges::any_of(column.keys, [&](auto key) { return parse_number(key) > double(column.keys.size()); });
  };
  if (other == numbers && passes_the_rows(a) && passes_the_rows(b)) return KeyEvidence::exact_only;
  return shared_index ? KeyEvidence::likely : KeyEvidence::weak;
}

class RowMatcher {
 public:
  RowMatcher(KeyedFile first, KeyedFile second) : first_(std::move(first)), second_(std::move(second)) {}

  RowMatching match() && {
    if (first_.columns.empty()) return match_row_numbers();
    std::vector<Candidate> candidates;
    for (const KeyView& a : first_.columns)
      for (const KeyView& b : second_.columns)
        candidates.push_back({&a, &b, evidence_of(a, b), std::ranges::count(b.keys, a.keys[0]) > 0});
    // Among equally sure kinds, columns that share a key as it stands go first, which spares looser comparisons.
    insertion_sort(std::span(candidates), [](const Candidate& c) { return std::pair(c.rank(), !c.shares_a_key); });
    for (const Candidate& candidate : candidates) {
      if (!fault_.failure.empty() && candidate.evidence >= KeyEvidence::exact_only) break;
      if (RowMatching found; joins(candidate, found)) return found;
    }
    if (!fault_.failure.empty()) return std::move(fault_);
    return {.doubt = std::move(doubt_)};
  }

 private:
  struct Candidate {
    const KeyView* first;
    const KeyView* second;
    KeyEvidence evidence;
    bool shares_a_key;

    [[nodiscard]] std::pair<bool, KeyKind> rank() const { return {evidence >= KeyEvidence::exact_only, first->kind}; }
  };

  [[nodiscard]] bool equally_long() const { return first_.rows == second_.rows; }

  bool joins(const Candidate& candidate, RowMatching& found) {
    using enum KeyEvidence;
    const auto& [a, b, evidence, shares_a_key] = candidate;
    const bool stated = a->kind == KeyKind::stated || b->kind == KeyKind::stated;
    if (evidence == exact_only && !shares_a_key) return false;
    if (!stated && equally_long() && a->counts_rows() && b->counts_rows()) return false;
    // Keys that repeat, such as a camera's, confirm no order, but neither do they speak against it.
    if (a->keys == b->keys) {
      found = {.joined_by = "key", .first_keys = a, .second_keys = b};
      return evidence != weak && (stated || (a->kind == KeyKind::words && is_key_name(a->name)) || a->all_differ());
    }
    KeyJoin join = join_keys(a->keys, b->keys);
    if (join.unmatched > 0) {
      note_unmatched(candidate, join, stated);
      return false;
    }
    if (evidence == exact_only && (join.joined_by != "key" || !a->all_differ())) return false;
    if (evidence == weak) {
      if (equally_long() && join.rows != all_rows(first_.rows))
        doubt_ = reordering_doubt(*b, first_.path + "'s column " + excerpt(a->name));
      return false;
    }
    found = {std::move(join.rows), join.joined_by, a, b};
    return true;
  }

  void note_unmatched(const Candidate& candidate, const KeyJoin& join, bool stated) {
    using enum KeyEvidence;
    const auto& [a, b, evidence, shares_a_key] = candidate;
    if (evidence >= exact_only) return;
    const Index recognised = first_.rows - std::ranges::count(join.rows, kNoSuchKey);
    const bool is_fault = stated || (evidence == firm ? recognised > 0 : 2 * recognised > first_.rows);
    if (is_fault && recognised > most_recognised_) {
      most_recognised_ = recognised;
      fault_ = {.first_keys = a, .second_keys = b};
      fault_.repeats_a_key = std::ranges::count(b->keys, a->keys[join.first_unmatched]) > 1;
      fault_.failure =
          Warning(join.failure, ", and ", join.unmatched, " of the ", first_.rows, " keys of ", first_.path,
                  " are unmatched", cure("give each one row, name other keys with ", option("key")),
                  cure("match the rows in order with ", option("by_order")));
    }
    const bool is_named_like_a_key = is_key_name(b->name) || all_digits(b->name);
    if (doubt_.empty() && (evidence == firm || is_named_like_a_key))
      doubt_ = Warning("its keys, such as ", excerpt(b->keys[0]), ", do not match those of ", first_.path, ", such as ",
                       excerpt(a->keys[0]), ", so rows are matched by their order",
                       cure("spell the keys alike, name others with ", option("key")),
                       cure("confirm the order with ", option("by_order")));
  }

  [[nodiscard]] static Warning reordering_doubt(const KeyView& column, const std::string& other) {
    return Warning("column ", excerpt(column.name), " has the numbers of ", other,
                   " in another order, but rows are matched by their order", cure("join them with ", option("key")),
                   cure("confirm the order with ", option("by_order")));
  }

  /// An array has no keys, but a column of the second file may give its rows, from 0 or from 1.
  [[nodiscard]] RowMatching match_row_numbers() const {
    RowMatching matching;
    for (const KeyView& column : second_.columns) {
      const bool is_stated = column.kind == KeyKind::stated;
      const bool is_identity = column.kind == KeyKind::identities;
      if (!equally_long() || is_identity || !looks_numeric(column.keys[0]) || column.counts_rows()) continue;
      const auto is_beyond = [&](std::string_view key) { return parse_number(key) > double(first_.rows); };
      if (!is_row_name(column.name) && std::ranges::any_of(column.keys, is_beyond)) continue;
      const bool from_zero = std::ranges::any_of(column.keys, [](auto key) { return parse_number(key) == 0.0; });
      std::vector<std::string> numbers;
      numbers.reserve(first_.rows);
      for (Index row = 0; row < first_.rows; ++row) numbers.push_back(std::to_string(row + (from_zero ? 0 : 1)));
      KeyJoin join = join_keys(numbers, column.keys);
      if (join.unmatched > 0 && is_row_name(column.name) && matching.doubt.empty())
        matching.doubt =
            Warning("column ", excerpt(column.name), " does not give each row of ", first_.path,
                    " once, so rows are matched by their order", cure("confirm that with ", option("by_order")));
      if (join.unmatched > 0 || join.rows == all_rows(first_.rows)) continue;
      if (is_row_name(column.name) || is_stated) {
        matching = {std::move(join.rows), from_zero ? "row number, from 0" : "row number, from 1", nullptr, &column};
        if (!is_stated || !(is_row_name(column.name) || is_index_name(column.name)))
          matching.doubt =
              Warning("column ", excerpt(column.name), " is read as the rows of ", first_.path,
                      ", which it lists out of order", cure("if it only names them, pass ", option("by_order")));
        return matching;
      }
      matching.doubt = reordering_doubt(column, "the rows of " + first_.path);
    }
    return matching;
  }

  KeyedFile first_, second_;
  RowMatching fault_;
  Index most_recognised_ = -1;
  Warning doubt_;
};

/// Rows go by their order only where no keys show otherwise. The caller checks that the files are then equally long.
inline RowMatching match_rows(KeyedFile first, KeyedFile second, bool by_order) {
  if (by_order) return {.joined_by = "order, as asked"};
  return RowMatcher(std::move(first), std::move(second)).match();
}

}  // namespace pairrank::detail
