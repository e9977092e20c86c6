#include <cmath>

#include <pairrank/matcher/matcher.hpp>
#include <pairrank/pairs/resolution.hpp>
#include <pairrank/pairs/stock_similarities.hpp>

#include "support/catch.hpp"
#include "support/random_data.hpp"

namespace pairrank::testing {

TEST_CASE("float cosines of rows far from the origin are too coarse, and double ones and distances are not") {
  const RowMatrix<double> rows = normal_rows<double>(500, 128, 1);
  const RowMatrix<double> far = rows.array() + 3000;
  CHECK(score_resolution(far.cast<float>(), Cosine{})->too_coarse());
  CHECK_FALSE(score_resolution(far, Cosine{})->too_coarse());
  CHECK_FALSE(score_resolution(far.cast<float>(), Euclidean{})->too_coarse());
  CHECK(score_resolution(rows.array() + 1e8, Cosine{})->too_coarse());

  const ScoreResolution plain = score_resolution(rows.cast<float>(), Cosine{}).value();
  CHECK((plain.rounding > 1e-9 && plain.rounding < 1e-7));
  // The highest tenth of a normal law has 0.41 of its deviation.
  CHECK_THAT(plain.spread, WithinAbs(0.41 / std::sqrt(128), 0.008));
}

TEST_CASE("two far clusters are too coarse, though their scores span the whole range") {
  RowMatrix<float> rows = normal_rows<float>(500, 128, 2).array() + 3000;
  rows.topRows(250) *= -1;
  CHECK(score_resolution(rows, Cosine{})->too_coarse());
}

TEST_CASE("scores that truly tie are not too coarse") {
  const Index depth = GENERATE(1, 3, 128);
  RowMatrix<float> rows = normal_rows<float>(200, depth, 3).array().sign();
  CHECK_FALSE(score_resolution(rows, Cosine{})->too_coarse());
  for (Index row = 0; row < rows.rows(); ++row) rows.row(row) *= float(row + 1);
  CHECK_FALSE(score_resolution(rows, Cosine{})->too_coarse());
  CHECK_FALSE(score_resolution(rows.topRows(2), Dot{})->too_coarse());
  CHECK_THROWS_WITH(score_resolution(rows.topRows(1), Dot{}), says("has no pair of rows"));
}

TEST_CASE("a matcher has the resolution of the similarity that it holds, and a callable has none") {
  const RowMatrix<float> far = normal_rows<float>(100, 16, 4).array() + 3000;
  CHECK(score_resolution(far, Matcher(Cosine{}))->too_coarse());
  CHECK_FALSE(score_resolution(far, [](const auto& a, const auto& b) { return a[0] * b[0]; }).has_value());
}

}  // namespace pairrank::testing
