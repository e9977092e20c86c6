#pragma once
// What makes a comparison of probes with a gallery impossible, or look better or worse than it is.

#include "app/inputs/samples.hpp"

namespace pairrank::app {

void check_same_width(const Embeddings& gallery, const Embeddings& probes);

/// Refuses sessions, or any groups that are wanted, which only one side has.
void check_same_labels(const Embeddings& gallery, const Embeddings& probes, bool with_groups);

inline constexpr Index kNoCopy = -1;

/// For each probe, a gallery row of its identity that is surely the same sample, or `kNoCopy`.
std::vector<Index> sure_copies(const Embeddings& gallery, const Embeddings& probes);

/// Keeps each probe from meeting its own copy in the gallery. A gallery that is just the probes again is removed, so
/// that each row meets the others once, unless it `must_stay`.
void leave_out_self_matches(Samples& samples, const Reading& reading, bool must_stay);

/// For rows in which a probe's copy cannot be left out. `harm` says what it would do there.
void refuse_copies_in(const Embeddings& others, const Embeddings& probes, const Reading& reading, const char* harm);

/// A session that no real one is likely to equal.
std::string session_of_one_row(Index row);

}  // namespace pairrank::app
