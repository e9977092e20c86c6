#pragma once
// The tables of a report, for a terminal.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

#include <pairrank/io/report.hpp>

namespace pairrank {
namespace detail {

/// Continuation bytes of UTF-8 take no room.
inline std::size_t terminal_width(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
}

inline std::string aligned_line(const std::vector<std::string>& cells, const std::vector<std::size_t>& widths) {
  std::string line;
  for (std::size_t k = 0; k < cells.size(); ++k) {
    const std::string padding(widths[k] - terminal_width(cells[k]), ' ');
    line += "  " + (k == 0 ? cells[k] + padding : padding + cells[k]);
  }
  std::ranges::replace_if(line, [](unsigned char byte) { return byte < ' '; }, ' ');
  return line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
}

}  // namespace detail

/// 87307271 becomes 87,307,271.
[[nodiscard]] inline std::string count_text(std::int64_t count) {
  std::string text = std::to_string(count);
  const int sign_length = count < 0 ? 1 : 0;
  for (auto at = std::ssize(text) - 3; at > sign_length; at -= 3) text.insert(at, 1, ',');
  return text;
}

/// Indented, with the first column aligned to the left and the others to the right. Control characters become spaces.
[[nodiscard]] inline std::string to_text(const ReportTable& table) {
  std::vector<std::vector<std::string>> rows = table.rows;
  if (!table.header.empty()) rows.insert(rows.begin(), table.header);
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t k = 0; k < row.size(); ++k) widths[k] = std::max(widths[k], detail::terminal_width(row[k]));
  }
  std::string text = table.caption.empty() ? "" : "  " + table.caption + '\n';
  for (const auto& row : rows) text += detail::aligned_line(row, widths);
  return text;
}

/// Without its plots.
[[nodiscard]] inline std::string to_text(const ReportSection& section) {
  std::string text = section.heading.empty() ? "" : section.heading + '\n';
  for (std::size_t k = 0; k < section.tables.size(); ++k) text += (k > 0 ? "\n" : "") + to_text(section.tables[k]);
  for (const std::string& note : section.notes) text += "  " + note + '\n';
  return text;
}

}  // namespace pairrank
