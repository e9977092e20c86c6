// The main job on rows that are already in memory, so with no file reader.

#include <iostream>
#include <vector>

#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/pair_roc.hpp>

int main() try {
  const Eigen::MatrixXf rows = Eigen::MatrixXf::Random(4, 50);
  std::cout << pairrank::pair_roc(rows, std::vector{7, 7, 8, 8}, pairrank::Cosine{}).auc() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
