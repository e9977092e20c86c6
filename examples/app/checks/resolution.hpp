#pragma once

#include "app/inputs/samples.hpp"

namespace pairrank::app {

/// Widens rows whose scores would be reordered by rounding in `float`, and refuses those for which `double` is too
/// coarse as well.
void ensure_resolution(Samples& samples);

}  // namespace pairrank::app
