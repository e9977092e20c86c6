// Any callable on two rows is a similarity. This one is minus the city-block distance.

#include <iostream>
#include <span>
#include <variant>

#include <pairrank/io/embeddings.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/distance.hpp>
#include <pairrank/roc/pair_roc.hpp>

int main() try {
  const auto data = pairrank::read_embeddings("examples/data/letter.csv", {.identity = "letter"});
  const auto rows = std::get<pairrank::SharedRows<double>>(data.vectors).topRows(4000);
  const auto letters = std::span(data.identities).first(4000);

  const auto city_block = [](const auto& a, const auto& b) { return -(a - b).cwiseAbs().sum(); };
  const auto own = pairrank::pair_roc(rows, letters, city_block);
  const auto stock = pairrank::pair_roc(rows, letters, pairrank::Euclidean{});
  std::cout << "AUC " << own.auc() << " against " << stock.auc() << ", and the curves are at most "
            << pairrank::sup_distance(own, stock) << " apart\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
