#include <iostream>
#include <vector>

#include <pairrank/pairrank.hpp>

int main() try {
  Eigen::MatrixXf embeddings(4, 2);
  embeddings << 1, 0, 1, 0.1F, 0, 1, 1, 0.9F;
  const std::vector identities{7, 7, 8, 8};
  const auto roc = pairrank::pair_roc(embeddings, identities, pairrank::Cosine{});
  std::cout << "AUC " << roc.auc() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
