#pragma once
// The scores that are calibrated: from files of scores, from a matcher, from both, or from memory.

#include <string>
#include <vector>

#include <pairrank/io/system_scores.hpp>

#include "app/inputs/sources.hpp"

namespace pairrank::app {

struct NamedSystems {
  SystemScores trials{};
  std::vector<std::string> names{};    ///< One for each column of the scores.
  std::vector<std::string> remarks{};  ///< On how the trials were chosen.
};

/// Without `needs_labels`, a file with no format is a plain list of scores.
NamedSystems read_systems(const SystemsSource& source, bool needs_labels, int threads);

}  // namespace pairrank::app
