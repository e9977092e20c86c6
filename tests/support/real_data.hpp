#pragma once

#include <filesystem>
#include <iostream>

namespace pairrank::testing {

inline std::filesystem::path data_file(const std::filesystem::path& name) { return PAIRRANK_DATA_DIR / name; }

/// Whether `path` is absent. If so, says it in the words that make CTest list the test as skipped; the test returns.
inline bool skipped_without(const std::filesystem::path& path) {
  if (std::filesystem::exists(path)) return false;
  std::cout << "SKIPPED: needs " << path.string() << '\n';
  return true;
}

}  // namespace pairrank::testing
