#include <span>
#include <string>
#include <vector>

#include <pairrank/treerank/importance.hpp>
#include <pairrank/treerank/linear_split.hpp>
#include <pairrank/treerank/print.hpp>

#include "support/catch.hpp"
#include "treerank/fixtures.hpp"

namespace pairrank::testing {

TEST_CASE("a tree prints as nested rules") {
  std::vector<TreeNode> nodes = three_leaves();
  nodes[0].rule = ThresholdRule{{{0, 0.5F, 1, ThresholdTest::kAccept}, {1, -1}}};
  nodes[1].rule = LinearRule{{{0, 2}, {1, -0.25}}, 3};
  CHECK(to_text(RankingTree(2, nodes), std::vector<std::string>{"age", "pay"}) ==
        "if age <= 0.5 and pay > -1\n"
        "or age > 0.5  [AUC +0.25]\n"
        "  if 2 * age - 0.25 * pay > 3  [AUC +0.0625]\n"
        "    score 3  [50% of positives, 0% of negatives]\n"
        "  else\n"
        "    score 2  [25% of positives, 25% of negatives]\n"
        "else\n"
        "  score 1  [25% of positives, 75% of negatives]\n");
  CHECK_THROWS_WITH(to_text(RankingTree(2, nodes), std::vector<std::string>{"age"}), says("`names` has 1 entries"));
}

TEST_CASE("a user's rule prints itself, if it can") {
  struct Product {
    bool operator()(Row<float> row) const { return row[0] * row[1] > limit; }
    [[nodiscard]] std::string to_text(std::span<const std::string> names) const {
      return concatenate(names[0], " * ", names[1], "\nis over \"", limit, '"');
    }
    float limit = 3;
  };
  std::vector<TreeNode> nodes = three_leaves();
  nodes[0].rule = CustomRule([](Row<float> row) { return row[1] > 2; });
  nodes[1].rule = CustomRule(Product{});
  const RankingTree tree(2, nodes);
  CHECK_THAT(to_text(tree, std::vector<std::string>{"age", "pay"}),
             says("if the user's classifier accepts  [AUC +0.25]\n  if age * pay\n  is over \"3\"  [AUC +0.0625]\n"));
  CHECK_THAT(to_graphviz(tree), says(R"(if x0 * x1\lis over \"3\"  [AUC)"));
}

TEST_CASE("Graphviz gets every node and edge, and a name stays text") {
  const std::string dot = to_graphviz(RankingTree(2, three_leaves()), std::vector<std::string>{"a\"];\n\\N&lt;", "b"});
  CHECK(dot == R"(digraph ranking_tree {
  ordering=out;
  node [shape=box];
  n0 [label="if a\"]; \\N&amp;lt; > 0.5  [AUC +0.25]\l"];
  n0 -> n1 [label="yes"];
  n0 -> n2 [label="no"];
  n1 [label="if b > 2  [AUC +0.0625]\l"];
  n1 -> n3 [label="yes"];
  n1 -> n4 [label="no"];
  n2 [label="score 1  [25% of positives, 75% of negatives]\l", style=rounded];
  n3 [label="score 3  [50% of positives, 0% of negatives]\l", style=rounded];
  n4 [label="score 2  [25% of positives, 25% of negatives]\l", style=rounded];
}
)");
}

TEST_CASE("a similarity's features are named after its map") {
  using Names = std::vector<std::string>;
  const auto named = [](const PairMap& map, Index features) {
    return pair_feature_names(SimilarityTree(1, map, RankingTree(features, three_leaves())), Names{"a"});
  };
  CHECK(named(StockMap::oriented, 2) == Names{"along(a)", "across(a)"});
  CHECK(named(StockMap::combined, 7) ==
        Names{"gap(a)", "sum(a)", "max(a)", "min(a)", "across(a)", "distance", "cosine"});
  CHECK(named([](Row<float> x, Row<float> y) { return Eigen::Vector2f(x[0], y[0]); }, 2) == Names{"f0", "f1"});
  CHECK_THAT(to_text(SimilarityTree(1, StockMap::max_min, RankingTree(2, three_leaves()))), says("if min(x0) > 2"));
}

TEST_CASE("importance shares each gain by credit") {
  std::vector<TreeNode> nodes = three_leaves();
  CHECK(feature_importance(RankingTree(2, nodes)) == Eigen::Vector2d(0.25, 0.0625));
  nodes[1].rule = LinearRule{{{0, 2, 3}, {1, -1, 1}}, 3};
  CHECK(feature_importance(RankingTree(2, nodes)) == Eigen::Vector2d(0.25 + 0.046875, 0.015625));
  nodes[1].rule = CustomRule([](Row<float> row) { return row[1] > 2; });
  CHECK_THROWS_WITH(feature_importance(RankingTree(2, nodes)), says("node 1 holds a user's classifier"));
}

TEST_CASE("importance finds the features that matter and adds up to the AUC gained") {
  const TreeData data = noisy_items(4000, 1);
  const RankingForest forest = fit_ranking_forest(data.rows, data.labels, 1, {.trees = 20, .depth = 5}).model;
  const RankingTree oblique = fit_ranking_tree(data.rows, data.labels, 1, LinearLeafRank{}, {.depth = 3}).model;
  for (const Eigen::VectorXd& importance : {feature_importance(forest), feature_importance(oblique)}) {
    CHECK(importance[0] > importance[1]);
    CHECK(importance[1] > 2 * importance.tail(2).maxCoeff());
  }
  CHECK_THAT(feature_importance(oblique).sum(), WithinAbs(oblique.training_auc() - 0.5, 1e-12));
}

}  // namespace pairrank::testing
