#pragma once

#include <cmath>
#include <string>
#include <string_view>

#include <pairrank/io/detail/text/cell_text.hpp>

namespace pairrank {

/// A label as a cell of a CSV file, quoted if need be. One that a spreadsheet would run as a formula gets a leading
/// apostrophe; numbers such as -1 do not.
[[nodiscard]] inline std::string csv_cell(std::string_view text) {
  const std::string_view start = detail::trimmed(text).substr(0, 1);
  const bool is_formula =
      start.find_first_of("=+-@\r\n") == 0 && !std::isfinite(detail::parse_number(text).value_or(NAN));
  std::string cell = is_formula ? "'" : "";
  for (const char byte : text) cell.append(byte == '"' ? 2 : 1, byte);
  const bool plain = cell.find_first_of(",;\"\t\r\n") == std::string::npos && detail::trimmed(text) == text &&
                     !detail::marks_missing(text);
  return plain ? cell : '"' + cell + '"';
}

/// The shortest text that reads back as the same `double`.
[[nodiscard]] inline std::string csv_cell(double value) { return detail::shortest_text(value); }

}  // namespace pairrank
