#pragma once
// Ranking forests under the AUC and ROC constraints, which the thesis leaves open (chapter 11).

#include <algorithm>
#include <cmath>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/fairness/fit_fair_score.hpp>
#include <pairrank/treerank/fit_forest.hpp>
#include <pairrank/treerank/forest.hpp>

namespace pairrank {
namespace detail {

// A forest's score as a differentiable model, so that the penalties of chapter 10 can train it.
//
// The trees stay as they are. The score becomes a gain times the forest's own, plus an offset for each large cell that
// the row passes on its way down each tree. A cell's offset moves all the leaves under it together, so weight decay
// prefers a few broad changes to many narrow ones.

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
  explicit CellCorrections(const LargeCells& cells) : cells_(&cells), parameters_(cells.count() + 1) {
    for (Index k = 0; k < parameters_.size(); ++k) parameters_[k] = float(k == cells.count());
  }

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

// From a grown forest to the rows on which `CellCorrections` is trained, and from the trained model back to a forest.

class ForestCorrector {
 public:
  /// `forest` was grown on `examples` with `options`, and must outlive this.
  ForestCorrector(const RankingForest& forest, const TreeExamples& examples, const ForestOptions& options)
      : forest_(forest), cells_(forest.trees()), inputs_(examples.rows.rows(), cells_.trees() + 1) {
    for (Index tree = 0; tree < cells_.trees(); ++tree) {
      votes_.push_back(leaf_votes(forest.trees()[tree], forest.aggregation()));
      std::vector<bool>& drawn = drawn_.emplace_back(inputs_.rows());
      RandomStream random = stream_of_tree(options, tree);
      for (const TreeDraw& draw : resample(examples, options, random)) drawn[examples.pairs[draw.example].first] = true;
    }
    const Index block = feature_block_rows(examples.rows.cols());
    for (Index first = 0; first < inputs_.rows(); first += block)
      describe_rows(tree_input<float>("fit_fair_forest", examples.rows, {first, first + block}), first);
    standardise_scores();
  }
  ForestCorrector(const ForestCorrector&) = delete;

  [[nodiscard]] const RowMatrix<float>& inputs() const { return inputs_; }
  [[nodiscard]] CellCorrections start() const { return CellCorrections(cells_); }

  /// The forest that ranks new rows as `model` does.
  [[nodiscard]] RankingForest corrected_by(const CellCorrections& model) const {
    std::vector<float> totals;
    model.add_up_offsets(totals);
    const double gain = double(model.gain()) / deviation_;
    std::vector<std::vector<double>> corrections = votes_;
    for (Index tree = 0; tree < cells_.trees(); ++tree)
      for (Index leaf = 0; leaf < std::ssize(votes_[tree]); ++leaf) {
        // A forest takes the mean of its votes, and the model the sum of its offsets.
        const double offset = double(cells_.trees()) * double(totals[cells_.root(tree) + cells_.around(tree, leaf)]);
        corrections[tree][leaf] = (gain - 1) * votes_[tree][leaf] + offset;
      }
    return {forest_.trees(), forest_.aggregation(), std::move(corrections)};
  }

 private:
  struct MeanVote {
    double sum = 0;
    double count = 0;

    void add(double vote) {
      sum += vote;
      ++count;
    }
  };

  /// A tree all but memorises the rows that it drew, so a row's score comes from the other trees, if there are any.
  void describe_rows(const RowMatrix<float>& rows, Index first) {
    std::vector<MeanVote> of_all(rows.rows());
    std::vector<MeanVote> of_others(rows.rows());
    route(std::span(forest_.trees()), rows, [&](Index tree, Index row, Index leaf) {
      inputs_(first + row, tree) = float(cells_.around(tree, leaf));
      of_all[row].add(votes_[tree][leaf]);
      if (!drawn_[tree][first + row]) of_others[row].add(votes_[tree][leaf]);
    });
    for (Index row = 0; row < rows.rows(); ++row) {
      const MeanVote& vote = of_others[row].count > 0 ? of_others[row] : of_all[row];
      inputs_(first + row, cells_.trees()) = float(vote.sum / vote.count);
    }
  }

  /// So that one learning rate suits every aggregation.
  void standardise_scores() {
    const Index column = cells_.trees();
    const auto count = double(inputs_.rows());
    double mean = 0;
    for (Index row = 0; row < inputs_.rows(); ++row) mean += double(inputs_(row, column)) / count;
    double variance = 0;
    for (Index row = 0; row < inputs_.rows(); ++row) variance += std::pow(inputs_(row, column) - mean, 2) / count;
    constexpr double kLeastDeviation = 1e-6;  // under it the votes differ by rounding alone
    deviation_ = std::max(std::sqrt(variance), kLeastDeviation);
    for (Index row = 0; row < inputs_.rows(); ++row)
      inputs_(row, column) = float((inputs_(row, column) - mean) / deviation_);
  }

