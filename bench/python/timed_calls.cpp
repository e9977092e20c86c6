// The C++ side of against_cpp.py: bench_python EMBEDDINGS.npy IDENTITIES.npy. For each line "MAX_FPR THREADS" of its
// input, it calls pair_roc and prints the seconds and the TPR at that FPR.

#include <chrono>
#include <exception>
#include <iomanip>
#include <iostream>
#include <stdexcept>
#include <vector>

#include <pairrank/core/labels.hpp>
#include <pairrank/io/npy.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/pair_roc.hpp>

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("pass EMBEDDINGS.npy IDENTITIES.npy");
  const pairrank::RowMatrix<float> rows = pairrank::read_npy<float>(argv[1]);
  const std::vector<int> identities = pairrank::encode_labels(pairrank::read_npy_labels(argv[2])).codes;
  pairrank::PairRocOptions options;
  while (std::cin >> options.max_fpr >> options.threads) {
    const auto start = std::chrono::steady_clock::now();
    const double tpr = pairrank::pair_roc(rows, identities, pairrank::Cosine{}, options).at_fpr(options.max_fpr).tpr;
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    std::cout << std::setprecision(17) << seconds.count() << ' ' << tpr << '\n' << std::flush;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
