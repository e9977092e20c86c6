// Section 7.3.2, Figs. 7.6 and 7.7: a forest of coarse ranking trees recovers a smooth optimal score.

#include <algorithm>
#include <cstdint>
#include <iostream>
#include <string>
#include <utility>

#include <pairrank/roc/roc_curve.hpp>
#include <pairrank/treerank/fit_forest.hpp>

#include "../support/score_map.hpp"
#include "distributions.hpp"
#include "experiment.hpp"

namespace pairrank::thesis {
namespace {

/// 30 trees of depth 4, each on 500 of the 4,000 points, split by CARTs of depth 3 and averaged by leaf position.
RankingForest forest_of_the_thesis(const synthetic::LabelledSample& training, std::uint64_t seed, int threads) {
  const ForestOptions options{.trees = 30,
                              .depth = 4,
                              .min_leaf = 1,
                              .sample_share = 500.0 / 4000,
                              .replacement = Replacement::without,
                              .features_tried = 2,
                              .aggregation = ForestAggregation::leaf_position,
                              .seed = seed,
                              .threads = threads};
  return fit_ranking_forest(training.rows, training.labels, 1, CartLeafRank{.depth = 3, .bins = 256}, options).model;
}

void draw_forest(const Run& run, const RankingForest& forest, const RocCurve& roc) {
  PlotSeries ours{.name = "forest"};
  PlotSeries optimal{.name = "optimal", .style = SeriesStyle::dashed};
  for (int step = 0; step <= 200; ++step) {
    ours.x.push_back(step / 200.0);
    ours.y.push_back(roc.at_fpr(ours.x.back()).tpr);
    optimal.y.push_back(synthetic::QuarterCircle::optimal_tpr(ours.x.back()));
  }
  optimal.x = ours.x;
  run.save_figure("forest-roc", {.title = "ROC of the ranking forest",
                                 .x = {.label = "FPR"},
                                 .y = {.label = "TPR"},
                                 .series = {std::move(ours), std::move(optimal)}});
  run.save_figure("forest-score",
                  examples::score_map("Score of the ranking forest", "x1", "x2",
                                      [&](double x, double y) { return forest(Eigen::Vector2d(x, y)); }));
}

void ranking_forest(Run& run) {
  using synthetic::QuarterCircle;
  const int runs = run.size(3, 20);
  Eigen::ArrayXd optimal(runs), whole(runs), mean_tree(runs), best_tree(runs);
  for (int number = 0; number < runs; ++number) {
    RandomStream seeds(run.seed, number);
    const synthetic::LabelledSample training = QuarterCircle::sample(4000, seeds.bits());
    const synthetic::LabelledSample test = QuarterCircle::sample(4000, seeds.bits());
    const auto roc_of = [&](const Eigen::VectorXd& scores) { return labelled_roc_curve(scores, test.labels, 1); };
    const RankingForest forest = forest_of_the_thesis(training, seeds.bits(), run.threads);
    const RocCurve roc = roc_of(item_scores(test.rows, forest));
    Eigen::ArrayXd trees(std::ssize(forest.trees()));
    for (Index k = 0; k < trees.size(); ++k) trees[k] = roc_of(item_scores(test.rows, forest.trees()[k])).auc();
    optimal[number] = roc_of(test.rows.col(0).binaryExpr(test.rows.col(1), &QuarterCircle::posterior)).auc();
    whole[number] = roc.auc();
    mean_tree[number] = trees.mean();
    best_tree[number] = trees.maxCoeff();
    if (number == 0) draw_forest(run, forest, roc);
  }
  TextTable table({"over " + std::to_string(runs) + " runs", "mean test AUC", "mean shortfall", "largest"});
  for (const auto& [name, aucs] : {std::pair("optimal score", optimal), std::pair("forest", whole),
                                   std::pair("its best tree", best_tree), std::pair("its mean tree", mean_tree)})
    table.add({name, fixed(aucs.mean()), fixed((optimal - aucs).mean()), fixed((optimal - aucs).maxCoeff())});
  std::cout << table;
  Run::compare("the forest's AUC short of the optimal score's", fixed((optimal - whole).mean()), "indistinguishable");
  run.expect((optimal - whole).mean() < 0.01, "on average the forest is within 0.01 of the optimal score's AUC");
  run.expect((whole > best_tree).all(), "in every run the forest beats each of its trees");
}

const Experiment ranking_forest_experiment("ranking-forest", "7.3.2, a ranking forest on the quarter circle",
                                           ranking_forest);

}  // namespace
}  // namespace pairrank::thesis
