#pragma once
// Numbers that were meant the other way round, or on another scale, give figures that are exact and wrong.

#include <span>
#include <string>
#include <vector>

#include <pairrank/core/error.hpp>
#include <pairrank/roc/curve.hpp>

#include "app/inputs/samples.hpp"

namespace pairrank::app {

/// Refuses a curve that is further under chance than luck explains, unless it is to count `as_listed`. One that is only
/// a little under gives a warning. `mend` holds the file and the cures.
std::vector<Warning> check_direction(const RocCurve& curve, const Diagnostic& mend, bool as_listed);

/// Refuses the labels and the scores of one list, passed as the scores of two classes.
void check_not_labels(const ByClass<double>& scores);

/// Refuses a finite threshold that is outside the range of the similarity. `name` is its option.
void check_reachable(const char* name, std::span<const double> thresholds, const Samples& samples);

}  // namespace pairrank::app
