#pragma once

#include <concepts>
#include <cstdint>
#include <numeric>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/treerank/rules.hpp>

namespace pairrank {

/// The cost-sensitive classification problem of one cell of a ranking tree. It has examples of both classes.
struct TreeCell {
  RowMatrix<float> features{};           ///< A row for each item, or for each pair after the symmetric map.
  std::vector<std::uint8_t> positive{};  ///< 1 for a positive item or a genuine pair, else 0.
  std::vector<double> costs{};           ///< The cost of misclassifying each example. Each class's costs add up to 1.
  std::vector<int> columns{};            ///< The features to use, ascending: all of them, or a forest's draw.
  Index min_leaf = 1;                    ///< A split that leaves fewer examples on a side is discarded.
  std::uint64_t seed = 0;                ///< For a learner that draws.
};

/// A cost-sensitive learner that splits the cells of a ranking tree. The split gains AUC in proportion to 1 minus the
/// cost of the examples that it misclassifies (Eq. 5.31); a cell stays a leaf unless that is above 0.
/// Laws: the result depends on the cell alone and does not refer to it, and concurrent calls are safe.
/// A learner that returns a `ThresholdRule` or a `LinearRule` gives trees that can be saved.
template <class L>
concept LeafRank = requires(const L& leafrank, const TreeCell& cell) {
  { leafrank(cell) } -> CellClassifier;
};

namespace detail {

/// A threshold that `low` is at most and `high` is above, for low < high.
template <Real Scalar>
Scalar threshold_between(Scalar low, Scalar high) {
  const Scalar middle = std::midpoint(low, high);
  return middle < high ? middle : low;
}

}  // namespace detail
}  // namespace pairrank
