#pragma once

#include <cstdint>

#include <pairrank/treerank/rules.hpp>

namespace pairrank {

/// A cell of a ranking tree. Everything under its left child ranks above everything under its right child.
struct TreeNode {
  static constexpr int kNone = -1;

  double positive_share = 1;  ///< G: the cell's share of the weight of the training positives (or genuine pairs).
  double negative_share = 1;  ///< H: the same for the negatives (or impostor pairs).
  std::int64_t examples = 0;  ///< How many distinct training examples reached the cell.
  int left = kNone;           ///< Positions of the children, after this node's; both `kNone` for a leaf.
  int right = kNone;
  SplitRule rule{};  ///< Unused in a leaf.

  [[nodiscard]] bool is_leaf() const { return left == kNone; }
};

namespace detail {

struct ClassMasses {
  double positive = 0;
  double negative = 0;
};

/// Eq. 5.31 rearranged: the AUC that ranking `left` above `right` adds to leaving them tied.
inline double auc_gain(ClassMasses left, ClassMasses right) {
  return (left.positive * right.negative - right.positive * left.negative) / 2;
}

inline ClassMasses masses_of(const TreeNode& node) { return {node.positive_share, node.negative_share}; }

}  // namespace detail
}  // namespace pairrank
