#pragma once
// What goes over each probe's search once it is made, `read_searches` included.

#include "app/identify.hpp"
#include "app/inputs/samples.hpp"

namespace pairrank::app {

void check_questions(const SearchQuestions& asked);

/// A line for each candidate of each probe, in the request's file `out`.
void write_candidates(const IdentifyRequest& request, const Identification& found, const Samples& samples);

/// Gives the candidates the row numbers that they had before any rows were dropped.
void number_candidates_as_given(Identification& found, const Samples& samples, const Pooling& pooling);

}  // namespace pairrank::app
