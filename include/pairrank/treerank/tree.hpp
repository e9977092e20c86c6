#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/roc/curve.hpp>
#include <pairrank/treerank/detail/row_scoring.hpp>
#include <pairrank/treerank/leafrank.hpp>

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

/// One comparison of a flattened tree. A leaf leads to itself either way, so a walk may overrun it.
struct FlatStep {
  float threshold = 0;
  std::int32_t feature = 0;
  std::array<std::int32_t, 2> jump{};  ///< How far on the next step is, for "at most" and "above".
};

/// A tree of threshold rules as one graph, in which a rule's verdicts lead straight to the children's first tests.
/// Leaves come first, from left to right. Empty if the tree has any other kind of rule.
struct FlatTree {
  std::vector<FlatStep> steps;
  int root = 0;

  FlatTree() = default;
  FlatTree(std::span<const TreeNode> nodes, std::span<const int> leaves) {
    std::vector<int> entry(nodes.size());
    int count = 0;
    for (const int leaf : leaves) entry[leaf] = count++;
    for (Index at = 0; at < std::ssize(nodes); ++at) {
      if (nodes[at].is_leaf()) continue;
      const auto* rule = std::get_if<ThresholdRule>(&nodes[at].rule);
      if (rule == nullptr || rule->tests.empty()) return;
      entry[at] = count;
      count += int(rule->tests.size());
    }
    root = entry[0];
    steps.resize(count);
    for (Index at = 0; at < std::ssize(nodes); ++at) {
      if (nodes[at].is_leaf()) continue;
      const auto target = [&](int outcome) {
        if (outcome >= 0) return entry[at] + outcome;
        return entry[outcome == ThresholdTest::kAccept ? nodes[at].left : nodes[at].right];
      };
      for (int step = entry[at]; const ThresholdTest& test : std::get<ThresholdRule>(nodes[at].rule).tests) {
        steps[step] = {test.threshold, test.feature, {target(test.at_most) - step, target(test.above) - step}};
        ++step;
      }
    }
  }
};

/// Walks many rows through flattened trees at once. The walks are independent and have no branch, so the processor
/// overlaps their loads; those that have ended are dropped every few steps.
class FlatWalks {
 public:
  void clear() { walks_.clear(); }

  /// Starts a walk for each row. Walks are numbered in the order in which they start.
  void start(const FlatTree& tree, const RowsRef<float>& features) {
    const Index first = std::ssize(walks_);
    walks_.resize(first + features.rows());
    for (Index row = 0; row < features.rows(); ++row)
      walks_[first + row] = {&tree.steps[tree.root], std::uint32_t(row * features.outerStride()),
                             std::uint32_t(first + row)};
  }

  /// The leaf at which each walk ends.
  std::span<const FlatStep* const> finish(const RowsRef<float>& features) {
    ends_.resize(walks_.size());
    const float* values = features.data();
    const FlatStep** ends = ends_.data();
    for (std::span<Walk> open = walks_; !open.empty();) {
      for (int pass = 1; pass < kStepsBetweenDrops; ++pass) {
#pragma GCC unroll 4
        for (Walk& walk : open) walk.step = next(walk, values);
      }
      Walk* kept = open.data();
      for (Walk walk : open) {
        walk.step = next(walk, values);
        ends[walk.number] = walk.step;
        *kept = walk;
        kept += Index(walk.step->jump[0] != 0);
      }
      open = open.first(kept - open.data());
    }
    return ends_;
  }

 private:
  static constexpr int kStepsBetweenDrops = 5;

  struct Walk {
    const FlatStep* step;
    std::uint32_t offset;
    std::uint32_t number;
  };

  static const FlatStep* next(const Walk& walk, const float* values) {
    const FlatStep* step = walk.step;
    return step + step->jump[std::size_t(values[walk.offset + std::uint32_t(step->feature)] > step->threshold)];
  }

  std::vector<Walk> walks_;
  std::vector<const FlatStep*> ends_;
};

/// The node at which each row ends, for rules of any kind: each cell divides its rows between its children.
inline std::vector<int> route_by_cells(std::span<const TreeNode> nodes, const RowsRef<float>& features) {
  std::vector<int> ends(features.rows());
  std::vector<Index> rows = all_rows(features.rows());
  std::vector<std::uint8_t> accepted(rows.size());
  std::vector<std::pair<int, std::span<Index>>> open{{0, rows}};
  while (!open.empty()) {
    const auto [at, held] = open.back();
    open.pop_back();
    if (held.empty()) continue;
    if (nodes[at].is_leaf()) {
      for (const Index row : held) ends[row] = at;
      continue;
    }
    apply_rule(nodes[at].rule, features, held, accepted);
    Index middle = 0;
    for (Index i = 0; i < std::ssize(held); ++i)
      if (accepted[i] != 0) std::swap(held[i], held[middle++]);
    open.emplace_back(nodes[at].left, held.first(middle));
    open.emplace_back(nodes[at].right, held.subspan(middle));
  }
  return ends;
}

}  // namespace detail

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
  friend void route(std::span<const RankingTree> trees, const RowMatrix<float>& features, auto visit) {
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

  friend void score_block(const RankingTree& tree, const RowMatrix<float>& features, double* scores) {
    route(std::span(&tree, 1), features,
          [&](Index, Index row, Index place) { scores[row] = double(std::ssize(tree.leaves()) - place); });
  }

  Index columns_;
  std::vector<TreeNode> nodes_;
  std::vector<int> leaves_;
  std::vector<int> places_;
  detail::FlatTree flat_;
};

}  // namespace pairrank
