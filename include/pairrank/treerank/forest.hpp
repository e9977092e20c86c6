#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/treerank/detail/row_scoring.hpp>
#include <pairrank/treerank/tree.hpp>

namespace pairrank {

/// What each tree votes. A forest takes the mean of the votes, unless it says otherwise here.
/// G and H are a leaf's shares of its tree's positives and negatives.
enum class ForestAggregation {
  leaf_position,         ///< The thesis's: 1 - k / 2^j for the leaf k places from the left of level j (Eq. 5.30).
  rank,                  ///< The leaf's mid-rank among the training examples, classes weighing equally, in [0, 1].
  posterior,             ///< G / (G + H): the chance of a positive if both classes were equally likely.
  log_likelihood_ratio,  ///< log((G + e) / (H + e)), where e is one over the tree's number of examples.
  median_rank,           ///< The median of the `rank` votes: the consensus nearest to the trees' rankings in Spearman's
                         ///< footrule.
};

namespace detail {

inline std::vector<double> leaf_positions(const RankingTree& tree) {
  const std::vector<TreeNode>& nodes = tree.nodes();
  std::vector<double> top(nodes.size(), 1);
  std::vector<double> width(nodes.size(), 1);
  for (Index at = 0; at < std::ssize(nodes); ++at) {
    if (nodes[at].is_leaf()) continue;
    width[nodes[at].left] = width[nodes[at].right] = width[at] / 2;
    top[nodes[at].left] = top[at];
    top[nodes[at].right] = top[at] - width[at] / 2;
  }
  std::vector<double> positions;
  positions.reserve(tree.leaves().size());
  for (const int leaf : tree.leaves()) positions.push_back(top[leaf]);
  return positions;
}

/// What each leaf, from the left, adds to a forest's sum.
inline std::vector<double> leaf_votes(const RankingTree& tree, ForestAggregation aggregation) {
  if (aggregation == ForestAggregation::leaf_position) return leaf_positions(tree);
  const double smoothing = 1 / std::max(1.0, double(tree.nodes()[0].examples));
  std::vector<double> votes;
  double above = 0;
  for (const int leaf : tree.leaves()) {
    const auto [positive, negative] = masses_of(tree.nodes()[leaf]);
    const double share = (positive + negative) / 2;
    if (aggregation == ForestAggregation::rank || aggregation == ForestAggregation::median_rank) {
      votes.push_back(1 - above - share / 2);
    } else if (aggregation == ForestAggregation::posterior) {
      votes.push_back(share > 0 ? positive / (positive + negative) : 0.5);
    } else {
      votes.push_back(std::log((positive + smoothing) / (negative + smoothing)));
    }
    above += share;
  }
  return votes;
}

inline void check_correctable(std::string_view function, ForestAggregation aggregation) {
  if (aggregation == ForestAggregation::median_rank)
    reject(function, "corrections move a mean of votes, but ", option("aggregation"), " takes their median",
           cure("pass ForestAggregation::rank"));
}

inline double median_in_place(std::span<double> values) {
  const auto upper = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), upper, values.end());
  return values.size() % 2 == 1 ? *upper : (*std::max_element(values.begin(), upper) + *upper) / 2;
}

}  // namespace detail

/// Ranking trees whose leaves' votes are averaged. Another aggregation needs no new fit: construct a forest from
/// `trees()`.
class RankingForest {
 public:
  /// @throws std::invalid_argument if there is no tree or their widths differ.
  RankingForest(std::vector<RankingTree> trees, ForestAggregation aggregation)
      : trees_(std::move(trees)), aggregation_(aggregation) {
    if (trees_.empty()) reject("RankingForest", option("trees"), " is empty", cure("pass at least one"));
    for (const RankingTree& tree : trees_) {
      if (tree.columns() != columns())
        reject("RankingForest", "tree ", votes_.size(), " has ", tree.columns(), " columns but tree 0 has ", columns(),
               cure("pass trees of one width"));
      votes_.push_back(detail::leaf_votes(tree, aggregation));
    }
  }

