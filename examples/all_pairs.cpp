// The main job: the exact ROC over the 200 million pairs of 20,000 labelled rows.

#include <iostream>
#include <variant>

#include <pairrank/io/embeddings.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/pair_roc.hpp>

int main() try {
  const auto data = pairrank::read_embeddings("examples/data/letter.csv", {.identity = "letter"});
  const auto& embeddings = std::get<pairrank::SharedRows<double>>(data.vectors);  // or any Eigen matrix

  const auto roc = pairrank::pair_roc(embeddings, data.identities, pairrank::Cosine{}, {.max_fpr = 1e-3});
  for (const double fpr : {1e-3, 1e-4, 1e-6}) {
    const auto point = roc.at_fpr(fpr);
    std::cout << "TPR " << point.tpr << " at FPR " << fpr << ", with " << point.false_accepts << " false accepts\n";
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
