#pragma once
// What `find_suspects` takes and gives.

#include <vector>

#include <pairrank/core/progress.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/row_pair.hpp>

namespace pairrank {

struct SuspectOptions {
  Index count = 20;  ///< How many rows, and how many pairs of identities, to list.
  int threads = 0;   ///< 0 means one for each core. No result depends on it.
  ProgressCallback progress{};
};

/// A row that is unlike the other rows of its identity, its mates.
struct SuspectRow {
  Index row = 0;  ///< Of the embeddings, or of the probes.
  /// How many mates it has. With one, the fault may lie in either row.
  Index mates = 0;
  double mate_score = 0;  ///< The median of its scores with them.
  /// The most similar row of another identity, in the gallery if there is one. It may be who this row really is.
  Index nearest_row = 0;
  double nearest_score = 0;

  friend bool operator==(const SuspectRow&, const SuspectRow&) = default;
};

/// The most suspect come first.
struct Suspects {
  std::vector<SuspectRow> rows{};
  /// Two identities that may be one person, each named by its most typical row, with the median of the scores between
  /// the rows of one and those of the other.
  std::vector<ScoredPair> identities{};
};

}  // namespace pairrank
