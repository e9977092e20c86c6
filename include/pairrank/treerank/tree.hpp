#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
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

/// One comparison of a flattened tree, in 8 bytes, since a walk mostly waits for memory. The low bits of `link` name
/// the feature, and the others say how far on the step for "at most" is; that for "above" comes next. A leaf leads to
/// itself, so a walk may overrun it.
struct FlatStep {
  float threshold = std::numeric_limits<float>::infinity();
  std::uint32_t link = 0;
};

inline int feature_bits(Index columns) { return int(std::bit_width(std::uint64_t(columns - 1))); }

/// A tree of threshold rules as one graph, level by level, in which a rule's verdicts lead straight to the children's
/// first tests. Empty if the tree has any other kind of rule, or a level too long for a link.
struct FlatTree {
  std::vector<FlatStep> steps;
  std::vector<int> places;  ///< For each step that is a leaf, its place from the left.

  FlatTree() = default;
  FlatTree(std::span<const TreeNode> nodes, std::span<const int> places_of_nodes, Index columns) {
    struct Target {
      int node;
      int test;
    };
    std::vector<Target> targets{{0, 0}};
    std::vector<Index> first_pair(nodes.size());  // of the steps that a node's tests lead to
    std::vector<int> order{0};
    for (Index next = 0; next < std::ssize(order); ++next) {
      const int at = order[next];
      if (nodes[at].is_leaf()) continue;
      const auto* rule = std::get_if<ThresholdRule>(&nodes[at].rule);
      if (rule == nullptr || rule->tests.empty()) return;
      first_pair[at] = std::ssize(targets);
      const auto target = [&](int outcome) -> Target {
        if (outcome >= 0) return {at, outcome};
        return {outcome == ThresholdTest::kAccept ? nodes[at].left : nodes[at].right, 0};
      };
      for (const ThresholdTest& test : rule->tests)
        targets.insert(targets.end(), {target(test.at_most), target(test.above)});
      order.insert(order.end(), {nodes[at].left, nodes[at].right});
    }
    std::vector<FlatStep> all;
    for (const auto [at, number] : targets) {
      places.push_back(places_of_nodes[at]);
      const Index jump = first_pair[at] + 2 * Index(number) - std::ssize(all);
      FlatStep& step = all.emplace_back();
      if (nodes[at].is_leaf()) continue;
      const ThresholdTest& test = std::get<ThresholdRule>(nodes[at].rule).tests[number];
      const Index link = (jump << feature_bits(columns)) + test.feature;
      if (link > std::numeric_limits<std::uint32_t>::max()) return;
      step = {test.threshold, std::uint32_t(link)};
    }
    steps = std::move(all);
  }
};

/// Walks many rows through flattened trees at once. The walks are independent and have no branch, so the processor
/// overlaps their loads; those that have ended are dropped every few steps.
class FlatWalks {
 public:
  void clear() { walks_.clear(); }

  /// Starts a walk for each row. Walks are numbered in the order in which they start.
  void start(const FlatTree& tree, const RowMatrix<float>& features) {
    const Index first = std::ssize(walks_);
    walks_.resize(first + features.rows());
    for (Index row = 0; row < features.rows(); ++row)
      walks_[first + row] = {tree.steps.data(), std::uint32_t(row * features.cols()), std::uint32_t(first + row)};
  }

  /// The leaf at which each walk ends.
  std::span<const FlatStep* const> finish(const RowMatrix<float>& features) {
    constexpr int kFirstSteps = 8;
    constexpr int kStepsBetweenDrops = 4;
    ends_.resize(walks_.size());
    std::span<Walk> open = walks_;
    for (int steps = kFirstSteps; !open.empty(); steps = kStepsBetweenDrops) {
      for (int pass = 0; pass < steps; ++pass) advance(open, features.data(), feature_bits(features.cols()));
      for (const Walk& walk : open) ends_[walk.number] = walk.step;
      open = without_ended(open);
    }
    return ends_;
  }

 private:
  struct Walk {
    const FlatStep* step;
    std::uint32_t offset;
    std::uint32_t number;
  };

  static void advance(std::span<Walk> walks, const float* values, int bits) {
    const std::uint32_t mask = (std::uint32_t(1) << bits) - 1;
#pragma GCC unroll 4
    for (Walk& walk : walks) {
      const FlatStep step = *walk.step;
      walk.step += (step.link >> bits) + std::uint32_t(values[walk.offset + (step.link & mask)] > step.threshold);
    }
  }

  /// Reads the steps of 64 walks before it moves any: a store whose address waits on a load holds up all later loads.
  static std::span<Walk> without_ended(std::span<Walk> walks) {
    constexpr Index kWord = 64;
    Index kept = 0;
    for (Index first = 0; first < std::ssize(walks); first += kWord) {
      std::uint64_t open = 0;
      for (Index at = std::min(first + kWord, std::ssize(walks)) - 1; at >= first; --at)
        open = 2 * open + std::uint64_t(walks[at].step->link != 0);
      for (; open != 0; open &= open - 1) walks[kept++] = walks[first + std::countr_zero(open)];
    }
    return walks.first(kept);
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
    flat_ = detail::FlatTree(nodes_, places_, columns_);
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
          for (Index row = 0; row < features.rows(); ++row)
            visit(number, row, tree.flat_.places[*end++ - tree.flat_.steps.data()]);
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
