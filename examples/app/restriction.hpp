#pragma once
// An option that goes with only some choices of another.

#include <algorithm>
#include <string>
#include <vector>

namespace pairrank::app {

/// As `trees` goes only with the method "forest".
struct Restriction {
  std::string name;
  bool given;
  std::vector<std::string> choices;

  [[nodiscard]] bool excludes(const std::string& chosen) const {
    return given && std::ranges::count(choices, chosen) == 0;
  }
};

inline std::string with_commas(const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) text += (text.empty() ? "" : ", ") + name;
  return text;
}

}  // namespace pairrank::app
