#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <pairrank/core/error.hpp>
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
  std::vector<Warning> warnings{};      ///< Doubts about this reading. Each names the file, and what would settle it.
};

/// Bytes from a file as a message may show them: short, in quotes, and free of control characters.
[[nodiscard]] inline std::string excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  std::string shown(text.substr(0, kLongest));
  std::ranges::replace_if(shown, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, '?');
  return "'" + shown + (text.size() > kLongest ? "...'" : "'");
}

/// Items with commas between them. The middle of a long list is left out.
[[nodiscard]] inline std::string abridged_list(const std::vector<std::string>& items, std::size_t most_shown) {
  std::string text;
  for (std::size_t k = 0; k < std::min(items.size(), most_shown - 1); ++k) text += (k > 0 ? ", " : "") + items[k];
  if (items.size() >= most_shown) text += (items.size() > most_shown ? ", ..., " : ", ") + items.back();
  return text;
}

namespace detail {

inline std::string quoted_list(std::vector<std::string> items, std::size_t most_shown = 12) {
  for (std::string& item : items) item = excerpt(item);
  return abridged_list(items, most_shown);
}

}  // namespace detail

}  // namespace pairrank
