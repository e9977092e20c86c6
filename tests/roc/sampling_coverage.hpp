#pragma once

#include <vector>

#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/pair_roc.hpp>
#include <pairrank/roc/sampling_intervals.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {

/// The share of the first `seeds` seeds for which the sampling interval at `max_fpr` holds the exact TPR.
inline double sampling_coverage(const RowMatrix<float>& rows, const std::vector<int>& identities,
                                PairRocOptions options, int seeds) {
  const double fpr = options.max_fpr;
  const double exact = pair_roc(rows, identities, Cosine{}, {.max_fpr = fpr}).at_fpr(fpr).tpr;
  int held = 0;
  for (int seed = 0; seed < seeds; ++seed) {
    options.seed = seed;
    held += int(tpr_sampling_interval(pair_roc(rows, identities, Cosine{}, options), fpr).contains(exact));
  }
  UNSCOPED_INFO(held << " of " << seeds << " intervals hold the exact TPR");
  return double(held) / seeds;
}

}  // namespace pairrank::testing
