#pragma once

#include <filesystem>
#include <string>

namespace pairrank::testing {

/// The path of a file that every later release must load.
inline std::filesystem::path stored_sample(const std::string& name) {
  return PAIRRANK_SOURCE_DIR "/tests/io/samples/" + name;
}

}  // namespace pairrank::testing
