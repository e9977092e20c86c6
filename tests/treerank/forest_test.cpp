#include <cmath>
#include <map>
#include <set>
#include <vector>

#include <pairrank/treerank/fit_forest.hpp>
#include <pairrank/treerank/linear_split.hpp>

#include "support/catch.hpp"
#include "treerank/fixtures.hpp"

namespace pairrank::testing {
namespace {

/// The root cell of each tree, on rows whose one feature is their number, under the (max, min) map.
std::vector<TreeCell> root_cells(ForestOptions options) {
  TreeData data = clustered_rows(40, 10, 1, 1);
  for (Index row = 0; row < 40; ++row) data.rows(row, 0) = float(row);
  std::vector<TreeCell> cells;
  const auto watch = [&](const TreeCell& cell) {
    cells.push_back(cell);
    return ThresholdRule{};
  };
  options.min_leaf = 1;
  options.threads = 1;
  CHECK(fit_similarity_forest(data.rows, data.labels, StockMap::max_min, watch, options).status ==
        FitStatus::converged);
  REQUIRE(std::ssize(cells) == options.trees);
  return cells;
}

std::set<int> values_in(const TreeCell& cell, int modulus) {
  std::set<int> values;
  for (const float value : cell.features.reshaped()) values.insert(int(value) % modulus);
  return values;
}

}  // namespace

TEST_CASE("each aggregation gives its closed form") {
  const RankingTree tree(2, three_leaves());
  RowMatrix<float> rows(3, 2);
  rows << 1, 3, 1, 2, 0.5F, 3;
  const auto votes = [&](ForestAggregation how) { return item_scores(rows, RankingForest({tree, tree}, how)); };
  CHECK(item_scores(rows, tree) == Eigen::Vector3d(3, 2, 1));
  CHECK(votes(ForestAggregation::leaf_position) == Eigen::Vector3d(1, 0.75, 0.5));
  CHECK(votes(ForestAggregation::rank) == Eigen::Vector3d(0.875, 0.625, 0.25));
  CHECK(votes(ForestAggregation::posterior) == Eigen::Vector3d(1, 0.5, 0.25));
  CHECK(votes(ForestAggregation::log_likelihood_ratio).isApprox(Eigen::Vector3d(std::log(51), 0, std::log(26.0 / 76))));
}

TEST_CASE("the median of the trees' ranks follows the majority, and takes no corrections") {
  const RankingTree tree(2, three_leaves());
  const RankingTree undecided(2, {made_node(1, 1)});
  const RowMatrix<float> rows{{1, 3}, {1, 2}, {0.5F, 3}};
  constexpr auto kMedian = ForestAggregation::median_rank;
  CHECK(item_scores(rows, RankingForest({tree, undecided, tree}, kMedian)) == Eigen::Vector3d(0.875, 0.625, 0.25));
  CHECK(item_scores(rows, RankingForest({undecided, tree}, kMedian)) == Eigen::Vector3d(0.6875, 0.5625, 0.375));
  CHECK_THROWS_WITH(RankingForest({undecided}, kMedian, {{0}}), says("takes their median"));
}

TEST_CASE("a forest's score is the mean vote of the leaves that its rules lead to") {
  const TreeData data = noisy_items(800, 1);
  std::vector<RankingTree> trees =
      fit_ranking_forest(data.rows, data.labels, 1, {.trees = 5, .min_leaf = 1}).model.trees();
  trees.insert(
      trees.begin() + 2,
      fit_ranking_forest(data.rows, data.labels, 1, LinearLeafRank{}, {.trees = 1, .depth = 3}).model.trees()[0]);
  trees.push_back(fit_ranking_tree(data.rows, data.labels, 1).model);
  trees.push_back(fit_ranking_tree(data.rows, data.labels, 1, {.depth = 0}).model);
  const RankingForest forest(trees, ForestAggregation::posterior);
  const RowMatrix<float> rows = normal_rows<float>(GENERATE(0, 1, 50, 300), 4, 2);
  Eigen::VectorXd expected = Eigen::VectorXd::Zero(rows.rows());
  for (Index row = 0; row < rows.rows(); ++row) {
    for (const RankingTree& tree : trees) {
      const TreeNode& leaf = tree.nodes()[path_of(tree, detail::feature_row(rows, row)).back()];
      expected[row] += leaf.positive_share / (leaf.positive_share + leaf.negative_share);
    }
  }
  CHECK(item_scores(rows, forest) == expected / 8);
}

TEST_CASE("a forest depends on its seed and not on the threads") {
  const TreeData data = clustered_rows(120, 6, 2);
  const ListedPairs listed(data.labels);
  const auto scores = [&](std::uint64_t seed, int threads) {
    const ForestOptions options{.trees = 7, .max_pairs = 2000, .seed = seed, .threads = threads};
    return listed.scores(data.rows, fit_similarity_forest(data.rows, data.labels, options).model);
  };
  CHECK(scores(1, 1) == scores(1, 3));
  CHECK(scores(1, 1) != scores(2, 1));
}

TEST_CASE("resampling keeps all the pairs of the rows, or of the identities, that it draws") {
  ForestOptions options{
      .trees = 6, .resampling = ForestResampling::rows, .sample_share = 0.5, .replacement = Replacement::without};
  std::set<std::set<int>> distinct;
  for (const TreeCell& cell : root_cells(options)) {
    CHECK(cell.features.rows() == 190);
    CHECK(values_in(cell, 40).size() == 20);
    distinct.insert(values_in(cell, 40));
  }
  CHECK(distinct.size() == 6);
  options.resampling = ForestResampling::identities;
  for (const TreeCell& cell : root_cells(options)) {
    CHECK(cell.features.rows() == 190);
    CHECK(values_in(cell, 10).size() == 5);
  }
  options.resampling = ForestResampling::examples;
  for (const TreeCell& cell : root_cells(options)) CHECK(cell.features.rows() == 390);
}

TEST_CASE("an identity drawn twice counts its genuine pairs twice") {
  for (const TreeCell& cell : root_cells({.trees = 4, .resampling = ForestResampling::identities})) {
    std::map<int, double> copies;
    for (Index i = 0; i < cell.features.rows(); ++i)
      if (cell.positive[i] != 0) copies[int(cell.features(i, 0)) % 10] += 10 * cell.costs[i];
    double impostor_total = 50;
    for (const auto& [identity, count] : copies) {
      CHECK_THAT(count, WithinAbs(std::round(count), 1e-9));
      impostor_total -= count * count / 2;
    }
    CHECK(copies.size() < 10);
    const Index last = cell.features.rows() - 1;
    const double product = copies[int(cell.features(last, 0)) % 10] * copies[int(cell.features(last, 1)) % 10];
    CHECK_THAT(cell.costs[last], WithinRel(product / (16 * impostor_total), 1e-9));
  }
}

TEST_CASE("features are drawn for each rule, and drawn again while none can be cut") {
  std::set<std::vector<int>> drawn;
  for (const TreeCell& cell : root_cells({.trees = 20, .features_tried = 1})) drawn.insert(cell.columns);
  CHECK(drawn == std::set<std::vector<int>>{{0}, {1}});

  TreeData data = noisy_items(300, 3, 12);
  data.rows.rightCols(10).setZero();
  const auto root_features = [&](Index tried) {
    const auto fit = fit_ranking_forest(data.rows, data.labels, 1, {.trees = 20, .depth = 1, .features_tried = tried});
    std::set<int> features;
    for (const RankingTree& tree : fit.model.trees())
      features.insert(std::get<ThresholdRule>(tree.nodes()[0].rule).tests.at(0).feature);
    return features;
  };
  CHECK(root_features(1) == std::set{0, 1});
  CHECK(root_features(1000) == std::set{0});
}

TEST_CASE("a tree whose draw lacks a class is a single leaf") {
  const TreeData data = noisy_items(40, 4);
  const auto fit = fit_ranking_forest(data.rows, data.labels, 1, {.trees = 3, .min_leaf = 1, .sample_share = 0.01});
  CHECK(item_scores(data.rows, fit.model) == Eigen::VectorXd::Zero(40));
}

TEST_CASE("a stopped forest keeps the trees that it has") {
  const TreeData data = noisy_items(300, 5);
  const auto fit = fit_ranking_forest(data.rows, data.labels, 1, {.threads = 1, .progress = [](const Progress& at) {
                                                                    return at.done == 4 ? Flow::stop : Flow::proceed;
                                                                  }});
  CHECK(fit.status == FitStatus::stopped);
  CHECK(item_scores(data.rows, fit.model) ==
        item_scores(data.rows, fit_ranking_forest(data.rows, data.labels, 1, {.trees = 4}).model));
}

TEST_CASE("bad input to a forest is refused by name") {
  const TreeData data = noisy_items(50, 6);
  const auto fit = [&](const ForestOptions& options) { return fit_ranking_forest(data.rows, data.labels, 1, options); };
  CHECK_THROWS_WITH(fit({.trees = 0}), "pairrank::fit_ranking_forest: `trees` is 0; pass 1 to 1000000");
  CHECK_THROWS_WITH(fit({.sample_share = 0}), says("`sample_share` is 0"));
  CHECK_THROWS_WITH(fit({.features_tried = -1}), says("`features_tried` is -1"));
  CHECK_THROWS_WITH(RankingForest({}, ForestAggregation::rank), says("`trees` is empty"));
  CHECK_THROWS_WITH(
      RankingForest({RankingTree(2, three_leaves()), RankingTree(3, three_leaves())}, ForestAggregation::rank),
      says("tree 1 has 3 columns"));
}

}  // namespace pairrank::testing
