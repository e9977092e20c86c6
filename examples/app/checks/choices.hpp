#pragma once
// Options that choose among names, and options that go with only some of those choices.

#include <algorithm>
#include <string>
#include <vector>

#include "app/restriction.hpp"
#include "app/wording.hpp"

namespace pairrank::app {

/// The position of `chosen`, which is the value of the option `name`.
inline int choice_among(const std::vector<std::string>& choices, const char* name, const std::string& chosen) {
  const auto found = std::ranges::find(choices, chosen);
  if (found == choices.end()) refuse(option(name), " is '", chosen, "'", cure("pass one of ", with_commas(choices)));
  return int(found - choices.begin());
}

/// Refuses an option that would be ignored, now that `chooser` is `chosen`.
inline void check_restrictions(const std::vector<Restriction>& all, const char* chooser, const std::string& chosen) {
  for (const Restriction& one : all)
    if (one.excludes(chosen))
      refuse(option(one.name), " does not go with ", option(chooser), " ", chosen,
             cure("it is for ", with_commas(one.choices)));
}

}  // namespace pairrank::app