  const RankingForest& forest_;
  LargeCells cells_;
  RowMatrix<float> inputs_;
  std::vector<std::vector<double>> votes_;
  std::vector<std::vector<bool>> drawn_;  ///< For each tree, whether it drew each row.
  double deviation_ = 1;
};

inline constexpr std::string_view kFitFairForest = "fit_fair_forest";

inline ForestOptions with_shared_options(ForestOptions forest, const FairOptions& options) {
  if (!forest.weights.empty() || forest.seed != 0 || forest.threads != 0 || forest.progress)
    reject(kFitFairForest, option("forest"), " has weights, a seed, threads or a progress callback",
           cure("set them in ", option("options"), ", which serves the whole fit"));
  check_correctable(kFitFairForest, forest.aggregation);
  forest.seed = options.seed;
  forest.threads = options.threads;
  forest.progress = options.progress;
  return forest;
}

/// The validation rows get weight 0, so that no tree sees their labels.
inline TreeExamples examples_to_grow_on(RowMatrix<float> rows, const FairTask& task) {
  std::vector<double> weights = weights_or_ones(kFitFairForest, task.options.weights, task.labels.rows());
  for (const Index row : task.validation) weights[row] = 0;
  std::vector<bool> positive;
  for (const int cell : task.labels.cells()) positive.push_back(cell % 2 == 1);
  return item_examples(kFitFairForest, std::move(rows), positive, weights);
}

/// A template so that it is compiled only where it is called.
template <class Corrections = CellCorrections>
FairFit<RankingForest> fair_forest(RowMatrix<float> rows, const GroupedLabels& labels, AnyLeafRank leafrank,
                                   const FairConstraint& constraint, FairOptions options, ForestOptions forest) {
  check_length(kFitFairForest, "labels", labels.rows(), "rows", rows.rows());
  forest = with_shared_options(std::move(forest), options);
  const FairTask task(labels, constraint, options);
  const TreeExamples examples = examples_to_grow_on(std::move(rows), task);
  const TreeFit<RankingForest> grown = fit_forest(kFitFairForest, examples, std::move(leafrank), forest);
  // The task refers to `options`, so the search now ends at its first report, with the trees as they are.
  if (grown.status == FitStatus::stopped) options.progress = [](const Progress&) { return Flow::stop; };

  const ForestCorrector corrector(grown.model, examples, forest);
  const RowsRef<float> inputs(corrector.inputs());
  FairFit<Corrections> fit = TradeOffSearch<Corrections>(task, inputs, corrector.start()).run();
  return {.model = corrector.corrected_by(fit.model),
          .status = fit.status,
          .history = std::move(fit.history),
          .chosen = std::move(fit.chosen),
          .curve = std::move(fit.curve),
          .validation_rows = std::move(fit.validation_rows),
          .refitted = std::move(fit.refitted)};
}

}  // namespace detail

/// A ranking forest of high AUC under `constraint`. It grows the trees on the training rows, then learns corrections to
/// their leaves' votes as `fit_fair_score` learns a network, and ends as that does. `options.hidden` is not used, and
/// `refit` trains the corrections again but keeps the trees.
/// @throws std::invalid_argument as `fit_fair_score` and `fit_ranking_forest` do, or if `forest` has weights, a seed,
/// threads or a progress callback, which belong in `options`.
template <RealMatrix Rows, LeafRank L>
[[nodiscard]] FairFit<RankingForest> fit_fair_forest(const Rows& rows, const GroupedLabels& labels, const L& leafrank,
                                                     const FairConstraint& constraint, const FairOptions& options = {},
                                                     const ForestOptions& forest = {}) {
  return detail::fair_forest(detail::training_input(detail::kFitFairForest, rows), labels,
                             detail::erase_leafrank(leafrank), constraint, options, forest);
}

/// The same with `CartLeafRank{.depth = 1}`.
template <RealMatrix Rows>
[[nodiscard]] FairFit<RankingForest> fit_fair_forest(const Rows& rows, const GroupedLabels& labels,
                                                     const FairConstraint& constraint, const FairOptions& options = {},
                                                     const ForestOptions& forest = {}) {
  return fit_fair_forest(rows, labels, CartLeafRank{.depth = 1}, constraint, options, forest);
}

}  // namespace pairrank
