#pragma once
// Options that choose among names, and options that go with only some of those choices.

#include <algorithm>
#include <string>
#include <vector>

#include "app/wording.hpp"

namespace pairrank::app {

inline std::string with_commas(const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) text += (text.empty() ? "" : ", ") + name;
  return text;
}

/// The position of `chosen`, which is the value of the option `name`.
inline int choice_among(const std::vector<std::string>& choices, const char* name, const std::string& chosen) {
  const auto found = std::ranges::find(choices, chosen);
  if (found == choices.end()) refuse(option(name), " is '", chosen, "'", cure("pass one of ", with_commas(choices)));
  return int(found - choices.begin());
}

/// As `trees` goes only with the method "forest".
struct Restriction {
  std::string name;
  bool given;
  std::vector<std::string> choices;

  [[nodiscard]] bool excludes(const std::string& chosen) const {
    return given && std::ranges::count(choices, chosen) == 0;
  }
};

/// Refuses an option that would be ignored, now that `chooser` is `chosen`.
inline void check_restrictions(const std::vector<Restriction>& all, const char* chooser, const std::string& chosen) {
  for (const Restriction& one : all)
    if (one.excludes(chosen))
      refuse(option(one.name), " does not go with ", option(chooser), " ", chosen,
             cure("it is for ", with_commas(one.choices)));
}

}  // namespace pairrank::app
