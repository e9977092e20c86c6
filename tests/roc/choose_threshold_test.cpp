#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/io/trials.hpp>
#include <pairrank/roc/choose_threshold.hpp>
#include <pairrank/roc/pair_roc.hpp>
#include <pairrank/roc/roc_curve.hpp>

#include "support/catch.hpp"
#include "support/real_data.hpp"

namespace pairrank::testing {
namespace {

RocCurve two_column_curve(const std::string& name) {
  const Trials trials = read_trials(data_file("scores-bob/two-column/" + name + ".txt"), TrialFormat::bob2,
                                    {.failed = FailedScores::skip});
  return roc_curve(trials.genuine_scores(), trials.impostor_scores());
}

}  // namespace

TEST_CASE("choose_threshold: no threshold does better by its criterion, with ties too") {
  RandomStream random(GENERATE(range(0, 20)));
  std::vector<double> genuine(13);
  std::vector<double> impostor(29);
  for (double& score : genuine) score = std::round(3 * random.normal() + 3);
  for (double& score : impostor) score = std::round(3 * random.normal());
  const RocCurve curve = roc_curve(genuine, impostor);
  double least_gap = 1;
  double least_sum = 1;
  for (int threshold = -30; threshold <= 30; ++threshold) {
    const auto reaches = [&](double score) { return score >= threshold; };
    const double fpr = double(std::ranges::count_if(impostor, reaches)) / 29;
    const double fnr = 1 - double(std::ranges::count_if(genuine, reaches)) / 13;
    least_gap = std::min(least_gap, std::abs(fpr - fnr));
    least_sum = std::min(least_sum, fpr + fnr);
  }
  const OperatingPoint equal = choose_threshold(curve);
  const OperatingPoint least = choose_threshold(curve, {.criterion = ThresholdCriterion::least_hter});
  CHECK_THAT(std::abs(equal.fpr - equal.fnr), WithinAbs(least_gap, 1e-12));
  CHECK_THAT(least.fpr + least.fnr, WithinAbs(least_sum, 1e-12));
}

TEST_CASE("transfer_threshold: the threshold lies in the gap, and the evaluation has no say in it") {
  const RocCurve development = roc_curve(std::vector{6, 8}, std::vector{1, 2});
  const RocCurve evaluation = roc_curve(std::vector{3, 5, 7, 9}, std::vector{0, 4});
  const TransferredThreshold found = transfer_threshold(development, evaluation);
  CHECK(found.development.threshold == 4);
  CHECK((found.evaluation.fpr == 0.5 && found.evaluation.fnr == 0.25));
  CHECK(transfer_threshold(development, evaluation, {ThresholdCriterion::fpr, 0}).evaluation.fnr == 0.5);

  const RocCurve reversed = roc_curve(std::vector{1}, std::vector{2});
  const OperatingPoint none = transfer_threshold(reversed, evaluation, {ThresholdCriterion::fpr, 0}).evaluation;
  CHECK((!none.threshold && none.false_rejects == 4 && none.false_accepts == 0));
  CHECK(choose_threshold(roc_curve(std::vector{HUGE_VAL}, std::vector{-HUGE_VAL})).fnr == 0);
}

TEST_CASE("choose_threshold: on all pairs it stops at a genuine score") {
  const std::vector<double> items{0, 1, 3, 7, 20, 22};
  const auto closeness = [](double a, double b) { return -std::abs(a - b); };
  const RocCurve curve = pair_roc(items, std::vector{0, 0, 1, 1, 2, 2}, closeness);
  CHECK(choose_threshold(curve).threshold == -4);  // 2 of 12 impostors and no miss, against 1 and 1 of 3 at -2
  CHECK(choose_threshold(curve, {.criterion = ThresholdCriterion::least_hter}).false_accepts == 2);
}

TEST_CASE("actual_dcf: the cost at Bayes' threshold, which may exceed 1") {
  const DetectionCostOptions costs{.target_prior = 0.2, .miss_cost = 2};
  CHECK_THAT(bayes_threshold(costs), WithinRel(std::log(2.0), 1e-12));
  const RocCurve curve = roc_curve(std::vector{3.0, 0.5}, std::vector{2.0, 1.0, 0.0, -1.0});
  CHECK_THAT(actual_dcf(curve, costs).value, WithinRel((0.4 * 0.5 + 0.8 * 0.5) / 0.4, 1e-12));
  CHECK(min_dcf(curve, costs).value == 0.5);
}

TEST_CASE("transfer_threshold: bob's stored development and test reports") {
  if (skipped_without(data_file("scores-bob"))) return;
  const auto check = [](const std::string& number, double threshold, const std::vector<double>& errors) {
    const auto [development, test] =
        transfer_threshold(two_column_curve("dev-" + number), two_column_curve("test-" + number));
    CHECK_THAT(development.threshold.value(), WithinRel(threshold, 5e-7));
    CHECK(std::vector{development.false_accepts, development.false_rejects, test.false_accepts, test.false_rejects} ==
          errors);
  };
  check("1", -8.025286e-03, {31, 28, 27, 29});
  check("2", 1.652567e-02, {23, 20, 16, 33});
  for (const ThresholdCriterion criterion : {ThresholdCriterion::eer, ThresholdCriterion::least_hter})
    CHECK_THAT(choose_threshold(two_column_curve("linsep"), {criterion}).threshold.value(), WithinRel(3.2, 1e-12));
}

}  // namespace pairrank::testing
