#pragma once

#include <string>
#include <vector>

#include <pairrank/core/detail/toolchain.hpp>

namespace pairrank {

/// Whether a table's first row, after any title, holds the names of its columns.
enum class TableHeader {
  detect,
  present,
  absent,
  if_expected,  ///< Only if it has one of the `expected_names`, since a table of words shows no other sign of one.
};

struct TableOptions {
  char delimiter = 0;  ///< 0 detects a tab, a semicolon, a comma or spaces. A space stands for any run of blanks.
  char decimal = 0;    ///< '.' or ','; 0 detects it, and refuses numbers such as 1,234 if nothing settles them.
  TableHeader header = TableHeader::detect;
  std::vector<std::string> expected_names{};  ///< A row near the top that holds one of these is the header.
};

}  // namespace pairrank
