#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <set>
#include <utility>
#include <vector>

#include <pairrank/roc/pair_roc.hpp>
#include <pairrank/roc/roc_curve.hpp>
#include <pairrank/treerank/linear_split.hpp>
#include <pairrank/treerank/similarity.hpp>
#include <pairrank/treerank/stumps.hpp>

#include "support/catch.hpp"
#include "treerank/fixtures.hpp"

namespace pairrank::testing {
namespace {

/// The points of {-1, 0, 1}^3, where the largest difference is often tied.
RowMatrix<float> lattice_rows() {
  RowMatrix<float> rows(27, 3);
  for (int row = 0; row < 27; ++row)
    rows.row(row) = Eigen::RowVector3i(row % 3 - 1, row / 3 % 3 - 1, row / 9 - 1).cast<float>();
  return rows;
}

/// Either order, and a tile, a list or two rows in either precision, give the same bits.
void check_one_score(const auto& similarity) {
  RowMatrix<float> rows(74, 3);
  rows << lattice_rows(), -lattice_rows(), normal_rows<float>(20, 3, 9);
  const RowMatrix<double> wide = rows.cast<double>();
  RowMatrix<double> tile(74, 80);
  similarity.template score_tile<double>(wide, wide, tile.leftCols(74));
  const ListedPairs listed(std::vector<int>(74));
  const Eigen::VectorXd scores = listed.scores(rows, similarity);
  int unequal = 0;
  const auto compare = [&](double a, double b) {
    unequal += std::bit_cast<std::uint64_t>(a) != std::bit_cast<std::uint64_t>(b);
  };
  for (Index i = 0; i < 74; ++i) {
    for (Index j = 0; j < 74; ++j) {
      compare(tile(i, j), tile(j, i));
      compare(tile(i, j), similarity(rows.row(i), wide.row(j).transpose()));
    }
  }
  for (Index k = 0; k < scores.size(); ++k) compare(scores[k], tile(listed.pairs[k].first, listed.pairs[k].second));
  CHECK(unequal == 0);
  CHECK(std::set(scores.begin(), scores.end()).size() > 4);
}

}  // namespace

TEST_CASE("the stock maps give their formulas") {
  RowMatrix<float> rows(2, 3);
  rows << 1, 4, 2, 3, 2, 1;  // the differences -2 and 2 tie, and the first sets the sign
  const auto mapped = [&](StockMap map) -> Eigen::VectorXf {
    return PairMap(map).features(rows, rows, std::vector<RowPair>{{0, 1}}).row(0);
  };
  using Six = Eigen::Vector<float, 6>;
  CHECK(mapped(StockMap::oriented).isApprox(Six(4, 6, 3, 2, -2, -1) / std::numbers::sqrt2_v<float>));
  CHECK(mapped(StockMap::difference_sum) == Six(2, 2, 1, 4, 6, 3));
  CHECK(mapped(StockMap::max_min) == Six(3, 4, 2, 1, 2, 1));
  Eigen::VectorXf all(17);
  all << mapped(StockMap::difference_sum), mapped(StockMap::max_min), mapped(StockMap::oriented).tail(3), 3,
      float(13 / std::sqrt(21.0 * 14));
  CHECK(mapped(StockMap::combined) == all);
}

TEST_CASE("Eq. 5.33 is symmetric and tells all unordered pairs apart") {
  const RowMatrix<float> rows = lattice_rows();
  const PairMap map = StockMap::oriented;
  std::set<std::vector<float>> images;
  for (Index i = 0; i < 27; ++i) {
    for (Index j = i; j < 27; ++j) {
      const RowMatrix<float> both = map.features(rows, rows, std::vector<RowPair>{{i, j}, {j, i}});
      CHECK(both.row(0) == both.row(1));
      images.emplace(both.data(), both.data() + 6);
    }
  }
  CHECK(images.size() == 378);
}

TEST_CASE("a pair has one score, bit for bit") {
  const TreeData data = clustered_rows(90, 5, 1);
  const auto lopsided = [](Row<float> x, Row<float> y) { return (x - 0.7F * y).cwiseAbs(); };
  for (const PairMap& map : std::vector<PairMap>{StockMap::oriented, StockMap::difference_sum, StockMap::max_min,
                                                 StockMap::combined, lopsided}) {
    check_one_score(fit_similarity_tree(data.rows, data.labels, map, CartLeafRank{}).model);
    check_one_score(fit_similarity_tree(data.rows, data.labels, map, LinearLeafRank{}, {.depth = 4}).model);
    check_one_score(fit_similarity_forest(data.rows, data.labels, map, CartLeafRank{.depth = 2}, {.trees = 5}).model);
  }
  check_one_score(fit_similarity_tree(data.rows, data.labels, StockMap::max_min, SquareLeafRank{}).model);
}

TEST_CASE("pair_roc counts a forest's tiles as its pairs score one by one") {
  const TreeData training = clustered_rows(200, 5, 1);
  const SimilarityForest forest = fit_similarity_forest(training.rows, training.labels, {.trees = 3, .depth = 5}).model;
  const TreeData test = clustered_rows(421, 5, 1);  // more than one tile each way
  const ListedPairs listed(test.labels);
  const RocCurve expected = labelled_roc_curve(listed.scores(test.rows, forest), listed.genuine, 1);
  const RocCurve counted = pair_roc(test.rows, test.labels, forest, {.threads = GENERATE(1, 3)});
  CHECK(counted.auc() == expected.auc());
  CHECK(counted.at_fpr(0.05).threshold == expected.at_fpr(0.05).threshold);
  CHECK(counted.at_fpr(0.05).false_accepts == expected.at_fpr(0.05).false_accepts);
}

TEST_CASE("pairs are sampled without repeats, half genuine where there are enough") {
  const std::vector<int> identities = clustered_rows(60, 6, 2).labels;  // 270 genuine pairs, 1500 impostor pairs
  const auto [limit, genuine, impostor] =
      GENERATE(table<Index, Index, Index>({{2, 1, 1}, {401, 200, 201}, {1000, 270, 730}, {5000, 270, 1500}}));
  std::set<std::pair<Index, Index>> distinct;
  Index same = 0;
  for (const auto [first, second] : detail::training_pairs(identities, std::vector(identities.size(), 1.0), limit, 7)) {
    distinct.emplace(first, second);
    same += identities[first] == identities[second];
  }
  CHECK(same == genuine);
  CHECK(std::ssize(distinct) == genuine + impostor);
}

TEST_CASE("the size of a fit follows the pairs sampled, not the pairs there are") {
  const TreeData data = clustered_rows(200'000, 2, 3, 1);
  const auto fit = fit_similarity_tree(data.rows, data.labels, {.max_pairs = 1000});
  CHECK(fit.positives == 500);
  CHECK(fit.model.ranker().nodes()[0].examples == 1000);
}

TEST_CASE("listed pairs are used as given, and rows of weight 0 use none of the sample") {
  const TreeData data = clustered_rows(60, 3, 4);
  const std::vector<RowPair> pairs{{0, 3}, {4, 1}, {0, 1}};
  const auto listed = fit_similarity_tree(data.rows, data.labels, {.min_leaf = 1, .pairs = pairs});
  CHECK(std::pair(listed.positives, listed.negatives) == std::pair<std::int64_t, std::int64_t>(2, 1));
  std::vector<double> weights(60);
  std::fill(weights.begin() + 30, weights.end(), 1);
  const TreeOptions options{.max_pairs = 200, .weights = weights};
  const auto weighted = fit_similarity_tree(data.rows, data.labels, options);
  CHECK(weighted.positives + weighted.negatives == 200);
}

TEST_CASE("bad input to a similarity is refused by name") {
  TreeData data = clustered_rows(12, 3, 5);
  const auto fit = [&](const TreeOptions& options) {
    return fit_similarity_tree(data.rows, data.labels, options).model;
  };
  const auto fit_with = [&](const PairMap& map) {
    return fit_similarity_tree(data.rows, data.labels, map, CartLeafRank{});
  };
  CHECK_THROWS_WITH(fit({.max_pairs = 1}), says("`max_pairs` is 1"));
  CHECK_THROWS_WITH(fit({.pairs = std::vector<RowPair>{{0, 12}}}), says("`pairs` holds (0, 12)"));
  CHECK_THROWS_WITH(fit({.pairs = std::vector<RowPair>{{2, 2}}}), says("two different rows"));
  CHECK_THROWS_WITH(fit({.pairs = std::vector<RowPair>{{0, 1}}}), says("no genuine pair"));
  CHECK_THROWS_WITH(fit_with([](Row<float> x, Row<float> y) { return (x + y).cwiseSqrt(); }), says("of a pair is NaN"));
  CHECK_THROWS_WITH(fit_with([](Row<float> x, Row<float> y) { return x.head(x[1] < y[1] ? 1 : 2); }),
                    says("keep to one length"));
  const SimilarityTree model = fit({});
  const Eigen::Vector3f huge(3e38F, 0, 0);
  CHECK_THROWS_WITH(model(huge, huge), says("feature 3 of a pair is infinite"));
  CHECK_THROWS_WITH(model(huge, Eigen::Vector2f(0, 0)), says("2 columns but the model was fitted on 3"));
  CHECK_THROWS_WITH(ListedPairs(std::vector<int>(13)).scores(data.rows, model), says("(0, 12), which is out of range"));
  CHECK_THROWS_WITH(SimilarityTree(4, StockMap::combined, model.ranker()),
                    says("gives 22 features but the trees read 17"));
  data.labels.assign(12, 0);
  CHECK_THROWS_WITH(fit({}), says("no impostor pair"));
}

}  // namespace pairrank::testing
