#pragma once

#include <string>

#include <pairrank/io/pair_list.hpp>

#include "app/inputs/samples.hpp"

namespace pairrank::app {

/// A list that is `for_scoring` needs no labels, and keeps what `write_pair_scores` needs.
PairList read_pairs(const PairFile& file, const Samples& samples, bool for_scoring);

/// Intervals, groups and comparisons take a pair's label from its identities, so the list must agree with them.
void check_pair_identities(const PairList& list, const Samples& samples);

}  // namespace pairrank::app
