#pragma once

#include <string>
#include <vector>

namespace pairrank::app {

struct ReportTable {
  std::string caption{};
  std::vector<std::string> header{};             ///< Empty for a list of names and values.
  std::vector<std::vector<std::string>> rows{};  ///< The first cell of a row names it.
  std::vector<std::vector<double>> shades{};     ///< Optionally, from 0 to 1 for each cell, as in a heat map.
};

/// For a terminal: indented, with the first column aligned to the left and the others to the right.
std::string to_text(const ReportTable& table);

}  // namespace pairrank::app
