#include <string>
#include <vector>

#include <pairrank/io/models/tree_file.hpp>
#include <pairrank/treerank/print.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"
#include "treerank/fixtures.hpp"

namespace pairrank::testing {
namespace {

RankingTree tree_of_both_rules() {
  std::vector<TreeNode> nodes = three_leaves();
  nodes[1].rule = LinearRule{{{0, 0.1, 0.3F}, {1, -1.0 / 3}}, 1e-7};
  return {2, nodes};
}

}  // namespace

TEST_CASE("a saved similarity tree or forest gives the same bits") {
  const Scratch scratch;
  const std::string path = scratch.path("model.json");
  const StockMap map = GENERATE(StockMap::oriented, StockMap::difference_sum, StockMap::max_min, StockMap::combined);
  const TreeData data = clustered_rows(60, 4, 1);
  const ListedPairs listed(data.labels);
  const ForestOptions options{.trees = 3, .aggregation = ForestAggregation(int(map))};
  const SimilarityForest forest = fit_similarity_forest(data.rows, data.labels, map, CartLeafRank{3}, options).model;
  save_model(path, forest);
  CHECK(listed.scores(data.rows, load_similarity_forest(path)) == listed.scores(data.rows, forest));
  CHECK_THROWS_WITH(load_similarity_tree(path), says("similarity_forest"));
  const SimilarityTree tree(3, map, forest.ranker().trees()[0]);
  save_model(path, tree);
  CHECK(listed.scores(data.rows, load_similarity_tree(path)) == listed.scores(data.rows, tree));
  CHECK(to_text(load_similarity_tree(path)) == to_text(tree));
}

TEST_CASE("a saved tree keeps every member of its nodes") {
  const Scratch scratch;
  const RankingTree tree = tree_of_both_rules();
  save_model(scratch.path("tree.json"), tree);
  const RankingTree loaded = load_ranking_tree(scratch.path("tree.json"));
  CHECK(std::get<ThresholdRule>(loaded.nodes()[0].rule) == std::get<ThresholdRule>(tree.nodes()[0].rule));
  CHECK(std::get<LinearRule>(loaded.nodes()[1].rule) == std::get<LinearRule>(tree.nodes()[1].rule));
  const RankingForest forest({tree, RankingTree(2, {made_node(1, 1)})}, ForestAggregation::log_likelihood_ratio);
  save_model(scratch.path("forest.json"), forest);
  const RowMatrix<float> rows = normal_rows<float>(50, 2, 1);
  CHECK(item_scores(rows, load_ranking_forest(scratch.path("forest.json"))) == item_scores(rows, forest));
}

TEST_CASE("a tree file with a cycle, an index out of range or other damage is refused") {
  const auto [place, value, expected] = GENERATE(table<std::string, std::string, std::string>({
      {"/trees/0/nodes/right/1", "0", "no cycle"},
      {"/trees/0/nodes/left/1", "1", "no cycle"},
      {"/trees/0/nodes/right/1", "5", "out of range"},
      {"/trees/0/nodes/right/1", "4294967300", "is not a whole number"},
      {"/trees/0/nodes/right", "[2]", "has 1 entries instead of 5"},
      {"/trees/0/nodes/left", "[]", "is empty"},
      {"/trees/0/nodes/negative_share/2", "-0.5", "`negative_share` is -0.5"},
      {"/trees/0/tests/above/0", "0", "no cycle"},
      {"/trees/0/tests/at_most/0", "7", "out of range"},
      {"/trees/0/tests/feature/0", "2", "feature 2, which is out of range"},
      {"/trees/0/tests/node/0", "5", "from 0 to 4"},
      {"/trees/0/tests/node/0", "2", "which is a leaf"},
      {"/trees/0/tests/threshold/0", "1e300", "out of range"},
      {"/trees/0/linear_rules/0/feature/1", "-1", "feature -1"},
      {"/trees/0/linear_rules/0/node", "0", "has a rule already"},
      {"/trees", "[]", "`trees` is empty"},
      {"/columns", "2", "gives 4 features but the trees read 2"},
      {"/map", "\"other\"", "unknown name"},
      {"/aggregation", "\"other\"", "unknown name"},
  }));
  CAPTURE(place, value);
  const Scratch scratch;
  const std::string path = scratch.path("forest.json");
  save_model(path,
             SimilarityForest(1, StockMap::max_min, RankingForest({tree_of_both_rules()}, ForestAggregation::rank)));
  detail::Json document = detail::Json::parse(contents_of(path));
  document.at(detail::Json::json_pointer("/model" + place)) = detail::Json::parse(value);
  scratch.write("forest.json", document.dump());
  CHECK_THROWS_WITH(load_similarity_forest(path), says(expected) && says(path));
}

TEST_CASE("a user's classifier or map is not saved") {
  const Scratch scratch;
  const auto map = [](Row<float> x, Row<float> y) { return x + y; };
  CHECK_THROWS_WITH(save_model(scratch.path("a"), SimilarityTree(2, map, tree_of_both_rules())), says("a user's map"));
  std::vector<TreeNode> nodes = three_leaves();
  nodes[0].rule = CustomRule([](Row<float> row) { return row[0] > 0; });
  CHECK_THROWS_WITH(save_model(scratch.path("a"), RankingTree(2, nodes)), says("a user's classifier"));
  CHECK(std::filesystem::is_empty(scratch.folder()));
}

}  // namespace pairrank::testing
