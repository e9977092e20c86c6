// Inputs on which other tools' figures go wrong, with their exact answers.

#include <cmath>
#include <cstdint>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/pair_roc.hpp>
#include <pairrank/roc/roc_curve.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {
namespace {

using Scores = std::vector<double>;
using Counts = std::vector<std::int64_t>;

struct ExpectedPoint {
  double target;
  double tpr;
  double fpr;
  std::optional<double> threshold;
};

void check_curve(const RocCurve& curve, double auc, double eer, const std::vector<ExpectedPoint>& points = {}) {
  CHECK_THAT(curve.auc(), WithinRel(auc, 1e-15));
  CHECK_THAT(curve.eer().value(), WithinRel(eer, 1e-15));
  for (const ExpectedPoint& expected : points) {
    CAPTURE(expected.target);
    const OperatingPoint point = curve.at_fpr(expected.target);
    CHECK(point.tpr == expected.tpr);
    CHECK(point.fpr == expected.fpr);
    CHECK(point.threshold == expected.threshold);
  }
}

}  // namespace

TEST_CASE("edge case eer-variants: the crossing lies between two vertices") {
  check_curve(roc_curve(Scores{9, 8, 4}, Scores{7, 5, 3, 2, 1}), 13. / 15, 1. / 3, {{0.2, 2. / 3, 0, 8}});
}

TEST_CASE("edge case eer-separated") {
  check_curve(roc_curve(Scores{6, 8}, Scores{1, 2, 3}), 1, 0, {{0, 1, 0, 6}, {1, 1, 0, 6}});
}

TEST_CASE("edge case eer-constant: one segment") {
  check_curve(roc_curve(Scores{3, 3}, Scores{3, 3, 3}), 0.5, 0.5, {{0.99, 0, 0, {}}, {1, 1, 1, 3}});
}

TEST_CASE("edge case far-below-resolution") {
  const RocCurve curve = roc_curve(Scores{9, 7, 5, 1}, Scores{6, 4, 3, 2});
  check_curve(curve, 11. / 16, 0.25, {{1e-6, 0.5, 0, 7}, {0, 0.5, 0, 7}});
  CHECK(curve.at_fpr(1e-6).below_resolution);
  CHECK_FALSE(curve.at_fpr(0.25).below_resolution);
}

TEST_CASE("edge case far-floor-rounding: 29 of 100 meet 0.29") {
  Scores impostor(100);
  std::iota(impostor.begin(), impostor.end(), 1);
  check_curve(roc_curve(Scores{71.5, 72.5, 200}, impostor), 0.81, 0.29,
              {{0.29, 1, 0.29, 71.5}, {0.28, 2. / 3, 0.28, 72.5}});
  Scores gallery{71.5, 72.5, 200};
  gallery.insert(gallery.end(), impostor.begin(), impostor.end());
  std::vector identities(103, 1);
  identities[0] = identities[1] = identities[2] = 0;
  const auto by_gallery = [](double, double item) { return item; };
  CHECK(pair_roc(Scores{0}, std::vector{0}, gallery, identities, by_gallery, {.max_fpr = 0.29}).at_fpr(0.29).tpr == 1);
}

TEST_CASE("edge cases nan-score, one-class and weight-negative are refused") {
  CHECK_THROWS_WITH(roc_curve(Scores{2, NAN}, Scores{1, 0}),
                    "pairrank::roc_curve: `genuine` is NaN at row 1 (counting from 0); drop or impute that row");
  CHECK_THROWS_WITH(roc_curve(Scores{0.3, 0.8}, Scores{}), says("there is no impostor score"));
  CHECK_THROWS_WITH(roc_curve(Scores{5, 2}, Scores{4, 1}, Scores{2, -1}, Scores{1, 1}),
                    says("`genuine_weights` is -1 at row 1"));
}

TEST_CASE("edge case inf-scores: equal infinities tie") {
  check_curve(roc_curve(Scores{HUGE_VAL, 2, -HUGE_VAL}, Scores{HUGE_VAL, 1, -HUGE_VAL, -HUGE_VAL}), 5. / 8, 1. / 3,
              {{0, 0, 0, {}}, {0.25, 2. / 3, 0.25, 2}});
}

TEST_CASE("edge case batch-invariance: scores outside 0 to 1 are not rescaled") {
  check_curve(roc_curve(Scores{1.5, 0.95}, Scores{-0.25, 0.875}), 1, 0);
}

