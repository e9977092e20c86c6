// Our half of peers/label_ranking.py, which writes the rows and their labels to a folder.

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <pairrank/io/npy.hpp>
#include <pairrank/labelrank/ova.hpp>
#include <pairrank/labelrank/ovo.hpp>

#include "support/ratio.hpp"

namespace pairrank::bench {
namespace {

std::vector<int> read_numbered_labels(const std::filesystem::path& path) {
  return encode_labels(read_npy_labels(path)).codes;
}

void given_rows(benchmark::State& state, const std::filesystem::path& folder, bool duels) {
  const RowMatrix<float> rows = read_npy<float>(folder / "rows.npy");
  const RowMatrix<float> test_rows = read_npy<float>(folder / "test_rows.npy");
  const std::vector<int> labels = read_numbered_labels(folder / "labels.npy");
  const std::vector<int> test_labels = read_numbered_labels(folder / "test_labels.npy");
  LabelRankings<int> ranked;
  const auto measure = [&](const auto& fit) {
    std::optional<decltype(fit())> fitted;
    state.counters["fit_s"] = seconds_of([&] { fitted = fit(); });
    state.counters["rank_s"] = seconds_of([&] { ranked = rank_labels(test_rows, fitted->model, {.threads = 1}); });
  };
  for ([[maybe_unused]] auto turn : state) {
    if (duels) {
      measure([&] { return fit_ovo(rows, labels, LogisticLearner{}, {.threads = 1}); });
    } else {
      measure([&] { return fit_softmax(rows, labels, LogisticLearner{}); });
    }
  }
  state.counters["top_1"] = 1 - top_k_error(ranked, test_labels, 1);
  state.counters["top_5"] = 1 - top_k_error(ranked, test_labels, 5);
}

[[maybe_unused]] const bool given_rows_registered = [] {
  const char* folder = std::getenv("PAIRRANK_GIVEN_ROWS");
  if (folder == nullptr) return false;
  benchmark::RegisterBenchmark("given_rows/ovo", given_rows, folder, true)->Iterations(1);
  benchmark::RegisterBenchmark("given_rows/softmax", given_rows, folder, false)->Iterations(1);
  return true;
}();

}  // namespace
}  // namespace pairrank::bench
