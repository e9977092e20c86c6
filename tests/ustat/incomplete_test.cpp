#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <ranges>
#include <tuple>
#include <vector>

#include <pairrank/ustat/complete.hpp>
#include <pairrank/ustat/incomplete.hpp>
#include <pairrank/ustat/variance.hpp>

#include "fixtures.hpp"
#include "support/catch.hpp"

namespace pairrank::testing {

TEST_CASE("incomplete_u_statistic averages the sampler's tuples, on any number of threads") {
  const auto replacement = GENERATE(Replacement::with, Replacement::without);
  const std::int64_t draws = GENERATE(1, 257, 40'001);
  RandomStream random(1);
  const Values xs = normal_values(400, random);
  const Values zs = normal_values(300, random);
  const TupleSampler sampler({{400, 1}, {300, 1}}, {.replacement = replacement, .seed = 9});
  double sum = 0;
  for (std::int64_t draw = 0; draw < draws; ++draw) {
    std::array<Index, 2> rows{};
    sampler.draw(draw, rows);
    sum += std::abs(xs[rows[0]] - zs[rows[1]]);
  }
  IncompleteOptions options{.tuples = draws, .replacement = replacement, .seed = 9, .threads = 1};
  const UStatistic alone = incomplete_u_statistic(xs, zs, kDistance, options);
  CHECK_THAT(alone.value, WithinRel(sum / double(draws), 1e-12));
  CHECK(alone.standard_error.has_value() == (draws > 1));
  options.threads = 3;
  const UStatistic together = incomplete_u_statistic(xs, zs, kDistance, options);
  CHECK(together.value == alone.value);
  CHECK(together.standard_error == alone.standard_error);
}

TEST_CASE("a long run on one sample averages the sampler's pairs, and finds the components") {
  const double mean = GENERATE(0.0, 1.0);
  RandomStream random(3);
  const Values xs = normal_values(3000, random, mean);
  constexpr Index kDraws = 500'001;
  std::vector<Index> rows(2 * kDraws);
  TupleSampler({{3000, 2}}).draw(0, rows);
  long double sum = 0;
  for (Index i = 0; i < kDraws; ++i) sum += xs[rows[i]] * xs[rows[kDraws + i]];
  const UStatistic estimate = incomplete_u_statistic(xs, kProduct, {.tuples = kDraws});
  CHECK_THAT(estimate.value, WithinAbs(double(sum / kDraws), 1e-13));
  const double variance = incomplete_variance(*u_statistic(xs, kProduct).components, {3000}, kDraws);
  CHECK_THAT(*estimate.standard_error, WithinRel(std::sqrt(variance), 0.15));
}

TEST_CASE("all the tuples, drawn without replacement, give the complete statistic") {
  RandomStream random(2);
  const Values xs = normal_values(90, random);
  check_same_estimate(incomplete_u_statistic(xs, kDistance, {.tuples = 4005, .replacement = Replacement::without}),
                      u_statistic(xs, kDistance));
}

TEST_CASE("incomplete_u_statistic is right where the tuples pass 2^64") {
  const auto replacement = GENERATE(Replacement::with, Replacement::without);
  const auto many = std::views::iota(std::int64_t(0), std::int64_t(1) << 35);
  const auto least = [](std::int64_t a, std::int64_t b, std::int64_t c) {
    return double(std::min({a, b, c})) * 0x1p-35;
  };
  const UStatistic estimate =
      incomplete_u_statistic(std::tuple{with_degree<3>(many)}, least, {.tuples = 40'000, .replacement = replacement});
  // The least of three uniform numbers has mean 1/4 and variance 3/80.
  CHECK_THAT(*estimate.standard_error, WithinRel(std::sqrt(3.0 / 80 / 40'000), 0.03));
  CHECK_THAT(estimate.value, WithinAbs(0.25, 4 * *estimate.standard_error));
}

TEST_CASE("incomplete statistics have the variance of Theorem 4.11, and report it") {
  const auto replacement = GENERATE(Replacement::with, Replacement::without);
  const std::int64_t draws = GENERATE(100, 1500);
  CAPTURE(replacement, draws);
  const Simulation product(2000, 0.5, [&](RandomStream& random) {
    const Values xs = normal_values(60, random, 1, 1);
    const Values zs = normal_values(50, random, 0.5, 1.5);
    return incomplete_u_statistic(xs, zs, kProduct, {draws, replacement, random.bits(), 1});
  });
  product.check_honest();
  CHECK_THAT(product.variance,
             WithinRel(incomplete_variance(product_components(), {60, 50}, draws, replacement), 0.12));
  Simulation(2000, 2 * std::numbers::inv_sqrtpi, [&](RandomStream& random) {
    const Values xs = normal_values(100, random);
    return incomplete_u_statistic(xs, kDistance, {draws, replacement, random.bits(), 1});
  }).check_honest();
}

TEST_CASE("incomplete intervals cover when the kernel is degenerate") {
  const Simulation simulation(2000, 0, [](RandomStream& random) {
    const Values xs = normal_values(100, random);
    return incomplete_u_statistic(xs, kProduct, {.tuples = 2000, .seed = random.bits(), .threads = 1});
  });
  CHECK(simulation.coverage > 0.925);
  CHECK(simulation.reported_variance < 3 * simulation.variance);
}

TEST_CASE("incomplete_u_statistic names what is wrong") {
  Values xs{1, 2, 3, 4};
  CHECK_THROWS_WITH(incomplete_u_statistic(xs, kProduct, {}),
                    "pairrank::incomplete_u_statistic: `tuples` is 0; pass at least 1");
  CHECK_THROWS_WITH(incomplete_u_statistic(xs, kProduct, {.tuples = 7, .replacement = Replacement::without}),
                    says("`tuples` is 7 but there are only 6"));
  CHECK_THROWS_WITH(incomplete_u_statistic(Values{1}, kProduct, {.tuples = 1}), says("has 1 row"));
  CHECK_THROWS_AS(incomplete_u_statistic(xs, kProduct,
                                         {.tuples = INT64_MAX, .progress = [](const Progress&) { return Flow::stop; }}),
                  Cancelled);
  xs.resize(500);
  xs[499] = NAN;
  CHECK_THROWS_WITH(incomplete_u_statistic(xs, kProduct, {.tuples = 100'000}), says("NaN on rows (") && says(", 499)"));
}

}  // namespace pairrank::testing
