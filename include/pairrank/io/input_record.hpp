#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include <pairrank/core/types.hpp>

namespace pairrank {

/// A column of a file, and a few words on what became of it.
struct ColumnNote {
  std::string name{};  ///< From the header, or else its number from 1.
  std::string note{};

  bool operator==(const ColumnNote&) const = default;
};

/// How a reader understood one file, so that a user can check every choice that it made.
struct InputRecord {
  std::string role{};  ///< What the file gave: "embeddings", "labels", "pairs", "scores", "trials", ...
  std::string path{};
  std::string format{};                 ///< Such as "table with a header" or "Kaldi archive".
  Index rows = 0;                       ///< The rows that it holds, without a header.
  std::vector<std::string> features{};  ///< The columns read as features. Empty for an array, whose columns all are.
  std::vector<ColumnNote> used{};       ///< Other columns that were read, each with its role: "identity", "key", ...
  std::vector<ColumnNote> left_out{};   ///< Columns that were not read, each with the reason: "it holds text".
  std::string joined_by{};              ///< How its rows were matched to another file's: "order", "key", ...
  std::vector<std::string> warnings{};  ///< Doubts about this reading. Each names the file, and what would settle it.
};

namespace detail {

/// Items with commas between them. The middle of a long list is left out.
inline std::string abridged_list(const std::vector<std::string>& items, std::size_t most_shown) {
  std::string text;
  for (std::size_t k = 0; k < std::min(items.size(), most_shown - 1); ++k) text += (k > 0 ? ", " : "") + items[k];
  if (items.size() >= most_shown) text += (items.size() > most_shown ? ", ..., " : ", ") + items.back();
  return text;
}

inline std::string listed_column_notes(const std::vector<ColumnNote>& columns) {
  constexpr std::size_t kMostShown = 12;
  std::vector<std::string> items;
  items.reserve(columns.size());
  for (const ColumnNote& column : columns) items.push_back(column.name + " (" + column.note + ")");
  return abridged_list(items, kMostShown);
}

}  // namespace detail

/// The record as one line of text, without its warnings.
[[nodiscard]] inline std::string describe(const InputRecord& input) {
  constexpr std::size_t kMostFeaturesShown = 4;
  const auto counted = [](Index count, const std::string& noun) {
    return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
  };
  std::string line = input.path + ": " + input.role + ", " + counted(input.rows, "row");
  if (!input.format.empty()) line += ", " + input.format;
  if (!input.features.empty())
    line += "; " + counted(std::ssize(input.features), "feature") + ": " +
            detail::abridged_list(input.features, kMostFeaturesShown);
  if (!input.used.empty()) line += "; read: " + detail::listed_column_notes(input.used);
  if (!input.left_out.empty()) line += "; left out: " + detail::listed_column_notes(input.left_out);
  if (!input.joined_by.empty()) line += "; joined by " + input.joined_by;
  std::ranges::replace_if(line, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, '?');
  return line;
}

}  // namespace pairrank
