#include <cmath>
#include <cstdint>
#include <numbers>
#include <optional>
#include <tuple>
#include <vector>

#include <pairrank/core/detail/repartition.hpp>
#include <pairrank/ustat/complete.hpp>
#include <pairrank/ustat/distributed.hpp>
#include <pairrank/ustat/variance.hpp>

#include "fixtures.hpp"
#include "support/catch.hpp"

namespace pairrank::testing {

TEST_CASE("one worker gives the complete statistic") {
  RandomStream random(1);
  const Values xs = normal_values(50, random);
  const Values zs = normal_values(30, random);
  check_same_estimate(distributed_u_statistic(xs, zs, kDistance, LocalWorkers(1)), u_statistic(xs, zs, kDistance));
  check_same_estimate(distributed_u_statistic(xs, kDistance, LocalWorkers(1), {.rounds = 3}),
                      u_statistic(xs, kDistance));
}

TEST_CASE("distributed_u_statistic is the mean over the pairs within workers, on any number of threads") {
  const auto scheme = GENERATE(PartitionScheme::prop_swor, PartitionScheme::prop_swr, PartitionScheme::swor);
  const int workers = GENERATE(3, 16);
  RandomStream random(2);
  const Values xs = normal_values(101, random);
  const Values zs = normal_values(11, random);
  double sum = 0;
  double pairs = 0;
  for (int round = 0; round < 2; ++round) {
    for (Index worker = 0; worker < workers; ++worker) {
      const auto hand = [&](Index rows, Index sample) {
        const detail::Deal deal(rows, 1, workers, {worker, worker + 1}, {scheme, 7, round, sample});
        std::vector<Index> places = detail::all_rows(deal.size());
        deal(places);
        return places;
      };
      for (const Index i : hand(101, 0))
        for (const Index j : hand(11, 1)) {
          sum += std::abs(xs[i] - zs[j]);
          ++pairs;
        }
    }
  }
  const auto on = [&](int threads) {
    return distributed_u_statistic(xs, zs, kDistance, LocalWorkers(workers), {2, {}, scheme, 7, threads});
  };
  CHECK_THAT(on(1).value, WithinRel(sum / pairs, 1e-13));
  CHECK(on(1).tuples == pairs);
  CHECK(on(3).value == on(1).value);
  CHECK(on(3).standard_error == on(1).standard_error);
}

TEST_CASE("the four estimators have the variances of their closed forms") {
  const auto scheme = GENERATE(PartitionScheme::prop_swor, PartitionScheme::prop_swr);
  const std::int64_t rounds = GENERATE(1, 3);
  const auto tuples = GENERATE(std::optional<std::int64_t>(), std::optional<std::int64_t>(2));
  CAPTURE(scheme, rounds, tuples.value_or(0));
  const Simulation simulation(6000, 0.5, [&](RandomStream& random) {
    const Values xs = normal_values(12, random, 1, 1);
    const Values zs = normal_values(8, random, 0.5, 1.5);
    return distributed_u_statistic(xs, zs, kProduct, LocalWorkers(4), {rounds, tuples, scheme, random.bits(), 1});
  });
  CHECK(simulation.bias_in_errors < 4);
  CHECK_THAT(simulation.variance,
             WithinRel(distributed_variance(product_components(), {12, 8}, {4, rounds, tuples, scheme}), 0.08));
}

TEST_CASE("uneven and empty shares cause no bias, and the standard error is honest") {
  const auto scheme = GENERATE(PartitionScheme::prop_swor, PartitionScheme::prop_swr, PartitionScheme::swor);
  const auto tuples = GENERATE(std::optional<std::int64_t>(), std::optional<std::int64_t>(6));
  CAPTURE(scheme, tuples.value_or(0));
  Simulation(3000, 5, [&](RandomStream& random) {
    const Values xs = normal_values(211, random, 10, 10);
    const Values zs = normal_values(41, random, 0.5, 0.5);
    return distributed_u_statistic(xs, zs, kProduct, LocalWorkers(50), {2, tuples, scheme, random.bits(), 1});
  }).check_honest();
  Simulation(3000, 2 * std::numbers::inv_sqrtpi, [&](RandomStream& random) {
    const Values xs = normal_values(83, random);
    return distributed_u_statistic(xs, kDistance, LocalWorkers(9), {2, tuples, scheme, random.bits(), 1});
  }).check_honest();
}

TEST_CASE("a kernel of three arguments is distributed without bias") {
  const auto scheme = GENERATE(PartitionScheme::prop_swor, PartitionScheme::prop_swr, PartitionScheme::swor);
  CAPTURE(scheme);
  Simulation(3000, 2 * std::numbers::inv_sqrtpi, [&](RandomStream& random) {
    const Values xs = normal_values(62, random);
    const Values zs = normal_values(45, random, 1);
    return distributed_u_statistic(std::tuple{with_degree<2>(xs), with_degree<1>(zs)}, kGapTimes, LocalWorkers(4),
                                   {2, {}, scheme, random.bits(), 1});
  }).check_honest();
}

TEST_CASE("distributed_u_statistic names what is wrong") {
  Values xs(40, 1);
  const LocalWorkers four(4);
  CHECK_THROWS_WITH(LocalWorkers(0), says("`workers` is 0"));
  CHECK_THROWS_WITH(distributed_u_statistic(xs, kProduct, four, {.rounds = 0}), says("`rounds` is 0"));
  CHECK_THROWS_WITH(distributed_u_statistic(xs, kProduct, four, {.tuples = 0}), says("`tuples` is 0"));
  CHECK_THROWS_WITH(distributed_u_statistic(Values{1}, kProduct, four), says("has 1 row"));
  CHECK_THROWS_WITH(distributed_u_statistic(xs, kProduct, LocalWorkers(40)), says("use fewer workers"));
  CHECK_THROWS_AS(distributed_u_statistic(xs, kProduct, four, {.progress = [](const Progress&) { return Flow::stop; }}),
                  Cancelled);
  xs[37] = NAN;
  CHECK_THROWS_WITH(distributed_u_statistic(xs, Values(8, 1), kProduct, four), says("NaN on rows (37, "));
}

}  // namespace pairrank::testing
