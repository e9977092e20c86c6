// Learns which pairs of rows show the same letter, with a forest and with a tree that is small enough to read.
// Run it from the project's root.

#include <exception>
#include <iostream>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include <pairrank/io/table.hpp>
#include <pairrank/roc/pair_roc.hpp>
#include <pairrank/treerank/fit_forest.hpp>
#include <pairrank/treerank/fit_tree.hpp>
#include <pairrank/treerank/importance.hpp>
#include <pairrank/treerank/print.hpp>

int main() try {
  const pairrank::Table table = pairrank::read_table("examples/data/letter.csv");
  std::vector<Eigen::Index> columns(16);
  std::iota(columns.begin(), columns.end(), 1);
  const auto names = std::span(table.names()).subspan(1);
  const pairrank::RowMatrix<double> all = table.matrix(columns);
  const std::vector<std::string> letters = table.labels(0);
  const auto rows = all.topRows(16'000);
  const auto identities = std::span(letters).first(16'000);
  const auto test_rows = all.bottomRows(600);
  const auto test_identities = std::span(letters).last(600);

  const auto forest = pairrank::fit_similarity_forest(rows, identities, {.trees = 20}).model;
  std::cout << "forest: AUC " << pairrank::pair_roc(test_rows, test_identities, forest).auc() << '\n';

  Eigen::Index best = 0;
  pairrank::feature_importance(forest.ranker()).maxCoeff(&best);
  std::cout << "it gains most from " << pairrank::pair_feature_names(forest, names)[best] << '\n';

  const auto tree = pairrank::fit_similarity_tree(rows, identities, pairrank::StockMap::difference_sum,
                                                  pairrank::CartLeafRank{.depth = 1}, {.depth = 2});
  std::cout << pairrank::to_text(tree.model, names);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
