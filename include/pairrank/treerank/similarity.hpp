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
#include <pairrank/pairs/row_lengths.hpp>
#include <pairrank/pairs/row_pair.hpp>
#include <pairrank/treerank/detail/row_scoring.hpp>
#include <pairrank/treerank/forest.hpp>
#include <pairrank/treerank/pair_map.hpp>
#include <pairrank/treerank/tree.hpp>

namespace pairrank {

/// A tree or a forest on the features that a symmetric map makes of two rows. A pair has one score, bit for bit, in
/// either order and by any of the three ways of asking. Each throws std::invalid_argument for rows of another width or
/// a value that is not a finite `float`.
template <TreeRanker Ranker>
class MappedSimilarity : public detail::LengthGuard<MappedSimilarity<Ranker>> {
 public:
  /// @throws std::invalid_argument if a stock map of rows of `columns` values does not give the ranker's width.
  MappedSimilarity(Index columns, PairMap map, Ranker ranker, double cosine_weight = 0)
      : columns_(columns), map_(std::move(map)), ranker_(std::move(ranker)), cosine_weight_(cosine_weight) {
    detail::check_feature_count(kName, "columns", columns);
    if (map_.stock()) check_features(detail::stock_map_width(*map_.stock(), columns));
  }

  [[nodiscard]] Index columns() const { return columns_; }
  [[nodiscard]] const PairMap& map() const { return map_; }
  [[nodiscard]] const Ranker& ranker() const { return ranker_; }
  /// The rows' cosine times this is added to a score. A tree's leaves lie 1 apart, so under 1/2 it only breaks ties.
  [[nodiscard]] double cosine_weight() const { return cosine_weight_; }

  /// The score of two rows.
  template <RealMatrix X, RealMatrix Y>
  [[nodiscard]] double operator()(const X& x, const Y& y) const {
    const RowMatrix<float> first = input<typename X::Scalar>(detail::single_row(kName, x));
    const RowMatrix<float> second = input<typename Y::Scalar>(detail::single_row(kName, y));
    for (const auto* row : {&first, &second}) this->template check_scale<float>(*row);
    const RowPair pair{};
    double score = 0;
    score_listed(first, second, {&pair, 1}, &score);
    return score;
  }

  /// Sets `scores[i]` to the score of row `pairs[i].first` of `left` and row `pairs[i].second` of `right`.
  template <Real Scalar>
  void score_pairs(const RowsRef<Scalar>& left, const RowsRef<Scalar>& right, std::span<const RowPair> pairs,
                   std::span<double> scores) const {
    detail::check_length(kName, "scores", std::ssize(scores), "pairs", std::ssize(pairs));
    detail::check_tree_width(kName, left.cols(), columns_);
    detail::check_tree_width(kName, right.cols(), columns_);
    detail::check_pairs_within(kName, pairs, left.rows(), right.rows());
    const Index block = std::min(detail::feature_block_rows(ranker_.columns()), std::ssize(pairs));
    RowMatrix<float> firsts(block, columns_);
    RowMatrix<float> seconds(block, columns_);
    std::vector<RowPair> gathered;
    for (Index start = 0; start < std::ssize(pairs); start += block) {
      gathered.resize(std::min(block, std::ssize(pairs) - start));
      for (Index i = 0; i < std::ssize(gathered); ++i) {
        detail::copy_tree_row(kName, left, pairs[start + i].first, &firsts(i, 0));
        detail::copy_tree_row(kName, right, pairs[start + i].second, &seconds(i, 0));
        gathered[i] = {i, i};
      }
      score_listed(firsts, seconds, gathered, &scores[start]);
    }
  }

  /// Sets `scores(i, j)` to the score of row i of `left` and row j of `right`.
  template <Real Scalar>
  void score_tile(const RowsRef<Scalar>& left, const RowsRef<Scalar>& right,
                  Eigen::Ref<RowMatrix<double>> scores) const {
    if (scores.rows() != left.rows() || scores.cols() != right.rows())
      reject(kName, option("scores"), " is ", scores.rows(), " by ", scores.cols(),
             cure("make it ", left.rows(), " by ", right.rows()));
    std::vector<RowPair> pairs;
    pairs.reserve(scores.size());
    for (Index i = 0; i < left.rows(); ++i)
      for (Index j = 0; j < right.rows(); ++j) pairs.push_back({i, j});
    RowMatrix<double> tile(scores.rows(), scores.cols());
    score_listed(input<Scalar>(left), input<Scalar>(right), pairs, tile.data());
    scores = tile;
  }

 private:
  static constexpr std::string_view kName = std::same_as<Ranker, RankingTree> ? "SimilarityTree" : "SimilarityForest";

  template <Real Scalar>
  [[nodiscard]] RowMatrix<float> input(const RowsRef<Scalar>& rows) const {
    detail::check_tree_width(kName, rows.cols(), columns_);
    return detail::tree_input<Scalar>(kName, rows);
  }

  void check_features(Index features) const {
    if (features != ranker_.columns())
      reject(kName, "the map gives ", features, " features but the trees read ", ranker_.columns(),
             cure("pass the map and the width that they were fitted with"));
  }

  void score_listed(const RowMatrix<float>& left, const RowMatrix<float>& right, std::span<const RowPair> pairs,
                    double* scores) const {
    const Index block = detail::feature_block_rows(ranker_.columns());
    for (Index first = 0; first < std::ssize(pairs); first += block) {
      const RowMatrix<float> features =
          map_.features(left, right, pairs.subspan(first, std::min(block, std::ssize(pairs) - first)));
      check_features(features.cols());
      score_block(ranker_, features, scores + first);
    }
    if (cosine_weight_ == 0) return;
    for (const RowPair pair : pairs) {
      *scores = std::fma(cosine_weight_, cosine_of(&left(pair.first, 0), &right(pair.second, 0)), *scores);
      ++scores;
    }
  }

  /// The product of two floats is exact in `double`, so this has the same bits however it is compiled.
  [[nodiscard]] double cosine_of(const float* x, const float* y) const {
    double dot = 0;
    double x_squared = 0;
    double y_squared = 0;
    for (Index k = 0; k < columns_; ++k) {
      dot += double(x[k]) * y[k];
      x_squared += double(x[k]) * x[k];
      y_squared += double(y[k]) * y[k];
    }
    return dot == 0 ? 0 : dot / std::sqrt(x_squared * y_squared);
  }

  Index columns_;
  PairMap map_;
  Ranker ranker_;
  double cosine_weight_;
};

using SimilarityTree = MappedSimilarity<RankingTree>;
using SimilarityForest = MappedSimilarity<RankingForest>;

}  // namespace pairrank
