#pragma once
// A forest's score as a differentiable model, so that the penalties of chapter 10 can train it.
//
// The trees stay as they are. The score becomes a gain times the forest's own, plus an offset for each large cell that
// the row passes on its way down each tree. A cell's offset moves all the leaves under it together, so weight decay
// prefers a few broad changes to many narrow ones.

#include <cmath>
#include <iterator>
#include <span>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/treerank/forest.hpp>

namespace pairrank::detail {

/// The cells of a forest that have an offset, numbered tree after tree, each after its parent.
class LargeCells {
 public:
  static constexpr Index kNoParent = -1;

  explicit LargeCells(std::span<const RankingTree> trees) {
    for (const RankingTree& tree : trees) add_tree(tree);
  }

  [[nodiscard]] Index count() const { return std::ssize(parents_); }
  [[nodiscard]] Index trees() const { return std::ssize(roots_); }
  [[nodiscard]] Index parent(Index cell) const { return parents_[cell]; }
  [[nodiscard]] Index root(Index tree) const { return roots_[tree]; }
  /// The smallest of these cells that holds a leaf, counted from the tree's root.
  [[nodiscard]] Index around(Index tree, Index leaf) const { return around_leaves_[tree][leaf]; }

 private:
  /// Of a tree's examples. The offsets of smaller cells would fit noise, and take most of the time.
  static constexpr double kLeastShare = 1. / 128;

  void add_tree(const RankingTree& tree) {
    const std::vector<TreeNode>& nodes = tree.nodes();
    const Index root = count();
    roots_.push_back(root);
    parents_.push_back(kNoParent);
    std::vector<Index> cell_of_node(nodes.size(), root);
    for (Index node = 0; node < std::ssize(nodes); ++node) {
      if (nodes[node].is_leaf()) continue;
      for (const int child : {nodes[node].left, nodes[node].right}) {
        const bool is_large = double(nodes[child].examples) >= kLeastShare * double(nodes[0].examples);
        cell_of_node[child] = is_large ? count() : cell_of_node[node];
        if (is_large) parents_.push_back(cell_of_node[node]);
      }
    }
    std::vector<Index>& around = around_leaves_.emplace_back();
    for (const int leaf : tree.leaves()) around.push_back(cell_of_node[leaf] - root);
  }

  std::vector<Index> parents_;
  std::vector<Index> roots_;
  std::vector<std::vector<Index>> around_leaves_;
};

/// Models `DifferentiableModel`. Its input row holds `LargeCells::around` for each tree, then the forest's score.
/// The parameters are the cells' offsets, then the gain.
class CellCorrections {
 public:
  using Scalar = float;
  /// A number for each cell, as room to work in.
  using Tape = std::vector<float>;

  /// `cells` must outlive this. The gain starts at 1 and the offsets at 0, which ranks as the forest does.
  explicit CellCorrections(const LargeCells& cells)
      : cells_(&cells), parameters_(Eigen::VectorXf::Unit(cells.count() + 1, cells.count())) {}

  Eigen::VectorXf& parameters() { return parameters_; }
  [[nodiscard]] float gain() const { return parameters_[cells_->count()]; }

  /// Writes what each cell adds to the score of a row that ends in it.
  void add_up_offsets(std::vector<float>& totals) const {
    totals.resize(cells_->count());
    const float scale = offset_scale();
    for (Index cell = 0; cell < cells_->count(); ++cell) {
      const Index parent = cells_->parent(cell);
      totals[cell] = parent == LargeCells::kNoParent ? 0 : totals[parent] + scale * parameters_[cell];
    }
  }

  RowMatrix<float> forward(const RowsRef<float>& rows, Tape& totals) const {
    add_up_offsets(totals);
    RowMatrix<float> scores(rows.rows(), 1);
    for (Index row = 0; row < rows.rows(); ++row) {
      float score = gain() * rows(row, cells_->trees());
      for (Index tree = 0; tree < cells_->trees(); ++tree) score += totals[cell_of(rows, row, tree)];
      scores(row, 0) = score;
    }
    return scores;
  }

  void backward(const RowsRef<float>& rows, const Tape& /*totals*/, RowMatrix<float>& slopes,
                Eigen::VectorXf& gradient) const {
    std::vector<float> in_cell(cells_->count());
    for (Index row = 0; row < rows.rows(); ++row) {
      gradient[cells_->count()] += slopes(row, 0) * rows(row, cells_->trees());
      for (Index tree = 0; tree < cells_->trees(); ++tree) in_cell[cell_of(rows, row, tree)] += slopes(row, 0);
    }
    const float scale = offset_scale();
    for (Index cell = cells_->count() - 1; cell >= 0; --cell) {
      const Index parent = cells_->parent(cell);
      if (parent == LargeCells::kNoParent) continue;
      gradient[cell] += scale * in_cell[cell];
      in_cell[parent] += in_cell[cell];
    }
  }

 private:
  /// With it, a weight decay means the same for any number of trees.
  [[nodiscard]] float offset_scale() const { return 1 / std::sqrt(float(cells_->trees())); }

  [[nodiscard]] Index cell_of(const RowsRef<float>& rows, Index row, Index tree) const {
    return cells_->root(tree) + Index(rows(row, tree));
  }

  const LargeCells* cells_;
  Eigen::VectorXf parameters_;
};

}  // namespace pairrank::detail
