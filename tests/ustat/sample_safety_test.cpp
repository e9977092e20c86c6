#include <cstddef>
#include <tuple>
#include <vector>

#include <pairrank/ustat/auc.hpp>
#include <pairrank/ustat/complete.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {

TEST_CASE("with_degree keeps a temporary sample, and refers to a named one") {
  const Eigen::MatrixXd table{{1, 10}, {2, 20}, {3, 30}};
  std::vector<decltype(with_degree<2>(table.col(0)))> columns;
  for (const Index column : {0, 1}) columns.push_back(with_degree<2>(table.col(column)));
  const auto list = with_degree<2>(std::vector<double>{1, 2, 3});
  const auto product = [](double x, double z) { return x * z; };
  CHECK_THAT(u_statistic(std::tuple{columns[0]}, product).value, WithinRel(11.0 / 3, 1e-12));
  CHECK_THAT(u_statistic(std::tuple{columns[1]}, product).value, WithinRel(1100.0 / 3, 1e-12));
  CHECK_THAT(u_statistic(std::tuple{list}, product).value, WithinRel(11.0 / 3, 1e-12));
  CHECK(&with_degree<1>(table).sample == &table);
}

TEST_CASE("an unsigned value that wrapped round is refused by the U-statistics") {
  const std::vector<std::size_t> sizes{1, 2, 3};
  CHECK_THROWS_WITH(u_statistic(sizes, sizes, [](std::size_t x, std::size_t z) { return x - z; }),
                    says("wrapped round"));
  CHECK_THROWS_WITH(auc_statistic(sizes, std::vector{-sizes[0]}), says("wrapped round"));
}

}  // namespace pairrank::testing
