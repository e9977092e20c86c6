#include <algorithm>
#include <cmath>
#include <deque>
#include <numbers>
#include <numeric>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

#include <pairrank/ustat/complete.hpp>
#include <pairrank/ustat/variance.hpp>

#include "fixtures.hpp"
#include "support/catch.hpp"
#include "support/random_data.hpp"

namespace pairrank::testing {

TEST_CASE("u_statistic equals the mean over all pairs, on any number of threads") {
  const Index n = GENERATE(2, 3, 65, 1100);
  const Index m = GENERATE(1, 7, 1031);
  CAPTURE(n, m);
  RandomStream random(1);
  const Values xs = coarse_values(n, random);
  const Values zs = coarse_values(m, random);
  const UStatistic across = u_statistic(xs, zs, kDistance, {.threads = 3});
  CHECK_THAT(across.value, WithinRel(mean_across(xs, zs, kDistance), 1e-15));
  CHECK(across.tuples == double(n * m));
  CHECK(across.standard_error.has_value() == (m > 1));

  const Values ys = normal_values(n, random);
  const UStatistic within = u_statistic(ys, kDistance, {.threads = 1});
  CHECK_THAT(within.value, WithinRel(mean_within(n, [&](Index i, Index j) { return std::abs(ys[i] - ys[j]); }), 1e-13));
  CHECK(u_statistic(ys, kDistance, {.threads = 3}).value == within.value);
  CHECK(u_statistic(ys, kDistance, {.threads = 3}).standard_error == within.standard_error);
}

TEST_CASE("u_statistic takes rows of a matrix, expressions and any random-access range") {
  const Eigen::MatrixXf rows = normal_rows<float>(300, 3, 2);
  const auto dot = [](const Row<float>& a, const Row<float>& b) { return a.dot(b); };
  CHECK_THAT(u_statistic(rows, dot).value,
             WithinAbs(mean_within(300, [&](Index i, Index j) { return rows.row(i).dot(rows.row(j)); }), 1e-7));

  const std::deque<std::string> words{"a", "bb", "cccc"};
  const auto longer = [](const std::string& word, float length) { return float(word.size()) > length; };
  CHECK(u_statistic(words, 2 * Eigen::Vector2f(0.5F, 1.5F), longer).value == 0.5);
  STATIC_REQUIRE_FALSE(TupleKernel<decltype(longer), float, float>);
}

TEST_CASE("a generalised u_statistic equals the mean over all tuples") {
  const Index n = GENERATE(2, 5, 90);
  const Index m = GENERATE(1, 13);
  CAPTURE(n, m);
  RandomStream random(3);
  const Values xs = normal_values(n, random);
  const Values zs = normal_values(m, random);
  const auto samples = std::tuple{with_degree<2>(xs), with_degree<1>(zs)};
  const UStatistic estimate = u_statistic(samples, kGapTimes, {.threads = 1});
  const double mean_z = std::reduce(zs.begin(), zs.end()) / double(m);
  CHECK_THAT(estimate.value,
             WithinRel(mean_within(n, [&](Index i, Index j) { return std::abs(xs[i] - xs[j]); }) * mean_z, 1e-12));
  CHECK(u_statistic(samples, kGapTimes, {.threads = 3}).value == estimate.value);
}

TEST_CASE("u_statistic visits each tuple of degrees (1, 3, 2), and of degree 1") {
  RandomStream random(4);
  const Values xs = coarse_values(4, random, 50);
  const Values ys = coarse_values(9, random, 50);
  const Values zs = coarse_values(6, random, 50);
  const auto kernel = [](double x, double a, double b, double c, double y, double z) {
    return std::max({x, a * b * c, y * z});
  };
  double sum = 0;
  for (const double x : xs)
    for (int a = 0; a < 9; ++a)
      for (int b = 0; b < a; ++b)
        for (int c = 0; c < b; ++c)
          sum += mean_within(6, [&](Index i, Index j) { return kernel(x, ys[a], ys[b], ys[c], zs[i], zs[j]); });
  const UStatistic estimate =
      u_statistic(std::tuple{with_degree<1>(xs), with_degree<3>(ys), with_degree<2>(zs)}, kernel);
  CHECK(estimate.tuples == 4 * 84 * 15);
  CHECK_THAT(estimate.value, WithinRel(sum / (4 * 84), 1e-13));

  const Values few{1, 2, 6};
  const UStatistic mean = u_statistic(std::tuple{with_degree<1>(few)}, [](double x) { return x; });
  CHECK(mean.value == 3);
  CHECK_THAT(*mean.standard_error, WithinRel(std::sqrt(7.0 / 3), 1e-12));
}

TEST_CASE("the components of a product are found, even far from zero") {
  RandomStream random(5);
  const Values xs = normal_values(3000, random, 1, 1);
  const Values zs = normal_values(2000, random, 0.5, 1.5);
  const UStatistic estimate = u_statistic(xs, zs, kProduct);
  // The product's components factor, and so do their unbiased estimates.
  const auto moments = [](const Values& values) {
    const auto all = Eigen::ArrayXd::Map(values.data(), std::ssize(values));
    const double variance = (all - all.mean()).square().sum() / double(all.size() - 1);
    return std::pair(all.mean() * all.mean() - variance / double(all.size()), variance);
  };
  const auto [squared_x, variance_x] = moments(xs);
  const auto [squared_z, variance_z] = moments(zs);
  CHECK_THAT(estimate.components->single[0], WithinRel(variance_x * squared_z, 1e-9));
  CHECK_THAT(estimate.components->single[1], WithinRel(variance_z * squared_x, 1e-9));
  CHECK_THAT(estimate.components->interaction, WithinRel(variance_x * variance_z, 1e-9));
  CHECK(*estimate.standard_error == std::sqrt(complete_variance(*estimate.components, estimate.rows)));
  const PairKernel shifted = [](double x, double z) { return 1e9 + x * z; };
  CHECK_THAT(*u_statistic(xs, zs, shifted).standard_error, WithinRel(*estimate.standard_error, 1e-6));
}

TEST_CASE("grouping rows keeps the value and nearly the standard error, on sorted rows too") {
  RandomStream random(6);
  Values xs = normal_values(9001, random);
  std::ranges::sort(xs);
  const Values zs = normal_values(7507, random, 1);
  Progress last;
  const auto note = [&](const Progress& progress) {
    last = progress;
    return Flow::proceed;
  };
  const UStatistic grouped = u_statistic(xs, zs, kDistance, {.threads = 2, .progress = note});
  CHECK(last.done == Index(9001) * 7507);
  CHECK(last.total == last.done);
  const UStatistic exact = u_statistic(xs, zs, kDistance, {.exact_error = true, .threads = 2});
  CHECK_THAT(grouped.value, WithinRel(exact.value, 1e-13));
  CHECK(grouped.standard_error != exact.standard_error);
  CHECK_THAT(*grouped.standard_error, WithinRel(*exact.standard_error, 0.15));
  xs[4321] = NAN;
  CHECK_THROWS_WITH(u_statistic(xs, zs, kDistance), says("NaN on rows (4321, 0)"));
}

TEST_CASE("standard errors and intervals of complete statistics are honest") {
  Simulation(2000, 0.5, [](RandomStream& random) {
    const Values xs = normal_values(80, random, 1, 1);
    return u_statistic(xs, normal_values(60, random, 0.5, 1.5), kProduct, {.threads = 1});
  }).check_honest();
  Simulation(2000, 2 * std::numbers::inv_sqrtpi, [](RandomStream& random) {
    return u_statistic(normal_values(100, random), kDistance, {.threads = 1});
  }).check_honest();
  Simulation(1500, 2 * std::numbers::inv_sqrtpi, [](RandomStream& random) {
    const Values xs = normal_values(40, random);
    const Values zs = normal_values(30, random, 1);
    return u_statistic(std::tuple{with_degree<2>(xs), with_degree<1>(zs)}, kGapTimes, {.threads = 1});
  }).check_honest();
}

TEST_CASE("intervals cover when the kernel is degenerate or nearly so") {
  const double mean = GENERATE(0.0, 0.1, 0.25);
  CAPTURE(mean);
  const Simulation within(2000, mean * mean, [&](RandomStream& random) {
    return u_statistic(normal_values(100, random, mean), kProduct, {.threads = 1});
  });
  CHECK(within.coverage > 0.925);
  CHECK(within.reported_variance < 3 * within.variance);
  const UStatistic constant = u_statistic(Values(10, 3), kProduct);
  CHECK(constant.interval().low == 9);
  CHECK(constant.interval().high == 9);
}

TEST_CASE("u_statistic names what is wrong") {
  Values xs(700, 1);
  CHECK_THROWS_WITH(u_statistic(Values{1}, kProduct),
                    "pairrank::u_statistic: the sample has 1 row but the kernel takes 2 from it; pass at least 2");
  CHECK_THROWS_WITH(u_statistic(xs, Values{}, kProduct), says("sample 1 (counting from 0) has 0 rows"));
  CHECK_THROWS_WITH(u_statistic(Values{1, 2, 3}, kProduct).interval(), says("there is no standard error"));
  CHECK_THROWS_WITH(u_statistic(xs, kProduct).interval(95), says("`confidence` is 95"));
  const Values many(2'000'000, 1);
  CHECK_THROWS_WITH(u_statistic(std::tuple{with_degree<2>(many), with_degree<1>(many)}, kGapTimes),
                    says("at most 2^60"));
  xs[600] = NAN;
  CHECK_THROWS_WITH(u_statistic(xs, kProduct, {.threads = 3}), says("the kernel is NaN on rows (0, 600)"));
  CHECK_THROWS_WITH(u_statistic(std::tuple{with_degree<2>(xs), with_degree<1>(xs)}, kGapTimes),
                    says("the kernel is NaN on rows (0, 600, 0)"));
  xs[600] = HUGE_VAL;
  CHECK_THROWS_WITH(u_statistic(xs, kProduct), says("the kernel is infinite on rows (0, 600)"));
}

TEST_CASE("a kernel's exception and a stop reach the caller of u_statistic") {
  Values xs(3000, 1);
  CHECK_THROWS_AS(u_statistic(xs, kProduct, {.progress = [](const Progress&) { return Flow::stop; }}), Cancelled);
  xs[1234] = 2;
  xs[2999] = 2;
  const PairKernel fussy = [](double x, double z) { return x * z == 4 ? throw std::domain_error("two twos") : 1.0; };
  CHECK_THROWS_AS(u_statistic(xs, fussy, {.threads = 3}), std::domain_error);
}

}  // namespace pairrank::testing
