#pragma once

#include <cstdint>
#include <iomanip>
#include <ostream>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "app/present/figures.hpp"
#include "app/present/table.hpp"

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
inline std::string with_commas(std::int64_t count) { return app::count_text(count); }

/// A table for a terminal, filled a row at a time.
class TextTable {
 public:
  explicit TextTable(std::vector<std::string> header) : table_{.header = std::move(header)} {}

  void add(std::vector<std::string> row) { table_.rows.push_back(std::move(row)); }

  friend std::ostream& operator<<(std::ostream& out, const TextTable& table) { return out << to_text(table.table_); }

 private:
  app::ReportTable table_;
};

}  // namespace pairrank::examples
