#pragma once
// What the text of one cell means: a name, a number, or a whole vector, as pandas saves a column of lists or tensors.

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>
#include <version>

#ifndef __cpp_lib_to_chars
#include <cerrno>
#include <cstdlib>
#include <locale>
#endif

namespace pairrank::detail {

/// The whole of `text` as a decimal number, an infinity or a NaN, in any locale. It takes no space and no plus sign
/// in front, and nothing that would round to 0 or to infinity. libc++ lacks `std::from_chars` for doubles before
/// version 20, and Apple's for longer still.
inline std::optional<double> parse_double(std::string_view text) {
#ifdef __cpp_lib_to_chars
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
#else
  // `strtod` would also take spaces, a plus sign and hexadecimal digits.
  if (text.empty() || text.starts_with('+') || text.find_first_of(" \t\n\v\f\rxX") != std::string_view::npos)
    return std::nullopt;
  static const locale_t classic = newlocale(LC_ALL_MASK, "C", nullptr);
  const std::string terminated(text);
  char* end = nullptr;
  errno = 0;
  const double value = strtod_l(terminated.c_str(), &end, classic);
  const bool out_of_range = errno == ERANGE && (value == 0 || std::isinf(value));
  if (out_of_range || end != terminated.c_str() + terminated.size()) return std::nullopt;
#endif
  return value;
}

inline constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

inline bool all_digits(std::string_view text) { return !text.empty() && std::ranges::all_of(text, is_digit); }

inline std::string_view without_sign(std::string_view text) {
  return text.starts_with('-') || text.starts_with('+') ? text.substr(1) : text;
}

/// Without the spaces, tabs and no-break spaces at either end.
inline std::string_view trimmed(std::string_view text) {
  const auto is_visible = [](char byte) { return static_cast<signed char>(byte) > ' '; };
  if (!text.empty() && is_visible(text.front()) && is_visible(text.back())) return text;
  while (!text.empty()) {
    if (text.front() == ' ' || text.front() == '\t') {
      text.remove_prefix(1);
    } else if (text.back() == ' ' || text.back() == '\t') {
      text.remove_suffix(1);
    } else if (text.starts_with(kNoBreakSpace)) {
      text.remove_prefix(2);
    } else if (text.ends_with(kNoBreakSpace)) {
      text.remove_suffix(2);
    } else {
      break;
    }
  }
  return text;
}

constexpr char folded(char c) {
  if (c == ' ' || c == '-') return '_';
  return c >= 'A' && c <= 'Z' ? char(c - 'A' + 'a') : c;
}

/// Column names match in either letter case, and with a space, a hyphen or an underscore between words.
inline bool same_name(std::string_view a, std::string_view b) {
  return a.size() == b.size() && std::ranges::equal(a, b, [](char x, char y) { return folded(x) == folded(y); });
}

inline bool is_one_of(std::string_view text, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(names, [&](std::string_view name) { return same_name(text, name); });
}

inline std::vector<std::string> listed_names(std::string_view list) {
  std::vector<std::string> names;
  for (std::size_t start = 0, end = 0; start < list.size(); start = end + 1) {
    end = std::min(list.find(',', start), list.size());
    names.emplace_back(trimmed(list.substr(start, end - start)));
  }
  return names;
}

inline bool marks_missing(std::string_view text) {
  constexpr std::array<std::string_view, 12> kMarks{"",    "?",    "NA",   "N/A",  "n/a",  "NaN",
                                                    "nan", "-nan", "#N/A", "<NA>", "NULL", "null"};
  return std::ranges::find(kMarks, text) != kMarks.end();
}

/// As `parse_double`, with NaN for no number. Reading numbers is most of the time of reading a table. Up to 15 digits
/// and a power of ten are exact, so one division rounds as the general method does, in a third of its time.
inline double number_or_nan(std::string_view text) {
  static constexpr std::array kPowers{1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
  const int sign_length = int(text.starts_with('-'));
  const std::string_view rest = text.substr(sign_length);
  if (rest.empty() || rest.size() > kPowers.size() || rest == ".") return parse_double(text).value_or(NAN);
  std::int64_t digits = 0;
  std::size_t at = 0;
  for (; at < rest.size() && is_digit(rest[at]); ++at) digits = 10 * digits + (rest[at] - '0');
  if (at < rest.size() && rest[at] == '.') ++at;
  const std::size_t decimals = rest.size() - at;
  for (; at < rest.size() && is_digit(rest[at]); ++at) digits = 10 * digits + (rest[at] - '0');
  return at == rest.size() ? double(digits) / kPowers[decimals] * (1 - 2 * sign_length)
                           : parse_double(text).value_or(NAN);
}

/// The whole of `text` as a number with a decimal point, whatever the locale.
inline std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  return parse_double(text);
}

inline std::optional<double> parse_comma_number(std::string_view text) {
  const auto comma = text.find(',');
  if (comma == std::string_view::npos) return std::nullopt;
  std::string copy(text);
  copy[comma] = '.';
  return parse_number(copy);
}

inline bool looks_numeric(std::string_view text) {
  return !std::isnan(number_or_nan(text)) || parse_number(text) || parse_comma_number(text);
}

/// Whether `mark` could as well separate thousands, as in 1,234.
inline bool could_group_thousands(std::string_view text, char mark) {
  text = without_sign(text);
  const auto at = text.find(mark);
  return at <= 3 && text.size() == at + 4 && text.front() != '0' && all_digits(text.substr(0, at)) &&
         all_digits(text.substr(at + 1));
}

/// The shortest text that reads back as `value`.
inline std::string shortest_text(double value) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

/// A whole number has all its digits, where the shortest text of 100000 is 1e+05.
inline std::string number_as_label(double value) {
  const bool whole = std::abs(value) <= 0x1p53 && value == std::floor(value);
  return whole ? std::to_string(std::int64_t(value)) : shortest_text(value);
}

/// A comparison that failed has no score. bob writes Python's None.
inline bool marks_failure(std::string_view text) { return marks_missing(text) || text == "None"; }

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
