#include <array>
#include <cmath>

#include <pairrank/pairs/product.hpp>

#include "support/catch.hpp"
#include "support/instruction_sets.hpp"
#include "support/random_data.hpp"

namespace pairrank::testing {

template <Real T>
RowMatrix<T> add_chains(const RowMatrix<T>& lhs, const RowMatrix<T>& rhs, RowMatrix<T> sums) {
  for (Index i = 0; i < sums.rows(); ++i)
    for (Index j = 0; j < sums.cols(); ++j)
      for (Index k = 0; k < lhs.cols(); ++k) sums(i, j) = std::fma(lhs(i, k), rhs(k, j), sums(i, j));
  return sums;
}

TEMPLATE_TEST_CASE("each entry of a product is one FMA chain, in any layout", "", float, double) {
  using Shape = std::array<Index, 3>;
  const Shape shape = GENERATE(Shape{1, 1, 1}, Shape{7, 3, 17}, Shape{13, 263, 35}, Shape{5, 70, 565}, Shape{4, 0, 3});
  const auto lhs = normal_rows<TestType>(shape[0], shape[1], 1);
  const auto rhs = normal_rows<TestType>(shape[1], shape[2], 2);
  const Eigen::MatrixX<TestType> lhs_by_column = lhs;
  const RowMatrix<TestType> rhs_turned = rhs.transpose();
  const auto expected = add_chains<TestType>(lhs, rhs, RowMatrix<TestType>::Zero(shape[0], shape[2]));
  for_each_instruction_set([&] {
    CHECK(detail::product(lhs, rhs) == expected);
    CHECK(detail::product(lhs_by_column, rhs_turned.transpose()) == expected);
    detail::ThreadTeam team("test", 3);
    CHECK(detail::product(lhs, rhs, team) == expected);

    auto frame = normal_rows<TestType>(shape[0] + 2, shape[2] + 2, 3);
    RowMatrix<TestType> framed = frame;
    framed.block(1, 1, shape[0], shape[2]) = add_chains<TestType>(lhs, rhs, frame.block(1, 1, shape[0], shape[2]));
    detail::multiply(lhs, rhs, frame.block(1, 1, shape[0], shape[2]), detail::Into::add);
    CHECK(frame == framed);
  });
}

}  // namespace pairrank::testing
