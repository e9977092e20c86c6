// Sections 5.4 and 7.3.1: which symmetric map suits identities that training saw, and which suits new ones.

#include <iostream>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/core/labels.hpp>
#include <pairrank/io/table.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/pair_roc.hpp>
#include <pairrank/treerank/fit_forest.hpp>

#include "experiment.hpp"

namespace pairrank::thesis {
namespace {

/// Letter Recognition with a third of the letters withheld from training. The last 4,000 rows are for testing.
struct WithheldLetters {
  struct Side {
    RowMatrix<float> rows;
    std::vector<int> letters;
  };
  Side training, seen, unseen;

  WithheldLetters(const RowMatrix<float>& all, const std::vector<int>& letters, int third, Index test_rows) {
    const auto pick = [&](Index first, Index last, bool withheld, Index most) {
      std::vector<Index> picked;
      Side side;
      for (Index row = first; row < last && std::ssize(picked) < most; ++row) {
        if ((letters[row] % 3 == third) != withheld) continue;
        picked.push_back(row);
        side.letters.push_back(letters[row]);
      }
      side.rows = all(picked, Eigen::indexing::all);
      return side;
    };
    training = pick(0, 16'000, false, 16'000);
    seen = pick(16'000, all.rows(), false, test_rows);
    unseen = pick(16'000, all.rows(), true, test_rows);
  }
};

void symmetric_maps(Run& run) {
  const Table letter = read_table(PAIRRANK_SOURCE_DIR "/examples/data/letter.csv");
  std::vector<Index> columns(16);
  std::iota(columns.begin(), columns.end(), 1);
  const RowMatrix<float> all = letter.matrix(columns).cast<float>();
  const std::vector<int> letters = encode_labels(letter.labels(0)).codes;
  std::vector<WithheldLetters> thirds;
  for (const int third : {0, 1, 2}) thirds.emplace_back(all, letters, third, run.size(150, 800));

  TextTable table({"mean test AUC over 3 splits", "letters seen", "letters withheld"});
  const auto measure = [&](const std::string& name, const auto& similarity_of) {
    double seen = 0, unseen = 0;
    for (const WithheldLetters& split : thirds) {
      const auto similarity = similarity_of(split.training);
      seen += pair_roc(split.seen.rows, split.seen.letters, similarity, {.threads = run.threads}).auc() / 3;
      unseen += pair_roc(split.unseen.rows, split.unseen.letters, similarity, {.threads = run.threads}).auc() / 3;
    }
    table.add({name, fixed(seen), fixed(unseen)});
    return std::pair(seen, unseen);
  };
  const auto measure_forest = [&](const std::string& name, StockMap map) {
    const ForestOptions options{
        .trees = run.size(10, 50), .max_pairs = run.size(5000, 100'000), .seed = run.seed, .threads = run.threads};
    return measure(name, [&](const WithheldLetters::Side& side) {
      return fit_similarity_forest(side.rows, side.letters, map, CartLeafRank{.depth = 1}, options).model;
    });
  };
  const auto cosine = measure("cosine", [](const WithheldLetters::Side&) { return Cosine{}; });
  measure_forest("forest on Eq. 5.33", StockMap::oriented);
  measure_forest("forest on (|x - x'|, x + x')", StockMap::difference_sum);
  const auto max_min = measure_forest("forest on (max, min)", StockMap::max_min);
  const auto combined = measure_forest("forest on all of them", StockMap::combined);
  std::cout << table;
  run.expect(cosine.first < combined.first && cosine.second < combined.second,
             "the default forest beats cosine, on letters that it never saw too");
  run.expect(max_min.second < combined.second, "on those it also beats the forest on (max, min)");
}

const Experiment symmetric_maps_experiment("symmetric-maps", "5.4 and 7.3.1, the symmetric maps on new identities",
                                           symmetric_maps);

}  // namespace
}  // namespace pairrank::thesis
