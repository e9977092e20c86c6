#include <cmath>
#include <vector>

#include <pairrank/roc/roc_curve.hpp>

#include "../../examples/thesis/distributions.hpp"
#include "support/catch.hpp"

namespace pairrank::synthetic {

TEST_CASE("the quarter circle's posterior has the stated ROC") {
  const auto [rows, labels] = QuarterCircle::sample(200'000, 0);
  CHECK(rows.minCoeff() >= 0);
  CHECK(std::abs(rows.rowwise().squaredNorm().mean() - 0.5) < 0.003);
  std::vector<double> scores(labels.size());
  for (Index row = 0; row < rows.rows(); ++row) scores[row] = QuarterCircle::posterior(rows(row, 0), rows(row, 1));
  const RocCurve roc = labelled_roc_curve(scores, labels, 1);
  CHECK(std::abs(roc.auc() - QuarterCircle::kOptimalAuc) < 0.004);
  for (const double fpr : {0.05, 0.3, 0.8})
    CHECK(std::abs(roc.at_fpr(fpr).tpr - QuarterCircle::optimal_tpr(fpr)) < 0.01);
}

}  // namespace pairrank::synthetic
