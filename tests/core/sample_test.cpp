#include <string>
#include <vector>

#include <pairrank/core/sample.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {

TEST_CASE("a sample gives scalars, rows or elements") {
  STATIC_REQUIRE(std::same_as<ItemOf<Eigen::ArrayXf>, float>);
  STATIC_REQUIRE(std::same_as<ItemOf<Eigen::MatrixXd>, Row<double>>);
  STATIC_REQUIRE(std::same_as<ItemOf<std::vector<std::string>>, std::string>);
  const Eigen::MatrixXd matrix{{1, 2, 3}, {4, 5, 6}};
  CHECK(detail::SampleView<Eigen::MatrixXd>(matrix)[1] == Eigen::Vector3d(4, 5, 6));
  const auto strided = matrix.row(1);
  const detail::SampleView<std::remove_const_t<decltype(strided)>> scalars(strided);
  CHECK(scalars.size() == 3);
  CHECK(scalars[2] == 6);
}

TEST_CASE("contiguous rows are viewed in place") {
  const RowMatrix<float> matrix = RowMatrix<float>::Ones(4, 5);
  const auto block = matrix.middleCols(1, 3);
  CHECK(detail::SampleView<std::remove_const_t<decltype(block)>>(block)[2].data() == &matrix(2, 1));
}

}  // namespace pairrank::testing
