#include <cmath>
#include <limits>
#include <set>
#include <string>
#include <vector>

#include <pairrank/treerank/fit_tree.hpp>
#include <pairrank/treerank/linear_split.hpp>
#include <pairrank/treerank/stumps.hpp>

#include "support/catch.hpp"
#include "treerank/fixtures.hpp"

namespace pairrank::testing {
namespace {

/// Replays the splits one at a time, and sets each rise in AUC against Eq. 5.31.
void check_gains(const RankingTree& tree, const TreeData& data, const std::vector<double>& weights) {
  const TreeCell whole = cell_of(data, weights);
  std::vector<std::vector<Index>> members(tree.nodes().size());
  for (Index row = 0; row < data.rows.rows(); ++row)
    for (const int node : path_of(tree, detail::feature_row(data.rows, row))) members[node].push_back(row);
  const auto share = [&](int node, int label) {
    double total = 0;
    for (const Index row : members[node]) total += data.labels[row] == label ? whole.costs[row] : 0;
    return total;
  };
  Eigen::VectorXd scores = Eigen::VectorXd::Ones(data.rows.rows());
  std::vector<double> widths(tree.nodes().size(), 1);
  double area = 0.5;
  for (int at = 0; const TreeNode& node : tree.nodes()) {
    CHECK(node.examples == std::ssize(members[at]));
    if (!node.is_leaf()) {
      widths[node.left] = widths[node.right] = widths[at] / 2;
      for (const Index row : members[node.right]) scores[row] -= widths[at] / 2;
      const double lambda = share(node.right, 1) / share(at, 1) + share(node.left, 0) / share(at, 0);
      const double after = counted_auc(scores, data.labels, weights);
      CHECK_THAT(after - area, WithinAbs(share(at, 0) * share(at, 1) * (1 - lambda) / 2, 1e-12));
      CHECK_THAT(tree.auc_gain(at), WithinAbs(after - area, 1e-12));
      CHECK(after > area);
      area = after;
    }
    ++at;
  }
  CHECK(tree.leaves().size() > 4);
  CHECK_THAT(tree.training_auc(), WithinAbs(area, 1e-12));
  CHECK_THAT(counted_auc(item_scores(data.rows, tree), data.labels, weights), WithinAbs(area, 1e-12));
}

}  // namespace

TEST_CASE("the AUC gain of each split equals Eq. 5.31") {
  const TreeData data = noisy_items(300, GENERATE(1, 2));
  const std::vector<double> weights = uneven_weights(300, 3);
  const TreeOptions options{.depth = 4, .min_leaf = 3, .weights = weights};
  check_gains(fit_ranking_tree(data.rows, data.labels, 1, StumpLeafRank{}, options).model, data, weights);
  check_gains(fit_ranking_tree(data.rows, data.labels, 1, CartLeafRank{.depth = 2}, options).model, data, weights);
  check_gains(fit_ranking_tree(data.rows, data.labels, 1, LinearLeafRank{}, options).model, data, weights);
}

TEST_CASE("on pairs too, with weights that multiply") {
  const TreeData items = clustered_rows(30, 3, 1);
  const std::vector<double> weights = uneven_weights(30, 1);
  const auto fit = fit_similarity_tree(items.rows, items.labels, StockMap::oriented, CartLeafRank{.depth = 2},
                                       {.depth = 4, .min_leaf = 3, .weights = weights});
  const ListedPairs listed(items.labels);
  std::vector<double> products;
  products.reserve(listed.pairs.size());
  for (const auto [first, second] : listed.pairs) products.push_back(weights[first] * weights[second]);
  CHECK(fit.positives == 135);
  CHECK(fit.negatives == 300);
  check_gains(fit.model.ranker(), {fit.model.map().features(items.rows, items.rows, listed.pairs), listed.genuine},
              products);
}

TEST_CASE("a tree's knots are its training rates at each score") {
  const TreeData data = noisy_items(400, 5);
  const RankingTree tree = fit_ranking_tree(data.rows, data.labels, 1, {.depth = 3, .min_leaf = 4}).model;
  const Eigen::VectorXd scores = item_scores(data.rows, tree);
  const TreeCell cell = cell_of(data, std::vector(400, 1.0));
  REQUIRE(tree.roc_knots().size() == tree.leaves().size() + 1);
  for (Index threshold = std::ssize(tree.leaves()) + 1; const RocPoint& knot : tree.roc_knots()) {
    std::vector<double> rates(2);
    for (Index row = 0; row < 400; ++row)
      rates[data.labels[row]] += scores[row] >= double(threshold) ? cell.costs[row] : 0;
    CHECK_THAT(knot.fpr, WithinAbs(rates[0], 1e-12));
    CHECK_THAT(knot.tpr, WithinAbs(rates[1], 1e-12));
    if (threshold <= std::ssize(tree.leaves())) CHECK(knot.threshold == double(threshold));
    --threshold;
  }
}

TEST_CASE("a whole weight is that many copies of the row, at any scale") {
  const TreeData data = noisy_items(120, 6);
  const double scale = GENERATE(1.0, 0x1p1020, 0x1p-1060);
  std::vector<double> weights;
  std::vector<Index> copies;
  for (Index row = 0; row < 120; ++row) {
    weights.push_back(scale * double(row % 4));
    copies.insert(copies.end(), row % 4, row);
  }
  const auto weighted =
      fit_ranking_tree(data.rows, data.labels, 1, StumpLeafRank{}, {.depth = 2, .min_leaf = 1, .weights = weights});
  const auto copied = fit_ranking_tree(take_rows(data.rows, copies), take_entries(data.labels, copies), 1,
                                       StumpLeafRank{}, {.depth = 2, .min_leaf = 1});
  CHECK(item_scores(data.rows, weighted.model) == item_scores(data.rows, copied.model));
  CHECK(weighted.positives + weighted.negatives == 90);
}

TEST_CASE("a user's classifier splits cells as the same stock rule does") {
  const TreeData data = noisy_items(700, 7);
  const auto wrapped = [](const TreeCell& cell) {
    return [rule = StumpLeafRank{}(cell)](Row<float> row) { return rule(row); };
  };
  const RankingTree custom = fit_ranking_tree(data.rows, data.labels, 1, wrapped).model;
  const RankingTree stock = fit_ranking_tree(data.rows, data.labels, 1, StumpLeafRank{}).model;
  const TreeData fresh = noisy_items(700, 8);
  CHECK(std::holds_alternative<CustomRule>(custom.nodes()[0].rule));
  CHECK(item_scores(fresh.rows, custom) == item_scores(fresh.rows, stock));
  CHECK(custom(fresh.rows.row(3)) == item_scores(fresh.rows, stock)[3]);
}

TEST_CASE("a user's rule that loses AUC is dropped, and one out of range is refused") {
  const TreeData data = noisy_items(200, 7);
  ThresholdRule rule{{{0, 0, ThresholdTest::kAccept, ThresholdTest::kReject}}};
  const auto fixed = [&](const TreeCell&) { return rule; };
  CHECK(fit_ranking_tree(data.rows, data.labels, 1, fixed).model.leaves().size() == 1);
  rule.tests[0].feature = 4;
  CHECK_THROWS_WITH(fit_ranking_tree(data.rows, data.labels, 1, fixed), says("feature 4, which is out of range"));
}

TEST_CASE("threads, precision, storage order and label type change nothing") {
  const TreeData data = noisy_items(3000, 9);
  const Eigen::MatrixXd columns = data.rows.cast<double>();
  std::vector<std::string> words;
  words.reserve(data.labels.size());
  for (const int label : data.labels) words.emplace_back(label == 1 ? "yes" : "no");
  const RankingTree one = fit_ranking_tree(data.rows, data.labels, 1, {.threads = 1}).model;
  const RankingTree three = fit_ranking_tree(columns, words, "yes", {.threads = 3}).model;
  CHECK(item_scores(data.rows, one) == item_scores(columns, three));
}

TEST_CASE("pure cells, constant features and duplicates end as leaves") {
  TreeData data{RowMatrix<float>::Constant(40, 2, 3), std::vector<int>(40)};
  for (Index row = 0; row < 40; ++row) data.labels[row] = int(row % 2);
  const TreeOptions absurd{.depth = std::numeric_limits<int>::max(), .min_leaf = 1};
  const auto leaves_of = [&] {
    return std::set{
        fit_ranking_tree(data.rows, data.labels, 1, CartLeafRank{absurd.depth}, absurd).model.leaves().size(),
        fit_ranking_tree(data.rows, data.labels, 1, StumpLeafRank{}, absurd).model.leaves().size(),
        fit_ranking_tree(data.rows, data.labels, 1, LinearLeafRank{}, absurd).model.leaves().size()};
  };
  CHECK(leaves_of() == std::set<std::size_t>{1});
  for (Index row = 0; row < 40; ++row) data.rows(row, 0) = float(row - row % 2);  // each point has both labels
  CHECK(leaves_of() == std::set<std::size_t>{1});
  for (Index row = 0; row < 40; ++row) data.rows(row, 0) = float(row % 2);
  CHECK(leaves_of() == std::set<std::size_t>{2});
}

TEST_CASE("leaves keep distinct scores two thousand levels down") {
  constexpr Index kRows = 2001;
  TreeData data{Eigen::VectorXf::LinSpaced(kRows, 0, kRows - 1), std::vector<int>(kRows)};
  for (Index row = 0; row < kRows; row += 2) data.labels[row] = 1;
  const auto peel = [](const TreeCell& cell) {
    const float least = cell.features.minCoeff();
    const bool positive = int(least) % 2 == 0;
    return ThresholdRule{{{0, least, detail::verdict(positive), detail::verdict(!positive)}}};
  };
  const RankingTree tree = fit_ranking_tree(data.rows, data.labels, 1, peel, {.depth = 1'000'000, .min_leaf = 1}).model;
  const Eigen::VectorXd scores = item_scores(data.rows, tree);
  CHECK(std::set(scores.begin(), scores.end()).size() == kRows);
  CHECK(counted_auc(scores, data.labels) == 1);
  for (const auto how : {ForestAggregation::leaf_position, ForestAggregation::rank, ForestAggregation::posterior,
                         ForestAggregation::log_likelihood_ratio}) {
    const Eigen::VectorXd votes = item_scores(data.rows, RankingForest({tree}, how));
    CHECK(votes.allFinite());
    CHECK(votes[0] > votes[1]);
  }
}

TEST_CASE("a stopped tree keeps the levels that it has") {
  const TreeData data = noisy_items(2000, 10);
  const auto fit =
      fit_ranking_tree(data.rows, data.labels, 1,
                       {.progress = [](const Progress& at) { return at.done == 2 ? Flow::stop : Flow::proceed; }});
  CHECK(fit.status == FitStatus::stopped);
  CHECK(item_scores(data.rows, fit.model) ==
        item_scores(data.rows, fit_ranking_tree(data.rows, data.labels, 1, {.depth = 2}).model));
}

TEST_CASE("bad input to a tree is refused by name") {
  TreeData data = noisy_items(50, 11);
  const auto fit = [&](const TreeOptions& options) {
    return fit_ranking_tree(data.rows, data.labels, 1, options).model;
  };
  CHECK_THROWS_WITH(fit({.depth = -1}), "pairrank::fit_ranking_tree: `depth` is -1; pass at least 0");
  CHECK_THROWS_WITH(fit({.min_leaf = 0}), says("`min_leaf` is 0"));
  CHECK_THROWS_WITH(fit({.weights = std::vector(3, 1.0)}), says("`weights` has 3 entries"));
  CHECK_THROWS_WITH(fit({.weights = std::vector(50, -1.0)}), says("`weights` is -1 at row 0"));
  CHECK_THROWS_WITH(fit({.weights = std::vector(50, 0.0)}), says("no positive row with a weight above 0"));
  CHECK_THROWS_WITH(fit_ranking_tree(data.rows, data.labels, 2), says("no positive row"));
  CHECK_THROWS_WITH(fit_ranking_tree(data.rows, std::vector{0, 1}, 1), says("`labels` has 2 entries"));
  CHECK_THROWS_WITH(fit_ranking_tree(data.rows, data.labels, 1, CartLeafRank{.bins = 257}), says("pass 2 to 256"));
  CHECK_THROWS_WITH(fit_ranking_tree(data.rows, data.labels, 1, LinearLeafRank{.weight_decay = -1}),
                    says("`weight_decay` is -1"));
  const RankingTree tree = fit({});
  CHECK_THROWS_WITH(item_scores(RowMatrix<float>(1, 3), tree), says("3 columns but the model was fitted on 4"));
  CHECK_THROWS_WITH(tree(Eigen::Vector4d(0, 1e300, 0, 0)), says("within the range of float"));
  data.rows(7, 2) = NAN;
  CHECK_THROWS_WITH(fit({}), says("`rows` is NaN at row 7 (counting from 0), column 2"));
  CHECK_THROWS_WITH(item_scores(data.rows, tree), says("NaN at row 7"));
}

TEST_CASE("nodes that are no tree are refused") {
  std::vector<TreeNode> nodes = three_leaves();
  ThresholdTest& test = std::get<ThresholdRule>(nodes[1].rule).tests[0];
  std::string expected;
  SECTION("a cycle") { nodes[1].right = 0, expected = "no cycle"; }
  SECTION("a child out of range") { nodes[1].right = 5, expected = "node 5, which is out of range"; }
  SECTION("one child") { nodes[1].left = TreeNode::kNone, expected = "out of range"; }
  SECTION("a shared child") { nodes[1].right = 2, expected = "two parents"; }
  SECTION("an orphan") { nodes[1].left = nodes[1].right = TreeNode::kNone, expected = "nothing leads to node 3"; }
  SECTION("a cycle of tests") { test.above = 0, expected = "no cycle"; }
  SECTION("a test out of range") { test.above = 1, expected = "test 1, which is out of range"; }
  SECTION("a negative feature") { test.feature = -1, expected = "feature -1"; }
  SECTION("a threshold of NaN") { test.threshold = NAN, expected = "finite thresholds"; }
  SECTION("a share above 1") { nodes[2].positive_share = 2, expected = "`positive_share` is 2"; }
  CHECK_THROWS_WITH(RankingTree(2, nodes), says(expected));
}

}  // namespace pairrank::testing
