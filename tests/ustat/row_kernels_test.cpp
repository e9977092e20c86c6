#include <algorithm>
#include <cmath>
#include <vector>

#include <pairrank/ustat/distributed.hpp>
#include <pairrank/ustat/incomplete.hpp>
#include <pairrank/ustat/mmd.hpp>
#include <pairrank/ustat/row_kernels.hpp>

#include "fixtures.hpp"
#include "support/catch.hpp"
#include "support/random_data.hpp"

namespace pairrank::testing {
namespace {

using KernelOfRows = double (*)(const Row<double>&, const Row<double>&);

void check_tiles_against(const auto& on_tiles, KernelOfRows plain) {
  const RowMatrix<double> xs = normal_rows<double>(GENERATE(9, 900), 5, 1);  // past one block each way
  const RowMatrix<double> zs = normal_rows<double>(70, 5, 2);
  check_same_estimate(u_statistic(xs, on_tiles), u_statistic(xs, plain));
  check_same_estimate(u_statistic(zs, xs, on_tiles), u_statistic(zs, xs, plain));
  check_same_estimate(incomplete_u_statistic(xs, on_tiles, {.tuples = 999}),
                      incomplete_u_statistic(xs, plain, {.tuples = 999}));
  check_same_estimate(distributed_u_statistic(xs, on_tiles, LocalWorkers(2), {.rounds = 2}),
                      distributed_u_statistic(xs, plain, LocalWorkers(2), {.rounds = 2}));
  CHECK(u_statistic(xs, on_tiles, {.threads = 1}).value == u_statistic(xs, on_tiles, {.threads = 3}).value);
}

}  // namespace

TEST_CASE("kernels on the tiles equal the same kernels on rows") {
  check_tiles_against(of_dot_product([](double dot) { return (1 + dot) * (1 + dot); }),
                      [](const Row<double>& a, const Row<double>& b) { return std::pow(1 + a.dot(b), 2); });
}

TEST_CASE("a kernel of a distance keeps its precision far from the origin, and names a bad row") {
  const auto length = of_squared_distance([](double square) { return std::sqrt(square); });
  check_tiles_against(length, [](const Row<double>& a, const Row<double>& b) { return (a - b).norm(); });
  RowMatrix<double> xs{{1e9, 0}, {1e9 + 3, 4}, {1e9, 0}};
  CHECK_THAT(u_statistic(xs, length).value, WithinRel(10. / 3, 1e-15));
  CHECK_THROWS_WITH(u_statistic(xs, normal_rows<double>(3, 4, 1), length), says("`xs` has 2 columns but `zs` has 4"));
  xs(2, 1) = NAN;
  CHECK_THROWS_WITH(u_statistic(xs, length), says("NaN on rows (") && says(", 2)"));
}

TEST_CASE("the Gaussian kernel is within rounding of the exponential, down to where that vanishes") {
  const GaussianKernel bell(1);
  double worst = 0;
  for (int step = 0; step < 37'000; ++step) {
    const double gap = step / 1000.0;
    worst = std::max(worst, std::abs(bell(0, gap) / std::exp(-0.5 * (gap * gap)) - 1));
  }
  CHECK(worst < 1e-15);
  for (const double gap : {37.7, 40.0, 1e9, 1e150}) CHECK(bell(0, gap) == 0);
  CHECK(std::isnan(bell(0, NAN)));
  CHECK(std::isnan(bell(0, -NAN)));
}

TEST_CASE("the energy distance equals its three means") {
  const RowMatrix<double> xs{{0, 0}, {8, 4}};
  const RowMatrix<double> zs{{3, 4}, {-3, 4}};
  CHECK_THAT(energy_distance(xs, zs).value, WithinRel((5 + 5 + 5 + 11) / 2.0 - std::sqrt(80) - 6, 1e-14));
  CHECK_THAT(energy_distance(Values{0, 1}, Values{5, 7}).value, WithinRel(11.0 - 1 - 2, 1e-14));
}

TEST_CASE("the p-value is the share of the deals that give as large a distance") {
  const RowMatrix<double> rows = normal_rows<double>(830, 2, 3);
  const RowMatrix<double> xs = rows.topRows(GENERATE(30, 800));
  const RowMatrix<double> zs = rows.bottomRows(830 - xs.rows());
  const TwoSampleTest test = two_sample_test(xs, zs, EnergyKernel(), {.permutations = 9, .seed = 4, .threads = 3});
  check_same_estimate(test.distance, energy_distance(xs, zs));
  std::vector<Index> order = detail::all_rows(830);
  RandomStream random(4, 0x7065726d);
  int reached = 1;
  for (int deal = 0; deal < 9; ++deal) {
    random.shuffle(order);
    const RowMatrix<double> dealt = rows(order, Eigen::seq(0, 1));
    const RowMatrix<double> first = dealt.topRows(xs.rows());
    const RowMatrix<double> second = dealt.bottomRows(zs.rows());
    reached += int(energy_distance(first, second).value >= test.distance.value);
  }
  CHECK(test.p_value == reached / 10.0);
  CHECK_THROWS_WITH(two_sample_test(xs, zs, EnergyKernel(), {.permutations = 0}), says("`permutations` is 0"));
}

TEST_CASE("the test holds its level, and finds a shift that the interval misses") {
  constexpr int kRuns = 300;
  const auto rejections = [](double shift) {
    std::pair<int, int> by_test_and_interval;
    for (int run = 0; run < kRuns; ++run) {
      const RowMatrix<double> zs = normal_rows<double>(200, 5, 2 * run + 1).array() + shift;
      const TwoSampleOptions options{.permutations = 99, .seed = std::uint64_t(run), .threads = 1};
      const TwoSampleTest test = two_sample_test(normal_rows<double>(200, 5, 2 * std::uint64_t(run)), zs,
                                                 GaussianKernel(std::sqrt(5)), options);
      by_test_and_interval.first += int(test.p_value <= 0.05);
      by_test_and_interval.second += int(test.distance.interval().low > 0);
    }
    return by_test_and_interval;
  };
  const int under_the_null = rejections(0).first;  // 15 are expected, with a deviation of 3.8
  CHECK(under_the_null >= 4);
  CHECK(under_the_null <= 26);
  const auto [by_test, by_interval] = rejections(0.2);
  CHECK(by_test >= 0.85 * kRuns);
  CHECK(by_interval < by_test);
}

TEST_CASE("equal rows give a p-value of 1") {
  const RowMatrix<double> same = RowMatrix<double>::Constant(7, 2, 0.1);
  CHECK(two_sample_test(same, same, EnergyKernel()).p_value == 1);
  const RowMatrix<double> both{{0.1, 0}, {0.7, 0.3}, {0.1, 0}, {0.7, 0.3}};
  CHECK(two_sample_test(both, both, EnergyKernel()).p_value == 1);
}

}  // namespace pairrank::testing
