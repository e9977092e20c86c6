// Section 7.3.1 and Fig. 7.5: TreeRank on pairs of points of [0, 1], with each family of symmetric regions.

#include <cmath>
#include <iostream>
#include <string>
#include <vector>

#include <pairrank/pairs/scores.hpp>
#include <pairrank/roc/roc_curve.hpp>
#include <pairrank/synthetic/two_halves.hpp>
#include <pairrank/treerank/fit_tree.hpp>
#include <pairrank/treerank/print.hpp>
#include <pairrank/treerank/stumps.hpp>

#include "../support/score_map.hpp"
#include "experiment.hpp"

namespace pairrank::thesis {
namespace {

void symmetric_regions(Run& run) {
  using synthetic::TwoHalves;
  const synthetic::LabelledSample training = TwoHalves::sample(4000, 2 * run.seed);
  const synthetic::LabelledSample test = TwoHalves::sample(run.size(200'000, 2'000'000), 2 * run.seed + 1);
  // Disjoint pairs are independent, so they measure an AUC better than as many pairs of fewer points would.
  std::vector<RowPair> pairs;
  std::vector<int> genuine;
  Eigen::VectorXd optimal(test.rows.rows() / 2);
  for (Index row = 0; row < test.rows.rows(); row += 2) {
    pairs.push_back({row, row + 1});
    genuine.push_back(int(test.labels[row] == test.labels[row + 1]));
    optimal[row / 2] = TwoHalves::pair_posterior(test.rows(row, 0), test.rows(row + 1, 0));
  }

  TextTable table({"regions", "leaves", "test AUC"});
  table.add({"the optimal similarity", "", fixed(labelled_roc_curve(optimal, genuine, 1).auc())});
  const auto grow = [&](StockMap map, const auto& leafrank, int depth) {
    const TreeOptions options{
        .depth = depth, .max_pairs = run.size(20'000, 100'000), .seed = run.seed, .threads = run.threads};
    return fit_similarity_tree(training.rows, training.labels, map, leafrank, options).model;
  };
  const auto measure = [&](const std::string& name, const std::string& figure, const SimilarityTree& tree) {
    const Eigen::VectorXd scores = pair_scores(test.rows, pairs, tree, {.threads = run.threads});
    const double auc = labelled_roc_curve(scores, genuine, 1).auc();
    table.add({name, std::to_string(tree.ranker().leaves().size()), fixed(auc)});
    run.save_figure(figure, examples::score_map(name, "x", "x'", [&](double x, double y) {
                      return tree(Eigen::VectorXd::Constant(1, x), Eigen::VectorXd::Constant(1, y));
                    }));
    return auc;
  };
  const SimilarityTree squares = grow(StockMap::max_min, SquareLeafRank{}, 1);
  const double square_auc = measure("C_sq, depth 1", "regions-square", squares);
  const double diagonal_auc =
      measure("C_diag, depth 6", "regions-diagonal", grow(StockMap::difference_sum, StumpLeafRank{}, 6));
  const double oriented_auc =
      measure("Eq. 5.33 and CART, depth 3", "regions-oriented", grow(StockMap::oriented, CartLeafRank{}, 3));
  const double default_auc =
      measure("the default tree", "regions-default", grow(StockMap::combined, CartLeafRank{}, TreeOptions{}.depth));
  std::cout << table << "The tree of C_sq:\n" << to_text(squares);
  const auto is_optimal = [](double auc) { return std::abs(auc - TwoHalves::kOptimalAuc) < 0.01; };
  run.expect(is_optimal(square_auc), "one region of C_sq is within 0.01 of the optimal AUC, 0.68");
  run.expect(is_optimal(default_auc), "so is the default tree");
  run.expect(diagonal_auc < square_auc && oriented_auc < square_auc, "diagonal cuts only approach the squares");
}

const Experiment symmetric_regions_experiment("symmetric-regions", "7.3.1, symmetric regions for TreeRank on pairs",
                                              symmetric_regions);

}  // namespace
}  // namespace pairrank::thesis
