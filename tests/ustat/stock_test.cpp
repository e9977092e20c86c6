// Each statistic with a fast route, against its kernel averaged over all tuples.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <tuple>
#include <vector>

#include <pairrank/ustat/auc.hpp>
#include <pairrank/ustat/complete.hpp>
#include <pairrank/ustat/concordance.hpp>
#include <pairrank/ustat/kendall.hpp>
#include <pairrank/ustat/scatter.hpp>
#include <pairrank/ustat/spread.hpp>
#include <pairrank/ustat/vus.hpp>

#include "fixtures.hpp"
#include "support/catch.hpp"
#include "support/random_data.hpp"

namespace pairrank::testing {
namespace {

double sign_of(double value) { return double(int(value > 0) - int(value < 0)); }

}  // namespace

TEST_CASE("the variance and the Gini mean difference equal their kernels' means") {
  const Index n = GENERATE(2, 5, 700);
  RandomStream random(1);
  const Values xs = GENERATE(true, false) ? coarse_values(n, random) : normal_values(n, random, 1e9);
  const PairKernel half_square = [](double a, double b) { return (a - b) * (a - b) / 2; };
  check_same_estimate(sample_variance(xs), u_statistic(xs, half_square));
  check_same_estimate(gini_mean_difference(xs), u_statistic(xs, kDistance));
}

TEST_CASE("kendall_tau equals the counts over all pairs") {
  const Index n = GENERATE(5, 600);
  const Index levels = GENERATE(3, 1'000'000);
  RandomStream random(2);
  const Values xs = coarse_values(n, random, levels);
  Values ys = coarse_values(n, random, levels);
  for (Index i = 0; i < n; ++i) ys[i] += xs[i];
  const auto agreement = [&](Index i, Index j) { return sign_of(xs[i] - xs[j]) * sign_of(ys[i] - ys[j]); };
  const KendallTau tau = kendall_tau(xs, ys);
  check_same_estimate(tau.tau_a, u_statistic_of_rows(n, agreement));
  const double apart_in_x = mean_within(n, [&](Index i, Index j) { return xs[i] != xs[j]; });
  const double apart_in_y = mean_within(n, [&](Index i, Index j) { return ys[i] != ys[j]; });
  CHECK_THAT(tau.tau_b->value, WithinRel(mean_within(n, agreement) / std::sqrt(apart_in_x * apart_in_y), 1e-13));
  CHECK(tau.tied_x == std::llround((1 - apart_in_x) * tau.tau_a.tuples));
  CHECK_FALSE(kendall_tau(xs, Values(n, 1)).tau_b.has_value());
}

TEST_CASE("auc_statistic equals the mean over all pairs, with DeLong's variance") {
  const UStatistic small = auc_statistic(Values{3, 2, 2, 1}, Values{2, 2, 1, 0, 0});
  CHECK(small.value == 31.0 / 40);
  CHECK_THAT(*small.standard_error, WithinRel(std::sqrt(19.0 / 800), 1e-14));
  const auto logit = [](double rate) { return std::log(rate / (1 - rate)); };
  const auto [low, high] = small.interval();
  CHECK_THAT(logit(high) - logit(small.value), WithinRel(logit(small.value) - logit(low), 1e-9));

  RandomStream random(3);
  Values positives = coarse_values(GENERATE(1, 700), random, 9);
  const Values negatives = coarse_values(530, random);
  positives[0] = HUGE_VAL;
  const PairKernel wins = [](double x, double z) { return (1 + sign_of(x - z)) / 2; };
  CHECK(auc_statistic(positives, negatives).value == mean_across(positives, negatives, wins));
}

TEST_CASE("vus_statistic equals the mean over all triples") {
  const Index levels = GENERATE(1, 4, 1000);
  RandomStream random(4);
  const Values low = coarse_values(17, random, levels);
  const Values middle = coarse_values(9, random, levels);
  const Values high = coarse_values(23, random, levels);
  Values scores;
  std::vector<int> grades;
  for (const auto& [grade, values] : {std::pair(7, &high), std::pair(-1, &low), std::pair(0, &middle)}) {
    scores.insert(scores.end(), values->begin(), values->end());
    grades.resize(scores.size(), grade);
  }
  const TripleKernel strict = [](double a, double b, double c) { return double(a < b && b < c); };
  const TripleKernel shared = [](double a, double b, double c) {
    if (a > b || b > c) return 0.0;
    return a == c ? 1.0 / 6 : (a == b || b == c ? 0.5 : 1.0);
  };
  const auto samples = std::tuple{with_degree<1>(low), with_degree<1>(middle), with_degree<1>(high)};
  check_same_estimate(vus_statistic(scores, grades), u_statistic(samples, shared));
  check_same_estimate(vus_statistic(scores, grades, {.credit_ties = false}), u_statistic(samples, strict));
  CHECK_THAT(vus_statistic(Values(5, 0), std::vector{0, 1, 2, 3, 4}).value, WithinRel(1.0 / 120, 1e-14));
}

TEST_CASE("concordance_index equals the counts over all pairs") {
  const Concordance small =
      concordance_index(Values{2, 2, 2, 5, 7, 7}, Values{1, 0, 1, 1, 0, 1}, Values{4, 5, 4, 4, 1, 0});
  CHECK(small.comparable == 11);
  CHECK(small.index.value == 7.0 / 11);

  RandomStream random(5);
  const Values times = coarse_values(600, random, 20);
  const Values events = coarse_values(600, random, 2);
  const Values risks = coarse_values(600, random, 7);
  const auto first = [&](Index i, Index j) {
    return events[i] == 1 && (times[i] < times[j] || (times[i] == times[j] && events[j] == 0));
  };
  const auto comparable = [&](Index i, Index j) { return double(first(i, j) || first(j, i)); };
  const auto credit = [&](Index i, Index j) {
    return comparable(i, j) * (1 + sign_of(first(i, j) ? risks[i] - risks[j] : risks[j] - risks[i])) / 2;
  };
  const double share = mean_within(600, comparable);
  const double value = mean_within(600, credit) / share;
  UStatistic linearised =
      u_statistic_of_rows(600, [&](Index i, Index j) { return (credit(i, j) - value * comparable(i, j)) / share; });
  linearised.value = value;
  check_same_estimate(concordance_index(times, events, risks).index, linearised);
}

TEST_CASE("within_cluster_scatter equals its kernel's mean") {
  const RowMatrix<double> rows = normal_rows<double>(90, GENERATE(2, 40), 6).array() + 1e3;
  std::vector<int> clusters(90);
  for (int row = 0; row < 90; ++row) clusters[row] = row == 0 ? 9 : row % 4;
  check_same_estimate(within_cluster_scatter(rows, clusters), u_statistic_of_rows(90, [&](Index i, Index j) {
                        return clusters[i] == clusters[j] ? (rows.row(i) - rows.row(j)).squaredNorm() : 0;
                      }));
}

TEST_CASE("the stock statistics' standard errors are honest") {
  Simulation(2000, normal_cdf(1 / std::sqrt(2.0)), [](RandomStream& random) {
    const Values positives = normal_values(80, random, 1);
    return auc_statistic(positives, normal_values(120, random));
  }).check_honest();
  // Y is X for half the rows and independent of it for the rest; between two-valued variables tau-b is the correlation.
  Simulation(2000, 0.5, [](RandomStream& random) {
    const Values xs = coarse_values(150, random, 2);
    Values ys = coarse_values(150, random, 2);
    for (Index i = 0; i < 150; ++i) ys[i] = random.uniform() < 0.5 ? xs[i] : ys[i];
    return *kendall_tau(xs, ys).tau_b;
  }).check_honest();
  Simulation(2000, 1.0 / 6, [](RandomStream& random) {
    std::vector<int> grades(150);
    for (int row = 0; row < 150; ++row) grades[row] = row % 3;
    return vus_statistic(coarse_values(150, random, 10), grades);
  }).check_honest();
}

TEST_CASE("the interval of an AUC near 1 covers") {
  Simulation(2000, 0.99, [](RandomStream& random) {
    const Values positives = normal_values(200, random, std::numbers::sqrt2 * normal_quantile(0.99));
    return auc_statistic(positives, normal_values(150, random));
  }).check_honest();
}

TEST_CASE("the stock statistics name what is wrong") {
  const Values two{1, 2};
  CHECK_THROWS_WITH(sample_variance(Values{1}), says("has 1 row"));
  CHECK_THROWS_WITH(gini_mean_difference(Values{1, HUGE_VAL}), says("`values` is infinite at row 1"));
  CHECK_THROWS_WITH(kendall_tau(two, Values{1}), says("`ys` has 1 entries"));
  CHECK_THROWS_WITH(kendall_tau(two, Values{NAN, 1}), says("`ys` is NaN at row 0"));
  CHECK_THROWS_WITH(auc_statistic(two, Values{}), says("`negatives` is empty"));
  CHECK_THROWS_WITH(vus_statistic(two, std::vector{1, 1}), says("1 distinct values"));
  CHECK_THROWS_WITH(concordance_index(Values{4, 4}, Values{1, 1}, two), says("no comparable pairs"));
  CHECK_THROWS_WITH(concordance_index(two, two, two), says("`events` is 2 at row 1"));
}

}  // namespace pairrank::testing