  /// The same, with `corrections` added to the votes: for each tree, a number for each of its `leaves()`.
  /// @throws std::invalid_argument also if they are too few, too many or not finite.
  RankingForest(std::vector<RankingTree> trees, ForestAggregation aggregation,
                std::vector<std::vector<double>> corrections)
      : RankingForest(std::move(trees), aggregation) {
    detail::check_correctable("RankingForest", aggregation);
    corrections_ = std::move(corrections);
    if (corrections_.size() != trees_.size())
      reject("RankingForest", option("corrections"), " has ", corrections_.size(), " lists for ", trees_.size(),
             " trees", cure("pass one for each"));
    for (Index tree = 0; tree < std::ssize(trees_); ++tree) correct_votes(tree);
  }

  [[nodiscard]] Index columns() const { return trees_[0].columns(); }
  [[nodiscard]] const std::vector<RankingTree>& trees() const { return trees_; }
  [[nodiscard]] ForestAggregation aggregation() const { return aggregation_; }
  /// Empty unless the forest was made with some, as `fit_fair_forest` makes it.
  [[nodiscard]] const std::vector<std::vector<double>>& corrections() const { return corrections_; }

  /// The score of one row; `item_scores` takes many.
  template <RealMatrix Vector>
  [[nodiscard]] double operator()(const Vector& row) const {
    return detail::score_in_blocks<typename Vector::Scalar>("RankingForest", *this,
                                                            detail::single_row("RankingForest", row))[0];
  }

 private:
  friend void score_block(const RankingForest& forest, const RowMatrix<float>& features, double* scores) {
    if (forest.aggregation_ == ForestAggregation::median_rank) return forest.score_by_median(features, scores);
    forest.score_by_mean(features, scores);
  }

  void correct_votes(Index tree) {
    constexpr double kLargest = 1e300;  // so that no sum over the trees overflows
    const std::vector<double>& own = corrections_[tree];
    const auto is_finite = [](double correction) { return std::abs(correction) < kLargest; };
    if (own.size() != votes_[tree].size() || !std::ranges::all_of(own, is_finite))
      reject("RankingForest", "tree ", tree, " has ", votes_[tree].size(), " leaves",
             cure("pass a finite correction for each"));
    for (Index leaf = 0; leaf < std::ssize(own); ++leaf) votes_[tree][leaf] += own[leaf];
  }

  void score_by_median(const RowMatrix<float>& features, double* scores) const {
    const Index count = std::ssize(trees_);
    std::vector<double> cast(features.rows() * count);
    route(std::span(trees_), features,
          [&](Index tree, Index row, Index place) { cast[row * count + tree] = votes_[tree][place]; });
    for (Index row = 0; row < features.rows(); ++row)
      scores[row] = detail::median_in_place(std::span(cast).subspan(row * count, count));
  }

  void score_by_mean(const RowMatrix<float>& features, double* scores) const {
    std::fill_n(scores, features.rows(), 0.0);
    route(std::span(trees_), features, [&](Index tree, Index row, Index place) { scores[row] += votes_[tree][place]; });
    for (Index row = 0; row < features.rows(); ++row) scores[row] /= double(trees_.size());
  }

  std::vector<RankingTree> trees_;
  ForestAggregation aggregation_;
  std::vector<std::vector<double>> corrections_;
  std::vector<std::vector<double>> votes_;
};

template <class R>
concept TreeRanker = std::same_as<R, RankingTree> || std::same_as<R, RankingForest>;

/// A score for each row, ready for `roc_curve`.
/// @throws std::invalid_argument for rows of another width, or a value that is not a finite `float`.
template <RealMatrix Rows, TreeRanker Ranker>
[[nodiscard]] Eigen::VectorXd item_scores(const Rows& rows, const Ranker& model) {
  return detail::score_in_blocks<typename Rows::Scalar>("item_scores", model, rows.matrix());
}

}  // namespace pairrank
