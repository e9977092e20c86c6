#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/curve_counts.hpp>
#include <pairrank/roc/pair_roc.hpp>
#include <pairrank/roc/roc_curve.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {
namespace {

RocCurve checked_copy_by_counts(const RocCurve& curve) {
  RocCurve copy = curve_from_counts(curve_counts(curve));
  CHECK(copy.genuine_pairs() == curve.genuine_pairs());
  CHECK(copy.impostor_pairs() == curve.impostor_pairs());
  CHECK(copy.partial_auc(curve.max_fpr()) == curve.partial_auc(curve.max_fpr()));
  const std::vector<RocPoint> expected = curve.points();
  const std::vector<RocPoint> found = copy.points();
  const auto same = [](const RocPoint& a, const RocPoint& b) {
    return a.fpr == b.fpr && a.tpr == b.tpr && a.threshold == b.threshold;
  };
  CHECK(std::ranges::equal(found, expected, same));
  return copy;
}

TEST_CASE("a curve made from its counts has the same bits, with ties, weights or sampled pairs") {
  const std::vector genuine{0.9, 0.5, 0.5, HUGE_VAL};
  const std::vector impostor{0.5, 0.1, 0.7};
  checked_copy_by_counts(roc_curve(genuine, impostor));
  checked_copy_by_counts(roc_curve(genuine, impostor, std::vector{0.1, 0.2, 0.3, 1e-9}, std::vector{0.7, 1e9, 0.1}));

  RandomStream random(1);
  RowMatrix<float> rows(400, 4);
  for (float& value : rows.reshaped()) value = float(random.normal());
  std::vector<int> identities(rows.rows());
  for (int row = 0; row < rows.rows(); ++row) identities[row] = row / 4;
  const RocCurve curve =
      pair_roc(rows, identities, Cosine{}, {.max_fpr = 0.2, .thresholds = {0.9}, .impostor_pairs = 20'000});
  const RocCurve copy = checked_copy_by_counts(curve);
  CHECK(copy.sampling().value().impostor_share == curve.sampling().value().impostor_share);
  CHECK(copy.at_threshold(0.9).fpr == curve.at_threshold(0.9).fpr);
  CHECK_THROWS_AS(copy.at_threshold(0.95), std::invalid_argument);
}

TEST_CASE("counts that no curve has are refused") {
  const auto with_genuine = [](ScoreCounts genuine) {
    return curve_from_counts({.genuine = std::move(genuine), .impostor = {{0.0}, {}, 1}});
  };
  CHECK(with_genuine({{2.0, 1.0}, {1.0, 3.0}, 3}).auc() == 1);
  for (const ScoreCounts& bad : std::vector<ScoreCounts>{{{}, {}, 1},
                                                         {{1.0}, {}, 0},
                                                         {{1.0, 2.0}, {}, 2},
                                                         {{std::nan("")}, {}, 1},
                                                         {{2.0, 1.0}, {1.0}, 2},
                                                         {{2.0, 1.0}, {3.0, 1.0}, 2}})
    CHECK_THROWS_AS(with_genuine(bad), std::invalid_argument);
}

}  // namespace
}  // namespace pairrank::testing
