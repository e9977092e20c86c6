#pragma once
// A matrix of scores in the place of embeddings. Each row becomes its own number, which a matcher then looks up.

#include <optional>

#include "app/inputs/samples.hpp"

namespace pairrank::app {

/// One column that holds 0, 1, 2, ...
StoredMatrix row_numbers(Index rows);

/// Takes the scores out of `rows`, and leaves their numbers. A `gallery` has a row for each column of the scores,
/// and is removed if it is plainly the rows again.
Matcher matcher_of_scores(Embeddings& rows, std::optional<Embeddings>& gallery);

/// Decides whether the two orders of a pair are two pairs, keeps rows from meeting themselves, and refuses distances
/// unless the scores are to count `as_listed`.
void settle_score_matrix(Samples& samples, const StoredMatrix& scores, bool as_listed);

}  // namespace pairrank::app
