// The trees of section 5.4 and the forests of 7.3.2 as similarities on Fashion-MNIST: as printed, and with our
// defaults.

#include <iostream>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/learn/pca.hpp>
#include <pairrank/pairs/pair_samplers.hpp>
#include <pairrank/pairs/scores.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/roc_curve.hpp>
#include <pairrank/treerank/fit_forest.hpp>
#include <pairrank/treerank/fit_tree.hpp>

#include "../support/idx_images.hpp"
#include "experiment.hpp"

namespace pairrank::thesis {
namespace {

/// Measures similarities on one uniform sample of the genuine and of the impostor pairs of the test rows.
class SampledTestPairs {
 public:
  SampledTestPairs(RowMatrix<float> rows, const std::vector<int>& labels, const Run& run)
      : rows_(std::move(rows)), threads_(run.threads) {
    const GenuinePairSampler genuine(labels);
    const ImpostorPairSampler impostor(labels);
    RandomStream random(run.seed, 1);
    for (int drawn = 0; drawn < run.size(5000, 200'000); ++drawn) {
      genuine_.push_back(genuine[random.below(genuine.size())]);
      impostor_.push_back(impostor[random.below(impostor.size())]);
    }
  }

  /// Adds a row to the table, and returns the AUC.
  double measure(const std::string& name, const auto& similarity) {
    const RocCurve roc = roc_curve(pair_scores(rows_, genuine_, similarity, {.threads = threads_}),
                                   pair_scores(rows_, impostor_, similarity, {.threads = threads_}));
    table_.add({name, fixed(roc.auc()), fixed(roc.at_fpr(0.01).tpr, 3)});
    return roc.auc();
  }

  /// Adds the forest, then its trees under each other aggregation, and returns the forest's AUC.
  double measure_aggregations(const std::string& name, const SimilarityForest& forest) {
    const double own = measure(name, forest);
    for (const auto& [vote, aggregation] :
         {std::pair("  by leaf position", ForestAggregation::leaf_position),
          std::pair("  by rank", ForestAggregation::rank), std::pair("  by posterior", ForestAggregation::posterior),
          std::pair("  by log likelihood ratio", ForestAggregation::log_likelihood_ratio)})
      if (aggregation != forest.ranker().aggregation())
        measure(vote, SimilarityForest(rows_.cols(), forest.map(), {forest.ranker().trees(), aggregation}));
    return own;
  }

  [[nodiscard]] const TextTable& table() const { return table_; }

 private:
  RowMatrix<float> rows_;
  int threads_;
  std::vector<RowPair> genuine_;
  std::vector<RowPair> impostor_;
  TextTable table_{{"similarity", "test AUC", "TPR at FPR 0.01"}};
};

void tree_similarity_images(Run& run) {
  if (run.skipped_without(examples::kFashionMnistFolder, "apt-get install dataset-fashion-mnist")) return;
  const examples::LabelledImages training = examples::read_images(examples::kFashionMnistFolder, "train");
  const examples::LabelledImages test = examples::read_images(examples::kFashionMnistFolder, "t10k");
  const Pca pca = fit_pca(training.pixels.topRows(run.size<Index>(300, training.pixels.rows())),
                          {.components = 16, .threads = run.threads})
                      .model;
  const RowMatrix<float> rows = pca.transform(training.pixels);
  const std::vector<int>& labels = training.labels;
  SampledTestPairs bench(pca.transform(test.pixels), test.labels, run);
  const double cosine = bench.measure("cosine", Cosine{});

  const TreeOptions one{.max_pairs = run.size(4000, 100'000), .seed = run.seed, .threads = run.threads};
  const ForestOptions many{.max_pairs = one.max_pairs, .seed = run.seed, .threads = run.threads};
  bench.measure("tree on (|x - x'|, x + x')",
                fit_similarity_tree(rows, labels, StockMap::difference_sum, CartLeafRank{}, one).model);
  bench.measure("default tree", fit_similarity_tree(rows, labels, one).model);

  ForestOptions printed = many;
  printed.trees = 30;
  printed.depth = one.depth;
  printed.features_tried = 2 * rows.cols();
  printed.aggregation = ForestAggregation::leaf_position;
  const double as_printed = bench.measure_aggregations(
      "30 such trees, by leaf position",
      fit_similarity_forest(rows, labels, StockMap::difference_sum, CartLeafRank{}, printed).model);

  const double by_default =
      bench.measure_aggregations("default forest", fit_similarity_forest(rows, labels, many).model);
  for (const auto& [name, map] :
       {std::pair("  on (|x - x'|, x + x')", StockMap::difference_sum), std::pair("  on Eq. 5.33", StockMap::oriented),
        std::pair("  on (max, min)", StockMap::max_min)})
    bench.measure(name, fit_similarity_forest(rows, labels, map, CartLeafRank{.depth = 1}, many).model);

  ForestOptions larger = many;
  larger.max_pairs *= run.size(3, 10);
  const double with_more = bench.measure("  on " + with_commas(larger.max_pairs) + " pairs",
                                         fit_similarity_forest(rows, labels, larger).model);
  std::cout << "Trained on " << with_commas(many.max_pairs) << " pairs, half genuine.\n" << bench.table();
  run.expect(cosine < by_default && by_default < with_more, "the forest beats cosine, and gains from more pairs");
  if (run.quick) return;
  run.expect(as_printed < by_default, "the default forest beats the printed one");
  run.expect(by_default >= 0.935 && with_more >= 0.95, "it reaches an AUC of 0.935, and 0.95 with more pairs");
}

const Experiment tree_similarity_images_experiment("tree-similarity-images",
                                                   "5.4, similarity trees and forests on Fashion-MNIST",
                                                   tree_similarity_images);

}  // namespace
}  // namespace pairrank::thesis
