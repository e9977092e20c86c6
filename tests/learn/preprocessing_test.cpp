#include <cmath>
#include <string>
#include <vector>

#include <pairrank/learn/one_hot.hpp>
#include <pairrank/learn/pca.hpp>
#include <pairrank/learn/splits.hpp>
#include <pairrank/learn/standardise.hpp>

#include "support/catch.hpp"
#include "support/random_data.hpp"

namespace pairrank::testing {

TEST_CASE("standardised features have mean 0 and deviation 1, and a constant one is 0") {
  RowMatrix<double> rows = normal_rows<double>(50, 3, 1).array() * 4 + 1e6;
  rows.col(1).setConstant(0.1);
  const RowMatrix<double> scaled = fit_standardiser(rows).model.transform(rows);
  CHECK_THAT(scaled.col(0).mean(), WithinAbs(0, 1e-9));
  CHECK_THAT(scaled.col(2).squaredNorm(), WithinRel(50, 1e-9));
  CHECK(scaled.col(1).isZero(0));
  CHECK_THROWS_WITH(fit_standardiser(rows).model.transform(rows.leftCols(2)), says("2 columns but the model takes 3"));
  CHECK_THROWS_WITH(Standardiser(Eigen::Vector2d(0, 0), Eigen::Vector2d(1, 0)), says("`deviation` is 0"));
}

TEST_CASE("integer weights standardise as repeated rows do") {
  const auto rows = normal_rows<double>(3, 2, 2);
  const auto weighted = fit_standardiser(rows, std::vector{0.0, 3.0, 1.0}).model;
  const auto repeated = fit_standardiser(take_rows(rows, std::vector<Index>{1, 1, 1, 2})).model;
  CHECK(weighted.mean().isApprox(repeated.mean(), 1e-14));
  CHECK(weighted.deviation().isApprox(repeated.deviation(), 1e-14));
}

TEST_CASE("one-hot coding has a column for each category and a rule for new ones") {
  const auto coder = fit_one_hot(std::vector<std::string>{"red", "blue", "red"}).model;
  const std::vector<std::string> later{"red", "green", "blue"};
  CHECK(coder.transform(later, UnseenCategory::zeros) == RowMatrix<double>{{0, 1}, {0, 0}, {1, 0}});
  CHECK_THROWS_WITH(coder.transform(later), says("'green' at row 1"));
  CHECK_THROWS_WITH(OneHot(std::vector{1, 1}), says("not strictly ascending"));
}

TEST_CASE("principal axes are the leading eigenvectors of the covariance, for tall and wide data") {
  const auto [count, width] = GENERATE(std::pair<Index, Index>{600, 101}, std::pair<Index, Index>{12, 530});
  const RowMatrix<double> rows = normal_rows<double>(count, width, 3).array() + 100;
  const Pca pca = fit_pca(rows, {.threads = 2}).model;
  REQUIRE(pca.components() == std::min(count - 1, width));
  const RowMatrix<double> centred = rows.rowwise() - rows.colwise().mean();
  const RowMatrix<double> covariance = detail::product(centred.transpose(), centred) / double(count - 1);
  CHECK(detail::product(pca.axes(), covariance).isApprox(pca.variances().asDiagonal() * pca.axes(), 1e-10));
  CHECK(detail::product(pca.axes(), pca.axes().transpose()).isIdentity(1e-10));
  CHECK(std::is_sorted(pca.variances().begin(), pca.variances().end(), std::greater{}));
  CHECK(detail::product(pca.transform(rows), pca.axes()).isApprox(centred, 1e-10));
  CHECK(fit_pca(rows, {.threads = 1}).model.axes() == pca.axes());

  const RowMatrix<double> white = fit_pca(rows, {.components = 4, .whiten = true}).model.transform(rows);
  CHECK((detail::product(white.transpose(), white) / double(count - 1)).isIdentity(1e-10));
}

TEST_CASE("PCA keeps the fewest components that reach a share of the variance") {
  const RowMatrix<double> rows{{3, 0, 0, 7},  {-3, 0, 0, 7}, {0, 2, 0, 7},
                               {0, -2, 0, 7}, {0, 0, 1, 7},  {0, 0, -1, 7}};  // 9 : 4 : 1 : 0
  CHECK(fit_pca(rows, {.variance_share = 0.64}).model.components() == 1);
  CHECK(fit_pca(rows, {.variance_share = 0.65}).model.components() == 2);
  CHECK(fit_pca(rows, {.variance_share = 0.93}).model.components() == 3);
  CHECK_THROWS_WITH(fit_pca(rows, {.components = 4}), says("vary in only 3 directions"));
  CHECK_THROWS_WITH(fit_pca(RowMatrix<double>::Constant(5, 2, 0.1).eval()), says("every row is the same"));
}

}  // namespace pairrank::testing
