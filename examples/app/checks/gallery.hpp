#pragma once
// What makes a comparison of probes with a gallery impossible, or look better or worse than it is.

#include <pairrank/io/embedding_data.hpp>

namespace pairrank::app {

void check_same_width(const Embeddings& gallery, const Embeddings& probes);

/// Refuses sessions, or any groups that are wanted, which only one side has.
void check_same_labels(const Embeddings& gallery, const Embeddings& probes, bool with_groups);

/// Warns, in the gallery's record, of probes that are also its rows and of identities that are spelt in two ways.
void question_gallery(Embeddings& gallery, const Embeddings& probes);

}  // namespace pairrank::app
