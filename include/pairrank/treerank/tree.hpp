#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/roc/curve.hpp>
#include <pairrank/treerank/detail/router.hpp>
#include <pairrank/treerank/detail/row_scoring.hpp>
#include <pairrank/treerank/tree_node.hpp>

namespace pairrank {

/// An oriented binary tree of cells, whose leaves are ranked from left to right. With L leaves the scores are
/// L, L - 1, ..., 1: the order of the thesis's Eq. 5.30, kept exact at any depth.
class RankingTree {
 public:
  /// `nodes[0]` is the root. @throws std::invalid_argument unless the nodes, and the tests of each rule, make a tree
  /// that reads features below `columns` and holds finite numbers.
  RankingTree(Index columns, std::vector<TreeNode> nodes) : columns_(columns), nodes_(std::move(nodes)) {
    check();
    places_.resize(nodes_.size());
    for (std::vector<int> open{0}; !open.empty();) {
      const int at = open.back();
      open.pop_back();
      if (nodes_[at].is_leaf()) {
        places_[at] = int(leaves_.size());
        leaves_.push_back(at);
      } else {
        open.insert(open.end(), {nodes_[at].right, nodes_[at].left});
      }
    }
    flat_ = detail::FlatTree(nodes_, leaves_);
  }

  [[nodiscard]] Index columns() const { return columns_; }
  [[nodiscard]] const std::vector<TreeNode>& nodes() const { return nodes_; }
  /// The leaves' positions in `nodes()`, from the highest score to the lowest.
  [[nodiscard]] const std::vector<int>& leaves() const { return leaves_; }

  /// The training AUC that a node's split adds (Eq. 5.31); 0 for a leaf.
  [[nodiscard]] double auc_gain(Index node) const {
    const TreeNode& cell = nodes_.at(node);
    if (cell.is_leaf()) return 0;
    return detail::auc_gain(detail::masses_of(nodes_[cell.left]), detail::masses_of(nodes_[cell.right]));
  }

  /// (0, 0), then the training rates on accepting each further leaf. The tree's ROC joins them by segments.
  [[nodiscard]] std::vector<RocPoint> roc_knots() const {
    std::vector<RocPoint> knots(1);
    for (auto score = double(leaves_.size()); const int leaf : leaves_)
      knots.push_back({std::min(1.0, knots.back().fpr + nodes_[leaf].negative_share),
                       std::min(1.0, knots.back().tpr + nodes_[leaf].positive_share), score--});
    return knots;
  }

  /// The area under `roc_knots()`.
  [[nodiscard]] double training_auc() const {
    double area = 0.5;
    for (Index node = 0; node < std::ssize(nodes_); ++node) area += auc_gain(node);
    return area;
  }

  /// The score of one row; `item_scores` takes many.
  template <RealMatrix Vector>
  [[nodiscard]] double operator()(const Vector& row) const {
    return detail::score_in_blocks<typename Vector::Scalar>("RankingTree", *this,
                                                            detail::single_row("RankingTree", row))[0];
  }

 private:
  friend struct detail::TreeAccess;

  void check() const {
    constexpr std::string_view kName = "RankingTree";
    detail::check_feature_count(kName, "columns", columns_);
    if (nodes_.empty()) reject(kName, option("nodes"), " is empty", cure("pass at least the root"));
    detail::TreeLinks links(kName, "node", std::ssize(nodes_));
    for (Index at = 0; const TreeNode& node : nodes_) {
      detail::check_rate(kName, "positive_share", node.positive_share);
      detail::check_rate(kName, "negative_share", node.negative_share);
      detail::check_at_least(kName, "examples", node.examples, 0);
      if (node.left != TreeNode::kNone || node.right != TreeNode::kNone) {
        links.follow(at, node.left);
        links.follow(at, node.right);
        detail::check_rule(kName, node.rule, columns_);
      }
      ++at;
    }
    links.finish();
  }

  /// Calls `visit(tree, row, place)` with each row's leaf in each tree, counted from the left, tree after tree.
  static void route(std::span<const RankingTree> trees, const RowMatrix<float>& features, auto visit) {
    // With few rows, several trees are walked together to keep enough walks in flight.
    const Index together = detail::divide_up(128, features.rows());
    detail::FlatWalks walks;
    for (Index first = 0; first < std::ssize(trees); first += together) {
      const auto group = trees.subspan(first, std::min(together, std::ssize(trees) - first));
      walks.clear();
      for (const RankingTree& tree : group)
        if (!tree.flat_.steps.empty()) walks.start(tree.flat_, features);
      const detail::FlatStep* const* end = walks.finish(features).data();
      for (Index number = first; const RankingTree& tree : group) {
        if (tree.flat_.steps.empty()) {
          const std::vector<int> ends = detail::route_by_cells(tree.nodes_, features);
          for (Index row = 0; row < features.rows(); ++row) visit(number, row, tree.places_[ends[row]]);
        } else {
          for (Index row = 0; row < features.rows(); ++row) visit(number, row, *end++ - tree.flat_.steps.data());
        }
        ++number;
      }
    }
  }

  void score_block(const RowMatrix<float>& features, double* scores) const {
    route({this, 1}, features,
          [&](Index, Index row, Index place) { scores[row] = double(std::ssize(leaves_) - place); });
  }

  Index columns_;
  std::vector<TreeNode> nodes_;
  std::vector<int> leaves_;
  std::vector<int> places_;
  detail::FlatTree flat_;
};

/// A score for each row, ready for `roc_curve`.
/// @throws std::invalid_argument for rows of another width, or a value that is not a finite `float`.
template <RealMatrix Rows>
[[nodiscard]] Eigen::VectorXd item_scores(const Rows& rows, const RankingTree& model) {
  return detail::score_in_blocks<typename Rows::Scalar>("item_scores", model, rows.matrix());
}

}  // namespace pairrank
