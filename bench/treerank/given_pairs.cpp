// Our half of against_sklearn.py, which writes rows and pairs to a folder and reads the scores from it.

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <pairrank/io/npy.hpp>
#include <pairrank/pairs/scores.hpp>
#include <pairrank/treerank/fit_forest.hpp>

#include "support/ratio.hpp"

namespace pairrank::bench {
namespace {

std::vector<RowPair> read_row_pairs(const std::filesystem::path& path) {
  const RowMatrix<double> listed = read_npy<double>(path);
  std::vector<RowPair> pairs(listed.rows());
  for (Index i = 0; i < listed.rows(); ++i) pairs[i] = {Index(listed(i, 0)), Index(listed(i, 1))};
  return pairs;
}

void given_pairs(benchmark::State& state, const std::filesystem::path& folder, StockMap map) {
  const RowMatrix<float> training = read_npy<float>(folder / "training_rows.npy");
  const RowMatrix<float> test = read_npy<float>(folder / "test_rows.npy");
  const std::vector<std::string> labels = read_npy_labels(folder / "training_labels.npy");
  const std::vector<RowPair> training_pairs = read_row_pairs(folder / "training_pairs.npy");
  const std::vector<RowPair> test_pairs = read_row_pairs(folder / "test_pairs.npy");
  const ForestOptions options{.trees = 30, .pairs = training_pairs, .threads = 1};
  std::optional<SimilarityForest> forest;
  Eigen::VectorXd scores;
  for ([[maybe_unused]] auto turn : state) {
    state.counters["fit_s"] = seconds_of(
        [&] { forest = fit_similarity_forest(training, labels, map, CartLeafRank{.depth = 1}, options).model; });
    state.counters["score_s"] = seconds_of([&] { scores = pair_scores(test, test_pairs, *forest, {.threads = 1}); });
  }
  write_npy(folder / "scores.npy", scores);
}

[[maybe_unused]] const bool given_pairs_registered = [] {
  const char* folder = std::getenv("PAIRRANK_GIVEN_PAIRS");
  if (folder == nullptr) return false;
  benchmark::RegisterBenchmark("given_pairs/difference_sum", given_pairs, folder, StockMap::difference_sum)
      ->Iterations(1);
  benchmark::RegisterBenchmark("given_pairs/combined", given_pairs, folder, StockMap::combined)->Iterations(1);
  return true;
}();

}  // namespace
}  // namespace pairrank::bench