TEST_CASE("edge cases count-2p24, count-2p31 and count-2p64: large counts stay exact") {
  const RocCurve past_float = roc_curve(Scores{2, 0}, Scores{3, 1, -1}, Counts{3, 1}, Counts{16777216, 1, 16777215});
  CHECK(past_float.genuine_pairs() == 4);
  CHECK(past_float.impostor_pairs() == 33554432);
  check_curve(past_float, 67108863. / 134217728, 0.5, {{0.5, 0.75, 0.5, 2}, {0.50000003, 1, 16777217. / 33554432, 0}});
  check_curve(roc_curve(Scores{2, 1}, Scores{1, 0}, Counts{40000, 20000}, Counts{10000, 50000}), 35. / 36, 1. / 9,
              {{0.1, 2. / 3, 0, 2}});
  const RocCurve past_64 =
      roc_curve(Scores{2, 0}, Scores{1, -1}, Counts{4000000, 1000000}, Counts{1000000, 4000000000000});
  CHECK(past_64.impostor_pairs() == 4000001000000);
  check_curve(past_64, 20000004. / 20000005, 1. / 4000001, {{1e-7, 0.8, 0, 2}});
}

TEST_CASE("edge case all-pairs-memory: five billion pairs in two ties") {
  RowMatrix<float> rows = RowMatrix<float>::Zero(100000, 2);
  std::vector<int> identities;
  for (int row = 0; row < rows.rows(); ++row) rows(row, identities.emplace_back(row / 4) % 2) = 1;
  const RocCurve curve = pair_roc(rows, identities, Dot{});
  CHECK(curve.genuine_pairs() == 150000);
  CHECK(curve.impostor_pairs() == 4999800000);
  check_curve(curve, 37499. / 49998, 12499. / 37498, {{0.1, 0, 0, {}}, {0.5, 1, 12499. / 24999, 1}});
}

TEST_CASE("edge case direction: distances are never flipped by guessing") {
  const Eigen::Vector3d genuine(1, 2, 5);
  const Eigen::Vector4d impostor(3, 4, 6, 7);
  check_curve(roc_curve(genuine, impostor), 1. / 6, 2. / 3, {{0.25, 0, 0, {}}});
  CHECK(roc_curve(-genuine, -impostor).auc() == 5. / 6);
}

TEST_CASE("edge case string-labels: the positive class is named, not sorted") {
  const std::vector<std::string> labels{"genuine", "impostor", "genuine", "impostor", "impostor"};
  check_curve(labelled_roc_curve(Scores{0.9, 0.2, 0.6, 0.7, 0.1}, labels, "genuine"), 5. / 6, 1. / 3);
}

TEST_CASE("edge case weight-zero: such rows vanish, thresholds included") {
  const RocCurve curve = roc_curve(Scores{9, 5, 2}, Scores{8, 4, 1}, Scores{0, 2, 1}, Scores{0, 1, 3});
  check_curve(curve, 11. / 12, 0.25, {{0, 2. / 3, 0, 5}, {0.5, 1, 0.25, 2}});
  Scores thresholds;
  for (const RocPoint& point : curve.points())
    if (point.threshold) thresholds.push_back(*point.threshold);
  CHECK(thresholds == Scores{5, 4, 2, 1});
}

TEST_CASE("edge case zero-vector: a failed extraction is no similarity of 0") {
  const RowMatrix<double> rows{{1, 2}, {0, 0}, {2, 1}, {-1, 1}};
  CHECK_THROWS_WITH(pair_roc(rows, std::vector{"a", "a", "b", "b"}, Cosine{}), says("is a zero vector at row 1"));
}

TEST_CASE("edge case threshold-inclusive") {
  const RowMatrix<float> rows{{0, 0}, {3, 4}, {0, 5}, {9, 9}};
  const RocCurve curve = pair_roc(rows, std::vector{0, 0, 1, 1}, Euclidean{}, {.thresholds = {-25}});
  check_curve(curve, 7. / 16, 0.5, {{0.5, 0.5, 0.5, -25}});
  CHECK(curve.at_threshold(-25).false_accepts == 2);
  CHECK(curve.at_threshold(-25).false_rejects == 1);
}

TEST_CASE("edge case l2-cancellation, in one cluster and in two far apart") {
  const RowMatrix<float> rows{{30000, 30000}, {30001, 30000}, {30000, 30003}, {30001, 30004}};
  check_curve(pair_roc(rows, std::vector{0, 0, 1, 1}, Euclidean{}), 1, 0, {{0, 1, 0, -2}});
  RowMatrix<float> mirrored(8, 2);
  mirrored << rows, -rows;
  check_curve(pair_roc(mirrored, std::vector{0, 0, 1, 1, 2, 2, 3, 3}, Euclidean{}), 1, 0, {{0, 1, 0, -2}});
}

}  // namespace pairrank::testing
