#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/evaluate.hpp>
#include <pairrank/roc/requirements.hpp>
#include <pairrank/roc/roc_curve.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {
namespace {

Evaluation with_one_point(const EvaluatedPoint& point) {
  Evaluation evaluation{.curve = roc_curve(std::vector{1.0}, std::vector{0.0}), .points = {point}};
  evaluation.groups.resize(point.groups.size());
  return evaluation;
}

/// People on a line, three rows each. `blur` adds noise to every row, after the same draws.
/// Every tenth person is in the group "few", and `blurs_all` says whether the others are blurred too.
Evaluation evaluate_line_of(int people, std::uint64_t seed, double blur, const std::vector<double>& thresholds = {},
                            bool blurs_all = true) {
  RandomStream random(seed);
  RowMatrix<double> rows(3 * people, 1);
  std::vector<int> identities;
  std::vector<std::string> groups;
  for (int person = 0; person < people; ++person) {
    const double centre = random.normal();
    for (int row = 3 * person; row < 3 * person + 3; ++row) {
      rows(row, 0) = centre + 0.1 * random.normal();
      rows(row, 0) += (blurs_all || person % 10 == 0 ? blur : 0) * random.normal();
      groups.emplace_back(person % 10 == 0 ? "few" : "most");
      identities.push_back(person);
    }
  }
  return evaluate(rows, identities, groups, Euclidean{},
                  {.fprs = {0.1}, .thresholds = thresholds, .max_fpr = 0.1, .guard = true, .threads = 1});
}

// Without blur, two rows differ by N(0, 0.02) if genuine and N(0, 2.02) if not.
double true_fpr_on_line(double threshold) { return std::erf(std::sqrt(-threshold / (2 * 2.02))); }
double true_tpr_on_line(double threshold) { return std::erf(std::sqrt(-threshold / (2 * 0.02))); }
constexpr double kThresholdOfTargetOnLine =
    -2.02 * 0.125661346855074 * 0.125661346855074;  // 55% of N(0, 1) is below that

}  // namespace

TEST_CASE("a least TPR is met only by the whole interval, and fails only beyond it") {
  EvaluatedPoint point{.target_fpr = 0.01, .tpr = 0.85, .tpr_interval = Interval{0.8, 0.9}};
  const auto verdict_for = [&](double least) { return judge(with_one_point(point), {.min_tpr = least}).verdict; };
  CHECK(verdict_for(0.8) == Verdict::met);
  CHECK(verdict_for(0.81) == Verdict::undecided);
  CHECK(verdict_for(0.9) == Verdict::undecided);
  CHECK(verdict_for(0.91) == Verdict::failed);
  point.below_resolution = true;
  CHECK(verdict_for(0.5) == Verdict::undecided);
  point = {.target_fpr = 0.01, .tpr = 1};
  CHECK(verdict_for(0.5) == Verdict::undecided);
}

TEST_CASE("the worst target decides, and fixed thresholds are not judged") {
  Evaluation evaluation = with_one_point({.target_fpr = 0.1, .tpr_interval = Interval{0.9, 1}});
  evaluation.points.push_back({.target_fpr = 0.01, .tpr_interval = Interval{0.5, 0.6}});
  evaluation.points.push_back({.tpr_interval = Interval{0, 0.1}});
  CHECK(judge(evaluation, {.min_tpr = 0.5}).verdict == Verdict::met);
  CHECK(judge(evaluation, {.min_tpr = 0.7}).verdict == Verdict::failed);
  CHECK(judge(evaluation, {.min_tpr = 0.7}).checks.size() == 2);
}

TEST_CASE("the FPR ratio is bounded both ways, and between groups that are not the reference") {
  // Each rate is known to a factor of e^0.3 or e^0.4, so a ratio of two is known to e^0.5.
  const auto group = [](double fpr, double log_margin) {
    const double factor = std::exp(log_margin);
    return GroupErrors{.fpr = {.value = fpr, .interval = Interval{fpr / factor, fpr * factor}}};
  };
  EvaluatedPoint point{.target_fpr = 0.01, .groups = {group(0.01, 0.4), group(0.005, 0.3)}};
  const auto largest = [&] { return *judge(with_one_point(point), {.max_fpr_ratio = 2}).checks[0].measured.interval; };
  CHECK_THAT(largest().high, WithinRel(2 * std::exp(0.5), 1e-12));
  point.groups.push_back(group(0.02, 0.4));
  CHECK_THAT(largest().high, WithinRel(4 * std::exp(0.5), 1e-12));
  point.groups.emplace_back();
  CHECK_THAT(largest().low, WithinRel(4 / std::exp(0.5), 1e-12));
  CHECK(std::isinf(largest().high));
}

