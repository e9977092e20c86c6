#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iomanip>
#include <ostream>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pairrank::examples {

inline std::string fixed(double value, int decimals = 4) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << value;
  return text.str();
}

inline std::string significant(double value, int digits = 4) {
  std::ostringstream text;
  text << std::setprecision(digits) << value;
  return text.str();
}

/// 87307271 becomes 87,307,271.
inline std::string with_commas(std::int64_t count) {
  std::string text = std::to_string(count);
  for (auto at = std::ssize(text) - 3; at > (count < 0 ? 1 : 0); at -= 3) text.insert(at, 1, ',');
  return text;
}

/// Columns aligned for a terminal: the first to the left, the others to the right.
class TextTable {
 public:
  explicit TextTable(std::vector<std::string> header) { add(std::move(header)); }

  void add(std::vector<std::string> row) {
    widths_.resize(std::max(widths_.size(), row.size()));
    for (std::size_t k = 0; k < row.size(); ++k) {
      std::ranges::replace_if(row[k], [](unsigned char byte) { return byte < ' '; }, ' ');
      widths_[k] = std::max(widths_[k], width_of(row[k]));
    }
    rows_.push_back(std::move(row));
  }

  friend std::ostream& operator<<(std::ostream& out, const TextTable& table) {
    for (const auto& row : table.rows_) {
      std::string line;
      for (std::size_t k = 0; k < row.size(); ++k) {
        const std::string padding(table.widths_[k] - width_of(row[k]), ' ');
        line.append("  ").append(k == 0 ? row[k] : padding).append(k == 0 ? padding : row[k]);
      }
      out << line.substr(0, line.find_last_not_of(' ') + 1) << '\n';
    }
    return out;
  }

 private:
  /// Continuation bytes of UTF-8 take no room.
  static std::size_t width_of(std::string_view text) {
    return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
  }

  std::vector<std::vector<std::string>> rows_;
  std::vector<std::size_t> widths_;
};

}  // namespace pairrank::examples
