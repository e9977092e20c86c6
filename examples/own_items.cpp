// Measures similarities on items that are not an Eigen matrix: your own memory, strings and bitsets.

#include <algorithm>
#include <bitset>
#include <exception>
#include <iostream>
#include <string>
#include <vector>

#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/pair_roc.hpp>

int main() try {
  using namespace pairrank;
  const std::vector<int> identities{7, 7, 9, 9};

  // Four rows of two floats, which the map views in place.
  const std::vector<float> memory{4, 1, 5, 1, 1, 3, 0, 4};
  const Eigen::Map<const RowMatrix<float>> rows(memory.data(), 4, 2);
  std::cout << "vectors: AUC " << pair_roc(rows, identities, Cosine{}).auc() << '\n';

  const std::vector<std::string> names{"Katherine", "Kathryn", "Karl", "Karel"};
  const auto shared_prefix = [](const std::string& a, const std::string& b) {
    return double(std::ranges::mismatch(a, b).in1 - a.begin());
  };
  std::cout << "strings: AUC " << pair_roc(names, identities, shared_prefix).auc() << '\n';

  using Code = std::bitset<8>;
  const std::vector<Code> codes{0b11110000, 0b11100000, 0b00001111, 0b00011111};
  const auto equal_bits = [](const Code& a, const Code& b) { return double((~(a ^ b)).count()); };
  std::cout << "bitsets: AUC " << pair_roc(codes, identities, equal_bits).auc() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
