#include <algorithm>
#include <cstddef>
#include <string_view>

#include "app/present/plain_text.hpp"
#include "app/present/table.hpp"

namespace pairrank::app {
namespace {

/// Continuation bytes of UTF-8 take no room.
std::size_t terminal_width(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
}

std::string aligned_line(const std::vector<std::string>& cells, const std::vector<std::size_t>& widths) {
  std::string line;
  for (std::size_t k = 0; k < cells.size(); ++k) {
    const std::string padding(widths[k] - terminal_width(cells[k]), ' ');
    line += "  " + (k == 0 ? cells[k] + padding : padding + cells[k]);
  }
  return line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
}

}  // namespace

std::string to_text(const ReportTable& table) {
  std::vector<std::vector<std::string>> rows = table.rows;
  if (!table.header.empty()) rows.insert(rows.begin(), table.header);
  std::vector<std::size_t> widths;
  for (auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t k = 0; k < row.size(); ++k) {
      row[k] = without_controls(row[k]);
      widths[k] = std::max(widths[k], terminal_width(row[k]));
    }
  }
  std::string text = table.caption.empty() ? "" : "  " + without_controls(table.caption) + '\n';
  for (const auto& row : rows) text += aligned_line(row, widths);
  return text;
}

}  // namespace pairrank::app
