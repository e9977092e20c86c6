#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <vector>

#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/costs.hpp>
#include <pairrank/roc/guarded_threshold.hpp>
#include <pairrank/roc/pair_roc.hpp>
#include <pairrank/roc/roc_curve.hpp>
#include <pairrank/roc/trials.hpp>

#include "oracle.hpp"

namespace pairrank::testing {

TEST_CASE("fold_accuracy: each fold is judged at the best threshold of the others") {
  RandomStream random(GENERATE(1, 2, 3));
  std::vector<double> scores;
  std::vector<int> genuine = random_labels(900, 2, 4);
  const std::vector<int> folds = random_labels(900, 4, 5);
  scores.reserve(genuine.size());
  for (const int flag : genuine) scores.push_back(std::round(4 * (random.normal() + flag)));
  const auto accuracy = [&](double threshold, int fold, bool inside) {
    double right = 0;
    double count = 0;
    for (std::size_t k = 0; k < scores.size(); ++k) {
      if ((folds[k] == fold) != inside) continue;
      right += double(int(scores[k] >= threshold) == genuine[k]);
      ++count;
    }
    return right / count;
  };
  const FoldAccuracy found = fold_accuracy(scores, genuine, folds);
  Eigen::Array4d expected;
  for (int fold = 0; fold < 4; ++fold) {
    double best = 30.5;
    for (int whole = 30; whole > -30; --whole)
      if (accuracy(whole - 0.5, fold, false) > accuracy(best, fold, false)) best = whole - 0.5;
    CHECK(found.folds[fold].threshold == best);
    CHECK(found.folds[fold].accuracy == (expected[fold] = accuracy(best, fold, true)));
  }
  CHECK_THAT(found.mean, WithinRel(expected.mean(), 1e-14));
  CHECK_THAT(found.standard_error, WithinRel(std::sqrt((expected - expected.mean()).square().sum() / 12), 1e-12));
  CHECK_THROWS_WITH(fold_accuracy(scores, genuine, std::vector<int>(900)), says("`folds` takes 1 values"));
}

TEST_CASE("edge case group-empty: an undefined rate stays undefined, and so does the gap") {
  const std::vector<std::string> groups{"A", "A", "A", "A", "B", "B", "B"};
  const TrialGroups found =
      errors_by_group(std::array{8, 3, 6, 1, 5, 2, 0}, std::array{1, 1, 0, 0, 0, 0, 0}, groups, 5);
  CHECK((found.groups[0].fnr.value == 0.5 && found.groups[0].fpr.value == 0.5));
  CHECK((found.groups[1].fnr.pairs == 0 && !found.groups[1].fnr.value && found.groups[1].fpr.value == 1.0 / 3));
  CHECK_FALSE(found.disparity.fnr.gap);
}

TEST_CASE("edge case group-missing: trials without a group count in the pooled rates") {
  const std::vector<std::string> groups{"A", "A", "B", "B", "", ""};
  const TrialGroups found = errors_by_group(std::array{8, 1, 7, 2, 0, 9}, std::array{1, 0, 1, 0, 1, 0}, groups, 5);
  REQUIRE(found.groups.size() == 2);
  for (const TrialGroup& group : found.groups) CHECK((group.fpr.value == 0 && group.fnr.value == 0));
  CHECK((found.pooled.fpr.value == 1.0 / 3 && found.pooled.fnr.value == 1.0 / 3));
  CHECK(found.ungrouped_trials == 2);
}

TEST_CASE("edge case group-zero-rate, and disparity under a weight") {
  const Disparity zero = disparity(std::array{0.0, 0.01, 0.03}, std::array{0.1, 0.1, 0.1});
  CHECK_THAT(*zero.fdr, WithinRel(0.985, 1e-14));
  CHECK_THAT(*zero.garbe, WithinRel(0.375, 1e-14));
  CHECK_FALSE(zero.inequity_rate);
  const Disparity weighted = disparity(std::array{0.01, 0.16}, std::array{0.3, 0.3}, {.fpr_weight = 0.25});
  CHECK_THAT(*weighted.inequity_rate, WithinRel(2, 1e-14));
  CHECK_THAT(*weighted.garbe, WithinRel(0.25 * 15 / 17, 1e-14));
}

TEST_CASE("edge case mindcf-ties: no cut inside a tie") {
  const DetectionCost found = min_dcf(roc_curve(std::array{5, 5, 8}, std::array{5, 5, 1, 0}));
  CHECK_THAT(found.value, WithinRel(2.0 / 3, 1e-14));
  CHECK(found.point.threshold == 8);
  CHECK_FALSE(min_dcf(roc_curve(std::array{0}, std::array{1})).point.threshold);
}

TEST_CASE("costs: the curve of all pairs gives those of its scores") {
  const std::vector<int> identities = random_labels(200, 30, 1);
  const RowMatrix<float> rows = clustered_rows<float>(identities, 8, 0.5, 1);
  const OracleRoc oracle = OracleRoc::of(oracle_scores(rows, rows, Comparison::cosine), identities);
  double least = 1;
  for (const double score : oracle.genuine)
    least = std::min(least, 1 - OracleRoc::reaching(oracle.genuine, score) / double(oracle.genuine.size()) +
                                9.9 * oracle.fpr(score));
  const RocCurve part = pair_roc(rows, identities, Cosine{}, {.max_fpr = 0.1});
  CHECK_THAT(min_dcf(part, {.miss_cost = 10}).value, WithinRel(least, 1e-12));
  CHECK_THAT(min_cllr(pair_roc(rows, identities, Cosine{})),
             WithinRel(min_cllr(roc_curve(oracle.genuine, oracle.impostor)), 1e-12));
  CHECK_THROWS_WITH(min_dcf(part, {.target_prior = 0.9}), says("raise `max_fpr`"));
  CHECK_THROWS_WITH(min_cllr(part), says("set `max_fpr` to 1"));
  CHECK_THROWS_WITH(cllr(part), says("use roc_curve"));
}

TEST_CASE("cllr: true likelihood ratios cannot be recalibrated, and large ones do not overflow") {
  const double three = std::log(3.0);
  const RocCurve calibrated =
      roc_curve(std::array{three, three, three, -three}, std::array{three, -three, -three, -three});
  const double entropy = 2 - 0.75 * std::log2(3.0);
  CHECK_THAT(cllr(calibrated), WithinRel(entropy, 1e-14));
  CHECK_THAT(min_cllr(calibrated), WithinRel(entropy, 1e-14));
  const RocCurve reversed = roc_curve(std::array{-1000}, std::array{1000});
  CHECK_THAT(cllr(reversed), WithinRel(1000 / std::log(2.0), 1e-14));
  CHECK_THAT(min_cllr(reversed), WithinRel(1, 1e-14));
}

TEST_CASE("neyman_pearson_threshold: the order statistic of the binomial rule") {
  std::vector<double> negatives(59);
  for (std::size_t k = 0; k < negatives.size(); ++k) negatives[k] = double(k);
  CHECK(neyman_pearson_threshold(negatives, 0.05).threshold == std::nextafter(58.0, 59.0));  // 0.95^59 < 0.05
  // P(Binomial(59, 0.2) <= k) is 0.035 at 6 and 0.075 at 7.
  CHECK(neyman_pearson_threshold(negatives, 0.2).fpr == 6.0 / 59);
  negatives.pop_back();
  CHECK_THAT(neyman_pearson_threshold(negatives, 0.05).refusal, says("needs at least 59 independent negatives"));

  int violations = 0;
  negatives.resize(1000);
  for (int repeat = 0; repeat < 2000; ++repeat) {
    RandomStream random(repeat);
    for (double& score : negatives) score = random.uniform();
    violations += int(*neyman_pearson_threshold(negatives, 0.01).threshold < 0.99);
  }
  CHECK_THAT(violations / 2000.0, WithinAbs(0.0287, 0.0112));  // P(Binomial(1000, 0.01) <= 4), three standard errors
}

}  // namespace pairrank::testing
