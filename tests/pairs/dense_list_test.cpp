#include <span>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/pairs/scores.hpp>
#include <pairrank/pairs/stock_similarities.hpp>

#include "support/catch.hpp"
#include "support/random_data.hpp"

namespace pairrank::testing {

TEST_CASE("a long list has the scores of its pairs alone, where it is dense and where it is not") {
  constexpr Index kRows = 3000;
  constexpr Index kDense = (Index(1) << 21) + 50;
  constexpr Index kShort = 1000;  // a list of so few is never scored in tiles
  RowMatrix<float> rows = normal_rows<float>(kRows, 9, 1);
  rows.topRows(100) = (4 * rows.topRows(100)).array().round();
  RandomStream random(2);
  std::vector<RowPair> pairs(kDense + 70'000);
  for (Index k = 0; k < std::ssize(pairs); ++k)
    pairs[k] = {Index(random.below(k < kDense ? 700 : kRows)), Index(random.below(kRows))};

  const Eigen::VectorXd scores = pair_scores(rows, pairs, Cosine{}, {.threads = 2});
  for (const Index start : {Index(0), kDense / 2, kDense - kShort / 2, std::ssize(pairs) - kShort})
    CHECK(scores.segment(start, kShort) == pair_scores(rows, std::span(pairs).subspan(start, kShort), Cosine{}));
}

}  // namespace pairrank::testing
