#include <algorithm>
#include <cmath>
#include <vector>

#include <pairrank/treerank/cart.hpp>
#include <pairrank/treerank/linear_split.hpp>
#include <pairrank/treerank/stumps.hpp>

#include "support/catch.hpp"
#include "treerank/fixtures.hpp"

namespace pairrank::testing {

static_assert(LeafRank<StumpLeafRank> && LeafRank<SquareLeafRank> && LeafRank<CartLeafRank> &&
              LeafRank<LinearLeafRank>);
static_assert(!LeafRank<decltype([](const TreeCell&) { return 1.0; })>);

namespace {

/// The least cost among the regions `inside(row, column, value)` and their complements.
double exhaustive_cost(const TreeCell& cell, Index columns, const auto& inside) {
  double best = 1;
  for (Index column = 0; column < columns; ++column) {
    for (const float value : cell.features.reshaped()) {
      const auto region = [&](Row<float> row) { return inside(row, column, value); };
      Index count = 0;
      for (Index row = 0; row < cell.features.rows(); ++row) count += region(detail::feature_row(cell.features, row));
      if (std::min(count, cell.features.rows() - count) < cell.min_leaf) continue;
      const double cost = misclassified_cost(cell, region);
      best = std::min({best, cost, 2 - cost});
    }
  }
  return best;
}

/// The cost-weighted Gini impurity left by a cut.
double impurity_after(const TreeCell& cell, Index column, float threshold) {
  Eigen::Array22d costs = Eigen::Array22d::Zero();
  for (Index row = 0; row < cell.features.rows(); ++row)
    costs(Index(cell.features(row, column) > threshold), cell.positive[row]) += cell.costs[row];
  return (costs.col(0) * costs.col(1) / (costs.col(0) + costs.col(1)).max(1e-300)).sum();
}

}  // namespace

TEST_CASE("a stump equals the exhaustive search's") {
  const int seed = GENERATE(1, 2, 3);
  const Index count = GENERATE(9, 70, 600);
  TreeData data = noisy_items(count, seed, 2);
  if (seed == 2) data.rows = (-2 * data.rows.array()).round();
  TreeCell cell = cell_of(data, uneven_weights(count, seed));
  cell.min_leaf = seed == 3 ? count * 4 / 9 : 1;
  const double best = exhaustive_cost(cell, 2, [](Row<float> row, Index k, float value) { return row[k] > value; });
  CHECK_THAT(misclassified_cost(cell, StumpLeafRank{}(cell)), WithinAbs(best, 1e-12));
}

TEST_CASE("a stump separates neighbouring floats and extreme ones") {
  const float low = GENERATE(1.0F, std::nextafter(1.0F, 2.0F), -3e38F, 3e38F);
  TreeData data{RowMatrix<float>(2, 1), {0, 1}};
  data.rows << low, low < 0 ? -low : std::nextafter(low, INFINITY);
  const TreeCell cell = cell_of(data, std::vector{1.0, 1.0});
  CHECK(misclassified_cost(cell, StumpLeafRank{}(cell)) == 0);
  CHECK(misclassified_cost(cell, CartLeafRank{}(cell)) == 0);
}

TEST_CASE("the square regions' search is exhaustive, complements included") {
  const bool flipped = GENERATE(false, true);
  TreeData items = clustered_rows(24, 2, GENERATE(1, 2), 2);
  items.rows = (4 * items.rows.array()).round();
  ListedPairs listed(items.labels);
  if (flipped)
    for (int& label : listed.genuine) label = 1 - label;
  const TreeData data{PairMap(StockMap::max_min).features(items.rows, items.rows, listed.pairs), listed.genuine};
  TreeCell cell = cell_of(data, uneven_weights(data.rows.rows(), 5));
  cell.min_leaf = GENERATE(1, 100);
  const double best = exhaustive_cost(
      cell, 2, [](Row<float> row, Index k, float value) { return (row[k] > value) == (row[k + 2] > value); });
  REQUIRE(best < 0.99);
  CHECK_THAT(misclassified_cost(cell, SquareLeafRank{}(cell)), WithinAbs(best, 1e-12));
}

TEST_CASE("the square regions refuse another map") {
  CHECK_THROWS_WITH(SquareLeafRank{}(cell_of(noisy_items(20, 1), uneven_weights(20, 1))),
                    says("use StockMap::max_min"));
}

TEST_CASE("a CART's first test leaves the least impurity of any cut") {
  const int seed = GENERATE(1, 2, 3);
  const TreeCell cell = cell_of(noisy_items(200, seed), uneven_weights(200, seed));
  double least = 1;
  for (Index column = 0; column < 4; ++column)
    for (const float value : cell.features.col(column)) least = std::min(least, impurity_after(cell, column, value));
  const ThresholdTest test = CartLeafRank{.depth = 1, .bins = 256}(cell).tests.at(0);
  CHECK_THAT(impurity_after(cell, test.feature, test.threshold), WithinAbs(least, 1e-6));
}

TEST_CASE("a CART's sums stay accurate over a million examples in two bins") {
  TreeData data{RowMatrix<float>(1'000'000, 1), std::vector<int>(1'000'000)};
  for (Index row = 0; row < data.rows.rows(); ++row) {
    data.labels[row] = int(row % 2);
    data.rows(row, 0) = float(row % 20 == 1 || row % 20 == 3 || row % 20 == 0);
  }
  // The low bin has 0.8 of the positives and 0.9 of the negatives.
  const double merit = 0.1 * 0.1 / (1.7 * 0.3 * 2);
  const ThresholdRule rule = CartLeafRank{.depth = 1}(cell_of(data, std::vector(1'000'000, 1.0)));
  CHECK_THAT(double(rule.tests.at(0).credit) / merit, WithinAbs(1, 2e-3));
}

TEST_CASE("a deeper CART fits its cell better, and perfectly in the end") {
  const TreeCell cell = cell_of(noisy_items(200, 4), uneven_weights(200, 4));
  double previous = 1;
  for (const int depth : {1, 3, 6, 1'000'000}) {
    const ThresholdRule rule = CartLeafRank{.depth = depth, .bins = 256}(cell);
    const double cost = misclassified_cost(cell, rule);
    CHECK(cost < previous);
    if (depth < 10) CHECK(std::ssize(rule.tests) < (Index(1) << depth));
    previous = cost;
  }
  CHECK(previous == 0);
}

TEST_CASE("bins hold equal counts beside a frequent value, and codes agree with edges") {
  RowMatrix<float> values = normal_rows<float>(1500, 1, 3).cwiseAbs();
  values.topRows(800).setZero();
  detail::ThreadTeam team("test", 2);
  const detail::BinnedFeatures bins(
      1500, 1, 8, [&](std::span<const Index> listed) { return take_rows(values, listed); }, team);
  std::vector<int> counts(8);
  int disagreements = 0;
  for (Index row = 0; row < 1500; ++row) {
    ++counts.at(bins.codes(row)[0]);
    for (int bin = 0; bin < 7; ++bin)
      disagreements += (bins.codes(row)[0] > bin) != (values(row, 0) > bins.edge(0, bin));
  }
  CHECK(counts == std::vector{800, 100, 100, 100, 100, 100, 100, 100});
  CHECK(disagreements == 0);
}

TEST_CASE("a linear split finds an oblique boundary whatever the columns' scales") {
  const SplitLoss loss = GENERATE(SplitLoss::logistic, SplitLoss::squared_hinge);
  TreeData data = noisy_items(6000, 6);
  data.rows.col(1) = 1000 * data.rows.col(1).array() + 5000;
  data.rows.col(3).setConstant(7);
  const TreeCell cell = cell_of(data, uneven_weights(6000, 6));
  const LinearRule rule = LinearLeafRank{.loss = loss}(cell);
  REQUIRE(rule.terms.size() == 3);
  CHECK(rule.terms[0].weight > 0);
  CHECK_THAT(1000 * rule.terms[1].weight / rule.terms[0].weight, WithinAbs(-0.5, 0.06));
  CHECK_THAT(rule.terms[2].weight / rule.terms[0].weight, WithinAbs(0, 0.06));
  CHECK(misclassified_cost(cell, rule) < misclassified_cost(cell, StumpLeafRank{}(cell)));
}

TEST_CASE("a linear split follows the costs") {
  TreeData data{normal_rows<float>(600, 2, 8), std::vector<int>(600)};
  std::vector<double> weights(600);
  for (Index row = 0; row < 600; ++row) {
    data.labels[row] = int(data.rows(row, row % 2) > 0);
    weights[row] = row % 2 == 1 ? 100 : 1;
  }
  const LinearRule rule = LinearLeafRank{}(cell_of(data, weights));
  CHECK(rule.terms.at(1).weight > 5 * std::abs(rule.terms.at(0).weight));
}

TEST_CASE("stock learners keep to the columns drawn") {
  TreeCell cell = cell_of(noisy_items(200, 7), uneven_weights(200, 7));
  cell.columns = {1};
  CHECK(StumpLeafRank{}(cell).tests.at(0).feature == 1);
  CHECK(CartLeafRank{}(cell).tests.at(0).feature == 1);
  CHECK(LinearLeafRank{}(cell).terms.at(0).feature == 1);
}

}  // namespace pairrank::testing
