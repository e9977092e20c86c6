#include <cmath>
#include <vector>

#include <pairrank/roc/roc_curve.hpp>
#include <pairrank/synthetic/two_halves.hpp>

#include "support/catch.hpp"

namespace pairrank::synthetic {

TEST_CASE("the two halves' pair posterior has the stated AUC") {
  const auto [rows, labels] = TwoHalves::sample(400'000, 0);
  std::vector<double> scores;
  std::vector<int> genuine;
  for (Index row = 0; row < rows.rows(); row += 2) {
    scores.push_back(TwoHalves::pair_posterior(rows(row, 0), rows(row + 1, 0)));
    genuine.push_back(int(labels[row] == labels[row + 1]));
  }
  CHECK(std::abs(labelled_roc_curve(scores, genuine, 1).auc() - TwoHalves::kOptimalAuc) < 0.004);
}

}  // namespace pairrank::synthetic
