#pragma once
// A whole vector in one cell, as pandas saves a column of lists, arrays or tensors.

#include <cstddef>
#include <string_view>
#include <vector>

#include <pairrank/io/detail/text/cell_text.hpp>

namespace pairrank::detail {

/// The text between the brackets of [1, 2], (1, 2), {1,2}, c(1, 2), array([1, 2], dtype=float32) or tensor([[1, 2]]).
/// Text without brackets is returned whole.
inline std::string_view inside_brackets(std::string_view text) {
  const std::size_t open = text.find('['), close = text.rfind(']');
  const bool wrapped = open == 0 || text.starts_with("array(") || text.starts_with("tensor(");
  if (wrapped && close != std::string_view::npos && open < close && (open > 0 || text.ends_with(']')))
    return text.substr(open + 1, close - open - 1);
  if (text.starts_with("c(")) text.remove_prefix(1);
  const bool enclosed =
      (text.starts_with('(') && text.ends_with(')')) || (text.starts_with('{') && text.ends_with('}'));
  return enclosed ? text.substr(1, text.size() - 2) : text;
}

/// Appends a cell's numbers to `values`, and returns the first word that is not a number, if there is one.
inline std::string_view parse_vector_cell(std::string_view text, std::vector<double>& values) {
  const auto separates = [](char c) {
    return c == ' ' || c == ',' || c == ';' || c == '|' || c == '\t' || c == '\n' || c == '\r' || c == '[' || c == ']';
  };
  const std::string_view list = inside_brackets(text);
  for (std::size_t start = 0, end = 0; start < list.size(); start = end + 1) {
    for (end = start; end < list.size() && !separates(list[end]);) ++end;
    const std::string_view word = list.substr(start, end - start);
    if (word.empty()) continue;
    // NumPy 2 prints a list of its scalars as [np.float32(0.5), ...].
    const bool typed = word.starts_with("np.") && word.find('(') != std::string_view::npos;
    const auto value = parse_number(typed ? inside_brackets(word.substr(word.find('('))) : word);
    if (!value) return word;
    values.push_back(*value);
  }
  return {};
}

/// How many numbers a cell lists, up to any damage, or 0 if it is no list. Without brackets it takes three numbers
/// and a point, so that a decimal comma or a telephone number is no list.
inline std::size_t vector_cell_length(std::string_view text) {
  if (text.find_first_of(" ,;|") == std::string_view::npos) return 0;
  std::vector<double> values;
  const bool whole = parse_vector_cell(text, values).empty();
  if (inside_brackets(text) != text) return values.size() >= 2 ? values.size() : 0;
  return whole && values.size() >= 3 && text.find('.') != std::string_view::npos ? values.size() : 0;
}

/// Whether a cell is the start of a list that the delimiter cut up, such as "[0.5" or "embedding: [0.5".
inline bool starts_cut_vector(std::string_view text) {
  const std::size_t open = text.rfind('[');
  return open != std::string_view::npos && looks_numeric(trimmed(text.substr(open + 1)));
}

}  // namespace pairrank::detail