TEST_CASE("a matcher whose true loss is just over the limit passes in at most 5% of samples") {
  // Two rows differ by N(0, 2 s^2) if genuine and N(0, 2 + 2 s^2) if not, where s is the noise of a row.
  const auto true_tpr = [](double blur) {
    constexpr double kQuantileAt55Percent = 0.125661346855074;
    const double variance = 0.01 + blur * blur;
    return std::erf(kQuantileAt55Percent * std::sqrt((1 + variance) / variance) / std::sqrt(2.0));
  };
  constexpr double kBlur = 0.08;
  const double true_loss = true_tpr(0) - true_tpr(kBlur);
  int passed_wrongly = 0;
  int passed_when_ample = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const Evaluation sharp = evaluate_line_of(150, seed, 0);
    const Evaluation blurred = evaluate_line_of(150, seed, kBlur);
    passed_wrongly += int(judge(blurred, {.max_tpr_loss = true_loss - 1e-4}, &sharp).verdict == Verdict::met);
    passed_when_ample += int(judge(blurred, {.max_tpr_loss = true_loss + 0.15}, &sharp).verdict == Verdict::met);
  }
  CHECK(passed_wrongly <= 10);
  CHECK(passed_when_ample >= 180);
}

TEST_CASE("a threshold that passes or is certified holds its FPR and its TPR on new people") {
  constexpr int kSamples = 200;
  const double loose = 1.001 * kThresholdOfTargetOnLine, strict = 0.5 * kThresholdOfTargetOnLine;
  REQUIRE(true_fpr_on_line(loose) > 0.1);
  int passed = 0, passed_wrongly = 0, certified = 0, certified_wrongly = 0;
  for (std::uint64_t seed = 0; seed < kSamples; ++seed) {
    const Evaluation evaluation = evaluate_line_of(150, seed, 0, {loose, strict});
    if (const Judgement gate = judge(evaluation, {.min_tpr = 0.6}); gate.verdict == Verdict::met) {
      ++passed;
      const double threshold = gate.threshold.value();
      passed_wrongly += int(true_fpr_on_line(threshold) > 0.1 || true_tpr_on_line(threshold) < 0.6);
    }
    certified += int(judge(evaluation, {.certify = strict}).verdict == Verdict::met);
    certified_wrongly += int(judge(evaluation, {.certify = loose}).verdict == Verdict::met);
  }
  CHECK((passed > kSamples / 2 && certified > kSamples / 2));
  CHECK(passed_wrongly <= kSamples / 20);
  CHECK(certified_wrongly <= kSamples / 20);
}

TEST_CASE("a TPR that only the guard puts under its limit is undecided, and at a certified threshold it fails") {
  Evaluation evaluation =
      with_one_point({.target_fpr = 0.01, .threshold = 1, .tpr = 0.85, .tpr_interval = Interval{0.8, 0.9}});
  const EvaluatedPoint strict{.threshold = 2,
                              .tpr = 0.65,
                              .tpr_interval = Interval{0.6, 0.7},
                              .fpr = {.value = 0.005, .interval = Interval{0, 0.01}}};
  evaluation.points.push_back(strict);
  evaluation.guarded = {strict};
  evaluation.identities = 100;
  CHECK(judge(evaluation, {.min_tpr = 0.6}).verdict == Verdict::met);
  const Judgement gate = judge(evaluation, {.min_tpr = 0.79});
  CHECK((gate.verdict == Verdict::undecided && gate.threshold == 2));
  CHECK(gate.identities_needed == 1800);  // equal arms leave no room, so it is 100 (0.25 / 0.06)^2, rounded up
  CHECK(judge(evaluation, {.min_tpr = 0.91}).verdict == Verdict::failed);
  CHECK(judge(evaluation, {.min_tpr = 0.6, .certify = 2}).verdict == Verdict::met);
  CHECK(judge(evaluation, {.min_tpr = 0.79, .certify = 2}).verdict == Verdict::failed);
  evaluation.points[0].influence.guard_margin = 0.03;  // and the root of 0.005 is 0.071
  CHECK(judge(evaluation, {.certify = 2}).verdict == Verdict::undecided);
  CHECK_THROWS_WITH(judge(evaluation, {.certify = 3}), says("`thresholds`"));
  evaluation.guarded = {std::nullopt};
  const Judgement refused = judge(evaluation, {.min_tpr = 0.6});
  CHECK((refused.verdict == Verdict::undecided && !refused.threshold && refused.identities_needed > 100));
}

