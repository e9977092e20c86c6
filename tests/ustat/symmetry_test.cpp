#include <algorithm>
#include <cmath>
#include <tuple>
#include <vector>

#include <pairrank/learn/fit_u_statistic.hpp>
#include <pairrank/ustat/distributed.hpp>
#include <pairrank/ustat/incomplete.hpp>
#include <pairrank/ustat/mmd.hpp>

#include "fixtures.hpp"
#include "support/catch.hpp"

namespace pairrank::testing {
namespace {

constexpr PairKernel kIsLess = [](double x, double y) { return double(x < y); };

struct OneSlope {
  using Scalar = double;
  Eigen::VectorXd values = Eigen::VectorXd::Zero(1);
  Eigen::VectorXd& parameters() { return values; }
};

struct GradedItem {
  double feature;
  int grade;
};

using GradedRisk = double (*)(const GradedItem&, const GradedItem&, const OneSlope&, Eigen::VectorXd&);

/// RankNet as people write it: only a pair whose better item comes first has a loss.
double first_should_win(const GradedItem& a, const GradedItem& b, const OneSlope& model, Eigen::VectorXd& gradient) {
  if (a.grade <= b.grade) return 0;
  const double lead = a.feature - b.feature;
  gradient[0] -= lead / (1 + std::exp(model.values[0] * lead));
  return std::log1p(std::exp(-model.values[0] * lead));
}

std::vector<GradedItem> negatives_first() {
  RandomStream random(1);
  std::vector<GradedItem> items(200);
  for (int row = 0; GradedItem & item : items) {
    const int grade = row++ / 100;
    item = {grade + random.normal(), grade};
  }
  return items;
}

}  // namespace

TEST_CASE("every estimator refuses a kernel that is not symmetric") {
  RandomStream random(1);
  const Values xs = normal_values(50, random);
  const auto refusal = says("not symmetric: it changes when arguments 1 and 2 are swapped");
  CHECK_THROWS_WITH(u_statistic(xs, kIsLess), refusal);
  CHECK_THROWS_WITH(u_statistic(Values{1, 2}, kIsLess), refusal);
  CHECK_THROWS_WITH(incomplete_u_statistic(xs, kIsLess, {.tuples = 10}), refusal);
  CHECK_THROWS_WITH(distributed_u_statistic(xs, kIsLess, LocalWorkers(5)), refusal);
  CHECK_THROWS_WITH(squared_mmd(xs, xs, kIsLess), refusal);
  CHECK_THROWS_WITH(u_statistic(std::tuple{with_degree<3>(xs)}, kGapTimes), says("arguments 2 and 3"));
  CHECK_NOTHROW(u_statistic(xs, xs, kIsLess));
  const TripleKernel rounded = [](double a, double b, double c) { return double(float(a) * float(b) * float(c)); };
  CHECK_NOTHROW(u_statistic(std::tuple{with_degree<3>(xs)}, rounded));
}

TEST_CASE("a kernel that is lopsided only within a label is refused, among many labels") {
  Values xs(4000);
  for (Index row = 0; double& x : xs) x = double(row++) / 2;
  const PairKernel within = [](double x, double y) { return std::floor(x) == std::floor(y) ? x - y : 0; };
  CHECK_THROWS_WITH(incomplete_u_statistic(xs, within, {.tuples = 1000}), says("not symmetric"));
}

TEST_CASE("a symmetrised kernel is its mean over all ordered tuples, whatever the order of the rows") {
  RandomStream random(2);
  Values xs = normal_values(12, random);
  double sum = 0;
  for (const double a : xs)
    for (const double b : xs)
      for (const double c : xs) sum += a != b && b != c && a != c ? kGapTimes(a, b, c) : 0;
  const std::tuple triples{with_degree<3>(xs)};
  const auto kernel = symmetrised(kGapTimes);
  CHECK_THAT(u_statistic(triples, kernel).value, WithinRel(sum / 1320, 1e-12));
  std::ranges::sort(xs);
  CHECK_THAT(u_statistic(triples, kernel).value, WithinRel(sum / 1320, 1e-12));
  CHECK_THAT(incomplete_u_statistic(triples, kernel, {.tuples = 220, .replacement = Replacement::without}).value,
             WithinRel(sum / 1320, 1e-12));
  CHECK(distributed_u_statistic(xs, symmetrised(kIsLess), LocalWorkers(3)).value == 0.5);

  const TripleKernel first_times = [](double x, double, double z) { return x * z; };
  CHECK(u_statistic(std::tuple{with_degree<2>(Values{1, 3}), with_degree<1>(Values{5})}, symmetrised(first_times))
            .value == 10);
}

TEST_CASE("a lopsided risk is refused, and learns once it is symmetrised") {
  const std::vector<GradedItem> items = negatives_first();
  const std::tuple pairs{with_degree<2>(items)};
  CHECK_THROWS_WITH(fit_u_statistic(pairs, OneSlope{}, &first_should_win), says("not symmetric"));
  // At the start this one has the same loss in both orders.
  const GradedRisk unsigned_lead = [](const GradedItem& a, const GradedItem& b, const OneSlope& model,
                                      Eigen::VectorXd& gradient) {
    return first_should_win({a.feature, 1}, {b.feature, 0}, model, gradient);
  };
  CHECK_THROWS_WITH(fit_u_statistic(pairs, OneSlope{}, unsigned_lead, {.steps = 1}), says("not symmetric"));

  const GradedRisk by_hand = [](const GradedItem& a, const GradedItem& b, const OneSlope& model,
                                Eigen::VectorXd& gradient) {
    Eigen::VectorXd own = Eigen::VectorXd::Zero(1);
    const double loss = first_should_win(a, b, model, own) + first_should_win(b, a, model, own);
    gradient[0] += own[0] / 2;
    return loss / 2;
  };
  const double slope =
      fit_u_statistic(pairs, OneSlope{}, symmetrised(&first_should_win), {.steps = 200}).model.values[0];
  CHECK(slope > 0.5);
  CHECK_THAT(slope, WithinRel(fit_u_statistic(pairs, OneSlope{}, by_hand, {.steps = 200}).model.values[0], 1e-12));
}

TEST_CASE("a risk that assigns its gradient is refused") {
  const std::vector<GradedItem> items = negatives_first();
  const GradedRisk assigning = [](const GradedItem& a, const GradedItem& b, const OneSlope& model,
                                  Eigen::VectorXd& gradient) {
    gradient[0] = model.values[0] - a.feature * b.feature;
    return gradient[0] * gradient[0] / 2;
  };
  const auto refusal = says("overwrites entry 0 of the gradient");
  CHECK_THROWS_WITH(fit_u_statistic(std::tuple{with_degree<2>(items)}, OneSlope{}, assigning), refusal);
  CHECK_THROWS_WITH(fit_u_statistic(std::tuple{with_degree<1>(items), with_degree<1>(items)}, OneSlope{}, assigning),
                    refusal);
}

}  // namespace pairrank::testing
