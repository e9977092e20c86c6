#include <cmath>
#include <numbers>

#include <pairrank/synthetic/two_groups.hpp>

#include "../../examples/thesis/distributions.hpp"
#include "support/catch.hpp"

namespace pairrank::testing {
namespace {

constexpr Index kGroupedDraws = 100'000;

double grouped_mean(const synthetic::GroupedSample& sample, auto&& value_of) {
  double sum = 0;
  for (Index row = 0; row < kGroupedDraws; ++row)
    sum += value_of(sample.rows(row, 0), sample.rows(row, 1), sample.labels[row], sample.groups[row]);
  return sum / kGroupedDraws;
}

TEST_CASE("each group of the square is told by its own coordinate") {
  const auto sample = synthetic::GroupedSquare::sample(kGroupedDraws, 0);
  CHECK_THAT(grouped_mean(sample, [](double, double, int, int z) { return z; }), WithinAbs(0.85, 0.005));
  CHECK_THAT(grouped_mean(sample, [](double, double x2, int y, int z) { return x2 * y * z; }),
             WithinAbs(0.85 / 3, 0.005));
  CHECK_THAT(grouped_mean(sample, [](double x1, double, int y, int z) { return x1 * y * (1 - z); }),
             WithinAbs(0.15 / 3, 0.003));
}

TEST_CASE("the rings' groups lie either side of radius 1/2, and the angle tells the class") {
  const bool by_area = GENERATE(false, true);
  const auto sample = synthetic::GroupedRings{by_area}.sample(kGroupedDraws, 0);
  CHECK(grouped_mean(sample, [](double a, double b, int, int z) { return int(std::hypot(a, b) >= 0.5) == z; }) == 1);
  CHECK_THAT(grouped_mean(sample, [](double a, double b, int, int z) { return 2 * (1 - z) * std::hypot(a, b); }),
             WithinAbs(by_area ? 1. / 3 : 1. / 4, 0.005));
  CHECK_THAT(grouped_mean(sample, [](double a, double b, int y, int) { return y * std::atan2(b, a); }),
             WithinAbs(std::numbers::pi / 6, 0.008));
}

}  // namespace
}  // namespace pairrank::testing