TEST_CASE("a small group's loss fails the gate, though the pooled loss is within the limit") {
  const Evaluation sharp = evaluate_line_of(600, 1, 0);
  const Judgement gate = judge(evaluate_line_of(600, 1, 0.4, {}, false), {.max_tpr_loss = 0.15}, &sharp);
  REQUIRE(gate.checks.size() == 3);
  CHECK(gate.checks[0].verdict == Verdict::met);
  CHECK((gate.checks[1].group == "few" && gate.checks[1].verdict == Verdict::failed));
  CHECK(gate.verdict == Verdict::failed);

  const double shown_for_all = judge(sharp, {.min_tpr = 0}).checks[0].measured.interval->low;
  CHECK(judge(sharp, {.min_tpr = shown_for_all}).verdict == Verdict::met);
  CHECK(judge(sharp, {.min_tpr = shown_for_all, .each_group = true}).verdict == Verdict::undecided);
}

TEST_CASE("a rival that was evaluated without the groups is compared over all pairs") {
  const RowMatrix<double> rows{{0}, {0.1}, {1}, {1.2}, {2}, {2.3}, {3}, {3.4}};
  const std::vector<int> identities{0, 0, 1, 1, 2, 2, 3, 3};
  const std::vector<std::string> groups{"a", "a", "a", "a", "b", "b", "b", "b"};
  const Evaluation own = evaluate(rows, identities, groups, Euclidean{}, {.fprs = {0.2}});
  const Evaluation rival = evaluate(rows, identities, Euclidean{}, {.fprs = {0.2}});
  const Judgement gate = judge(own, {.max_tpr_loss = 0.1}, &rival);
  REQUIRE(gate.checks.size() == 1);
  CHECK(gate.checks[0].measured.value == 0);
  CHECK_THROWS_WITH(judge(own, {.max_tpr_loss = 0.1, .each_group = true}, &rival), says("has other groups"));
}

TEST_CASE("twice the identities that an undecided gate asks for mostly settle it, and half mostly do not") {
  constexpr int kSamples = 31;
  const Requirements asked{.min_tpr = true_tpr_on_line(kThresholdOfTargetOnLine) - 0.1};
  std::vector<Index> needed;
  for (std::uint64_t seed = 0; seed < kSamples; ++seed)
    if (const auto people = judge(evaluate_line_of(100, seed, 0), asked).identities_needed) needed.push_back(*people);
  REQUIRE(needed.size() > kSamples / 2);
  std::sort(needed.begin(), needed.end());
  const auto settled_with = [&](Index people) {
    int settled = 0;
    for (std::uint64_t seed = kSamples; seed < std::uint64_t(2) * kSamples; ++seed)
      settled += int(judge(evaluate_line_of(int(people), seed, 0), asked).verdict == Verdict::met);
    return settled;
  };
  const Index typical = needed[needed.size() / 2];
  CHECK(settled_with(2 * typical) > kSamples / 2);
  CHECK(settled_with(typical / 2) < kSamples / 2);
}

TEST_CASE("requirements that cannot be judged are refused") {
  const Evaluation evaluation = with_one_point({.target_fpr = 0.1});
  CHECK_THROWS_WITH(judge(evaluation, {}), says("nothing to judge"));
  CHECK_THROWS_WITH(judge(evaluation, {.min_tpr = 95}), says("`min_tpr` is 95"));
  CHECK_THROWS_WITH(judge(evaluation, {.max_tpr_loss = 0.1}), says("second matcher"));
  CHECK_THROWS_WITH(judge(evaluation, {.max_fpr_ratio = 0.5}), says("1 or more"));
  CHECK_THROWS_WITH(judge(evaluation, {.max_fpr_ratio = 2}), says("two groups"));
}

}  // namespace pairrank::testing
