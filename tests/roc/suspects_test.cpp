#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/pairs/scores.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/find_suspects.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {
namespace {

struct LabelledRows {
  std::vector<int> identities;
  RowMatrix<float> rows;
};

/// Each identity has a centre that depends on its number alone.
LabelledRows rows_about_centres(std::vector<int> identities, double noise, int seed) {
  RandomStream random(seed);
  RowMatrix<float> rows(std::ssize(identities), 24);
  for (Index row = 0; row < rows.rows(); ++row) {
    RandomStream centre(99, identities[row]);
    for (float& value : rows.row(row)) value = float(centre.normal() + noise * random.normal());
  }
  return {std::move(identities), std::move(rows)};
}

/// Whole numbers, so that many scores tie. Some identities have one row, and some none.
LabelledRows coarse_rows(int seed) {
  RandomStream random(seed, 1);
  std::vector<int> identities(70);
  for (int& identity : identities) identity = int(random.below(25));
  LabelledRows sample = rows_about_centres(identities, 1, seed);
  sample.rows = sample.rows.array().round();
  return sample;
}

std::vector<SuspectRow> suspect_rows_by_sorting(const RowMatrix<double>& scores, const LabelledRows& left,
                                                const LabelledRows& right) {
  std::vector<SuspectRow> all;
  for (Index row = 0; row < scores.rows(); ++row) {
    SuspectRow suspect{.row = row, .nearest_score = -HUGE_VAL};
    std::vector<double> own;
    for (Index column = 0; column < scores.cols(); ++column) {
      const bool is_mate = left.identities[row] == right.identities[column];
      if (is_mate && (&left != &right || row != column)) own.push_back(scores(row, column));
      if (is_mate || scores(row, column) <= suspect.nearest_score) continue;
      suspect.nearest_row = column;
      suspect.nearest_score = scores(row, column);
    }
    if (own.empty()) continue;
    std::ranges::sort(own);
    suspect.mates = std::ssize(own);
    suspect.mate_score = own[own.size() / 2];
    all.push_back(suspect);
  }
  std::ranges::sort(all, {}, [](const SuspectRow& suspect) { return std::pair(suspect.mate_score, suspect.row); });
  return all;
}

}  // namespace

TEST_CASE("suspects are those of a sort of all the scores, with ties, in one set or against a gallery") {
  constexpr Index kCount = 15;
  const int seed = GENERATE(1, 2, 3);
  const bool one_set = GENERATE(true, false);
  const LabelledRows left = coarse_rows(seed);
  const LabelledRows gallery = coarse_rows(seed + 10);
  const LabelledRows& right = one_set ? left : gallery;
  const SuspectOptions options{.count = kCount, .threads = seed};
  const Suspects found = one_set
                             ? find_suspects(left.rows, left.identities, Dot{}, options)
                             : find_suspects(left.rows, left.identities, right.rows, right.identities, Dot{}, options);
  const RowMatrix<double> scores = score_matrix(left.rows, right.rows, Dot{});
  std::vector<SuspectRow> rows = suspect_rows_by_sorting(scores, left, right);
  rows.resize(kCount);
  CHECK(found.rows == rows);

  std::map<std::pair<int, int>, std::vector<double>> between;
  for (Index row = 0; row < scores.rows(); ++row)
    for (Index column = 0; column < scores.cols(); ++column)
      between[{left.identities[row], right.identities[column]}].push_back(scores(row, column));
  std::vector<double> medians;
  for (auto& [identities, own] : between) {
    std::ranges::sort(own);
    own = {own[(own.size() - 1) / 2]};
    if (one_set ? identities.first < identities.second : identities.first != identities.second)
      medians.push_back(own[0]);
  }
  std::ranges::sort(medians, std::greater{});
  REQUIRE(std::ssize(found.identities) == kCount);
  for (Index k = 0; k < kCount; ++k) {
    const auto [first, second, score] = found.identities[k];
    CHECK(score == medians[k]);
    CHECK(score == between.at({left.identities[first], right.identities[second]})[0]);
  }
}

TEST_CASE("suspects: mistakes in large identities come once each, and hide no other") {
  std::vector<int> truth(1500);
  for (int row = 0; row < 1500; ++row) truth[row] = row < 300 ? 0 : row / 4;
  LabelledRows sample = rows_about_centres(truth, 0.3, 4);
  std::fill_n(sample.identities.begin(), 100, 1);  // one person under two names, twice
  sample.identities[400] = sample.identities[401] = 2;
  sample.identities[800] = 0;  // and two rows under the wrong name
  sample.identities[900] = truth[1000];

  const Suspects found = find_suspects(sample.rows, sample.identities, Cosine{}, {.count = 2});
  CHECK(std::set{found.rows[0].row, found.rows[1].row} == std::set<Index>{800, 900});
  for (const SuspectRow& suspect : found.rows) CHECK(truth[suspect.nearest_row] == truth[suspect.row]);
  for (const ScoredPair& alike : found.identities) CHECK(truth[alike.first] == truth[alike.second]);
  CHECK(truth[found.identities[0].first] != truth[found.identities[1].first]);
}

TEST_CASE("suspects: short lists, and input that has none") {
  const LabelledRows two = rows_about_centres({0, 1}, 1, 1);
  const Suspects found = find_suspects(two.rows, two.identities, Cosine{});
  CHECK((found.rows.empty() && found.identities.size() == 1));
  CHECK_THROWS_WITH(find_suspects(two.rows, std::vector{5, 5}, Cosine{}), says("at least two identities"));
  CHECK_THROWS_WITH(find_suspects(two.rows, two.identities, Cosine{}, {.count = 0}), says("`count`"));
}

}  // namespace pairrank::testing
