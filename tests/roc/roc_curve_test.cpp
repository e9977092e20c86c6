#include <cmath>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/roc/distance.hpp>
#include <pairrank/roc/roc_curve.hpp>

#include "roc/oracle.hpp"
#include "support/catch.hpp"

namespace pairrank::testing {
namespace {

std::vector<double> scores_on_levels(Index count, Index levels, double shift, std::uint64_t seed) {
  RandomStream random(seed);
  std::vector<double> scores(count);
  for (double& score : scores) score = double(random.below(levels)) + std::floor(shift * double(levels));
  return scores;
}

}  // namespace

TEST_CASE("roc_curve has the counts of brute force, at every threshold") {
  const Index levels = GENERATE(1, 5, 100000);
  const OracleRoc oracle(scores_on_levels(GENERATE(1, 2, 65, 900), levels, 0.3, 1),
                         scores_on_levels(GENERATE(1, 7, 1280), levels, 0, 2));
  const RocCurve curve = roc_curve(oracle.genuine, std::vector<float>(oracle.impostor.begin(), oracle.impostor.end()));
  oracle.check(curve);
  CHECK(std::ranges::all_of(oracle.impostor, [&](double score) {
    return oracle.agrees(curve.at_threshold(score), score) &&
           oracle.agrees(curve.at_threshold(score + 0.5), score + 0.5);
  }));
}

TEST_CASE("counts equal repeated scores, and the scale of weights is immaterial") {
  const auto genuine = scores_on_levels(600, 40, 0.3, 3);
  const auto impostor = scores_on_levels(600, 40, 0, 4);
  const auto counts = random_labels(600, 4, 5);
  std::vector<double> repeated_genuine;
  std::vector<double> repeated_impostor;
  for (Index i = 0; i < 600; ++i) {
    repeated_genuine.insert(repeated_genuine.end(), counts[i], genuine[i]);
    repeated_impostor.insert(repeated_impostor.end(), counts[i], impostor[i]);
  }
  const OracleRoc oracle(repeated_genuine, repeated_impostor);
  oracle.check(roc_curve(genuine, impostor, counts, counts));
  const Eigen::VectorXd weights = Eigen::Map<const Eigen::VectorXi>(counts.data(), 600).cast<double>();
  for (const double scale : {0.1, 1e200, 1e-200})
    CHECK_THAT(roc_curve(genuine, impostor, weights * scale, weights * scale).auc(), WithinRel(oracle.auc(), 1e-14));
}

TEST_CASE("partial areas and distances have their closed forms") {
  const RocCurve diagonal = roc_curve(std::vector{1}, std::vector{1});
  const RocCurve step = roc_curve(std::vector{2}, std::vector{3, 1, 1, 1});  // from 0 to 1 at an FPR of 1/4
  CHECK(diagonal.partial_auc(0.5) == 0.125);
  CHECK(step.partial_auc(0.25) == 0);
  CHECK(step.partial_auc(0.75) == 0.5);
  CHECK(sup_distance(diagonal, step) == 0.75);
  CHECK(l1_distance(step, diagonal) == (0.25 * 0.25 + 0.75 * 0.75) / 2);
  const RocCurve level = roc_curve(std::vector{2, 0}, std::vector{1});  // at 1/2, so it crosses the diagonal
  CHECK(l1_distance(level, diagonal) == 0.25);
  CHECK(sup_distance(level, diagonal) == 0.5);
  CHECK(sup_distance(step, step) == 0);
}

TEST_CASE("scores with labels take any Eigen vector, with or without weights") {
  const Eigen::Matrix<float, 4, 2> table{{0, 0.9F}, {0, 0.2F}, {0, 0.6F}, {0, 0.7F}};
  const std::vector labels{1, 0, 1, 2};
  CHECK(labelled_roc_curve(table.col(1), labels, 1).auc() == 0.75);
  CHECK(labelled_roc_curve(-table.col(1), labels, 1, std::vector{1, 1, 3, 1}).auc() == 0.375);
  CHECK_THROWS_WITH(labelled_roc_curve(table.col(1), labels, 7), says("no label equals `positive`, which is 7"));
  CHECK_THROWS_WITH(labelled_roc_curve(table.col(1), std::vector{1, 0}, 1), says("`labels` has 2 entries"));
}

TEST_CASE("a curve refuses a query that makes no sense") {
  const std::vector scores{1.0, 2.0};
  CHECK_THROWS_WITH(roc_curve(scores, scores).at_fpr(-0.1), says("`fpr` is -0.1; pass a rate from 0 to 1"));
  CHECK_THROWS_WITH(roc_curve(scores, scores).at_threshold(NAN), says("`threshold` is NaN"));
  CHECK_THROWS_WITH(roc_curve(scores, scores, std::vector{0, 0}, scores), says("there is no genuine score"));
  CHECK_THROWS_WITH(roc_curve(scores, scores, scores, std::vector{1e308, 1e308}), says("rescale them"));
}

}  // namespace pairrank::testing
