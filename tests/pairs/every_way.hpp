#pragma once

#include <vector>

#include <pairrank/pairs/scores.hpp>

#include "support/catch.hpp"
#include "support/instruction_sets.hpp"

namespace pairrank::testing {

inline std::vector<RowPair> every_ordered_pair(Index rows, Index columns) {
  std::vector<RowPair> pairs;
  pairs.reserve(rows * columns);
  for (Index i = 0; i < rows * columns; ++i) pairs.push_back({i / columns, i % columns});
  return pairs;
}

/// Every probe against every gallery item, in tiles and as a list, on each instruction set.
void check_tiles_and_lists(const auto& probes, const auto& gallery, const auto& similarity,
                           const RowMatrix<double>& expected) {
  const auto pairs = every_ordered_pair(expected.rows(), expected.cols());
  for_each_instruction_set([&] {
    CHECK(score_matrix(probes, gallery, similarity) == expected);
    CHECK(pair_scores(probes, gallery, pairs, similarity) == expected.reshaped<Eigen::RowMajor>());
  });
}

}  // namespace pairrank::testing
