#include <algorithm>
#include <cmath>
#include <set>
#include <vector>

#include <pairrank/treerank/fit_tree.hpp>
#include <pairrank/treerank/stumps.hpp>

#include "support/catch.hpp"
#include "treerank/fixtures.hpp"

namespace pairrank::testing {

TEST_CASE("the subtree kept at a price is the best of all subtrees") {
  const TreeData data = noisy_items(200, 1);
  const RankingTree tree =
      fit_ranking_tree(data.rows, data.labels, 1, StumpLeafRank{}, {.depth = 3, .min_leaf = 2}).model;
  const double price = GENERATE(0.0, 0.002, 0.008, 0.03, 0.5);
  const auto worth = [&](const std::vector<bool>& kept) {
    const RankingTree cut(4, detail::subtree(tree.nodes(), kept));
    return counted_auc(item_scores(data.rows, cut), data.labels) - price * double(cut.leaves().size());
  };
  REQUIRE(tree.nodes().size() == 15);
  double best = -1;
  for (int mask = 0; mask < 128; ++mask) {
    std::vector<bool> kept(15);
    for (int node = 0; node < 7; ++node) kept[node] = ((mask >> node) & 1) != 0;
    best = std::max(best, worth(kept));
  }
  CHECK_THAT(worth(detail::splits_worth(tree.nodes(), detail::training_gains(tree.nodes()), price)),
             WithinAbs(best, 1e-12));
}

TEST_CASE("validation reports the AUC of the returned tree on the rows held out") {
  const TreeData data = noisy_items(1000, 2);
  const std::vector<double> weights = uneven_weights(1000, 2);
  const auto fit =
      fit_ranking_tree(data.rows, data.labels, 1, CartLeafRank{.depth = 1},
                       {.depth = 12, .min_leaf = 1, .pruning = TreePruning::validation, .weights = weights, .seed = 3});
  const RowSplit split = folds_within_classes(data.labels, {.seed = 3})[0];
  const PruningStep best = std::ranges::max(fit.history, {}, &PruningStep::held_out_auc);
  CHECK(fit.model.nodes()[0].examples == std::ssize(split.training));
  CHECK(best.leaves == std::ssize(fit.model.leaves()));
  CHECK_THAT(best.training_auc, WithinAbs(fit.model.training_auc(), 1e-12));
  CHECK_THAT(counted_auc(item_scores(take_rows(data.rows, split.held_out), fit.model),
                         take_entries(data.labels, split.held_out), take_entries(weights, split.held_out)),
             WithinAbs(best.held_out_auc, 1e-12));
  CHECK(fit.history.front().leaves == 1);
  CHECK(std::ranges::is_sorted(fit.history, {}, &PruningStep::leaves));
}

// A split fitted to noise only breaks a tie at random, so removing it saves leaves and leaves the AUC as it was.
TEST_CASE("pruning shrinks an overgrown tree and keeps its AUC on new rows") {
  const TreePruning pruning = GENERATE(TreePruning::validation, TreePruning::cross_validation);
  double rise = 0;
  for (int seed = 0; seed < 4; ++seed) {
    const TreeData data = noisy_items(1500, seed);
    const TreeData fresh = noisy_items(2000, 100 + seed);
    const auto fit = [&](TreePruning how) {
      return fit_ranking_tree(data.rows, data.labels, 1, CartLeafRank{.depth = 1},
                              {.depth = 30, .min_leaf = 1, .pruning = how})
          .model;
    };
    const RankingTree whole = fit(TreePruning::none);
    const RankingTree cut = fit(pruning);
    CHECK(cut.leaves().size() < whole.leaves().size());
    rise += counted_auc(item_scores(fresh.rows, cut), fresh.labels) -
            counted_auc(item_scores(fresh.rows, whole), fresh.labels);
  }
  CHECK_THAT(rise / 4, WithinAbs(0, 0.01));
}

TEST_CASE("each fold's tree sees whole identities, and each identity is held out once") {
  TreeData data = clustered_rows(60, 12, 3, 1);
  for (Index row = 0; row < 60; ++row) data.rows(row, 0) = float(row);
  std::vector<std::set<int>> rows_seen;
  const auto watch = [&](const TreeCell& cell) {
    std::set<int>& seen = rows_seen.emplace_back();
    for (const float value : cell.features.reshaped()) seen.insert(int(value));
    return ThresholdRule{};
  };
  const auto fit = fit_similarity_tree(data.rows, data.labels, StockMap::max_min, watch,
                                       {.pruning = TreePruning::cross_validation, .folds = 3, .threads = 1});
  CHECK(fit.status == FitStatus::no_improvement);
  REQUIRE(rows_seen.size() == 4);
  std::vector<int> times_seen(60);
  for (const std::set<int>& seen : rows_seen) {
    for (const int row : seen) {
      ++times_seen[row];
      CHECK(seen.contains((row + 12) % 60));
    }
  }
  CHECK(times_seen == std::vector(60, 3));
}

TEST_CASE("with few classes, pruning holds out rows of each, and keeps the AUC on new rows") {
  const TreeData all = clustered_rows(320, 4, 5);
  const RowMatrix<float> rows = all.rows.topRows(200);
  const RowMatrix<float> fresh = all.rows.bottomRows(120);
  const std::vector<int> labels(all.labels.begin(), all.labels.begin() + 200);
  const ListedPairs fresh_pairs(std::span(all.labels).last(120));
  const auto fit = [&](TreePruning how) {
    return fit_similarity_tree(rows, labels, StockMap::max_min, CartLeafRank{.depth = 1},
                               {.depth = 30, .min_leaf = 1, .pruning = how})
        .model;
  };
  const auto fresh_auc = [&](const SimilarityTree& tree) {
    return counted_auc(fresh_pairs.scores(fresh, tree), fresh_pairs.genuine);
  };
  const SimilarityTree whole = fit(TreePruning::none);
  const SimilarityTree cut = fit(GENERATE(TreePruning::validation, TreePruning::cross_validation));
  CHECK(cut.ranker().leaves().size() < whole.ranker().leaves().size());
  CHECK(fresh_auc(cut) > fresh_auc(whole) - 0.02);
}

TEST_CASE("pruning refuses folds that cannot measure an AUC") {
  TreeData data = clustered_rows(30, 6, 4);
  TreeOptions options{.pruning = TreePruning::cross_validation};
  CHECK_THROWS_WITH(fit_similarity_tree(data.rows, data.labels, {.pruning = options.pruning, .folds = 16}),
                    says("there are 30 rows"));
  data.labels.assign(30, 0);
  data.labels[0] = 1;
  CHECK_THROWS_WITH(fit_ranking_tree(data.rows, data.labels, 1, options), says("no fold leaves both classes"));
  options.folds = 1;
  CHECK_THROWS_WITH(fit_ranking_tree(data.rows, data.labels, 1, options), says("`folds` is 1"));
}

}  // namespace pairrank::testing
