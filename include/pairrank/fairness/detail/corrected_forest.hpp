#pragma once
// From a grown forest to the rows on which `CellCorrections` is trained, and from the trained model back to a forest.

#include <algorithm>
#include <cmath>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/fairness/detail/cell_corrections.hpp>
#include <pairrank/treerank/detail/bagging.hpp>
#include <pairrank/treerank/forest.hpp>

namespace pairrank::detail {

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
      describe_rows(examples.rows.middleRows(first, std::min(block, inputs_.rows() - first)), first);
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
    TreeAccess::route(std::span(forest_.trees()), rows, [&](Index tree, Index row, Index leaf) {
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

}  // namespace pairrank::detail
