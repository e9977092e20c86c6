#pragma once

#include <vector>

#include "app/inputs/samples.hpp"

namespace pairrank::app {

/// Warns if rounding is large enough to reorder the scores. It comes after the work, which names any bad row.
std::vector<Warning> resolution_warnings(const Samples& samples);

}  // namespace pairrank::app
