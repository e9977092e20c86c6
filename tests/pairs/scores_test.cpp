#include <cmath>
#include <limits>
#include <stdexcept>
#include <string>
#include <vector>

#include <pairrank/pairs/bilinear.hpp>
#include <pairrank/pairs/scores.hpp>
#include <pairrank/pairs/stock_similarities.hpp>

#include "every_way.hpp"
#include "support/catch.hpp"
#include "support/instruction_sets.hpp"
#include "support/random_data.hpp"
#include "support/score_oracle.hpp"

namespace pairrank::testing {
namespace {

struct FirstCoordinates {
  static void score_tile(const RowsRef<double>& left, const RowsRef<double>& right, Eigen::Ref<RowMatrix<double>> out) {
    for (Index i = 0; i < left.rows(); ++i) out.row(i) = left(i, 0) * right.col(0);
  }
};

}  // namespace

TEMPLATE_TEST_CASE("tiles and lists give each pair its defined score, on every kernel", "", float, double) {
  const Index depth = GENERATE(1, 3, 67, 2051);
  const Compare similarity{GENERATE(Comparison::cosine, Comparison::dot, Comparison::euclidean)};
  const auto probes = on_fine_grid(normal_rows<TestType>(7, depth, 1));
  const auto gallery = on_fine_grid(normal_rows<TestType>(depth < 100 ? 547 : 71, depth, 2));
  const auto expected = oracle_scores(probes, gallery, similarity.kind);
  check_tiles_and_lists(probes, gallery, similarity, expected);
  for_each_instruction_set([&] { CHECK(score_matrix(gallery, probes, similarity) == expected.transpose()); });
}

TEST_CASE("the storage order and the form of the input do not change a score") {
  const auto rows = normal_rows<float>(9, 21, 3);
  const auto expected = score_matrix(rows, rows, Cosine{});
  const Eigen::ArrayXXf by_column = rows;
  CHECK(score_matrix(by_column, rows * 4, Cosine{}) == expected);
  CHECK(Cosine{}(rows.row(2), by_column.row(5).transpose()) == expected(2, 5));
  CHECK(score_matrix(Eigen::RowVector2f(1, 4), Eigen::Vector2f(0, 2), Euclidean{}) ==
        RowMatrix<double>{{-1, -1}, {-16, -4}});
}

TEST_CASE("edge case cosine-duplicates: rows that differ by a power of two tie, at no more than 1") {
  const RowMatrix<float> rows{{0.1F, 0.7F, 0.3F}, {0.1F, 0.7F, 0.3F}, {0.2F, 1.4F, 0.6F}};
  const auto scores = pair_scores(rows, std::vector<RowPair>{{0, 1}, {0, 2}, {1, 2}}, Cosine{});
  CHECK(scores.minCoeff() == scores.maxCoeff());
  CHECK_THAT(scores[0], WithinAbs(1, 1e-6));
  const auto many = normal_rows<float>(200, 33, 4);
  CHECK(score_matrix(many, many, Cosine{}).maxCoeff() == 1);
}

TEST_CASE("an indefinite bilinear form is x'Ay, and symmetric to the bit") {
  const auto rows = normal_rows<double>(70, 6, 5);
  const auto half = normal_rows<double>(6, 6, 6);
  const RowMatrix<double> matrix = half + half.transpose();
  const Bilinear form(matrix);
  REQUIRE(form.negative_coordinates() > 0);
  const auto scores = score_matrix(rows, rows, form);
  CHECK(scores.isApprox(detail::product(detail::product(rows, matrix), rows.transpose()), 1e-12));
  CHECK(scores == scores.transpose());
  CHECK(form(rows.row(69), rows.row(3)) == scores(3, 69));
  CHECK(score_matrix(rows, rows, Bilinear(form.factor(), form.negative_coordinates())) == scores);
  CHECK_THROWS_WITH(Bilinear(half), says("is not symmetric"));
  CHECK_THROWS_WITH(Bilinear(half, 7), says("`negative_coordinates` is 7; pass 0 to 6"));
  CHECK_THROWS_WITH(form.embed(normal_rows<double>(2, 5, 0)), says("the rows have 5 columns but the form has 6"));
}

TEST_CASE("a callable scores any range, lower row first within one set") {
  const std::vector<std::string> words{"a", "bbb", "cc"};
  const auto growth = [](const std::string& a, const std::string& b) { return double(b.size()) - double(a.size()); };
  CHECK(pair_scores(words, std::vector<RowPair>{{0, 1}, {1, 0}, {2, 1}}, growth) == Eigen::Vector3d(2, 2, -1));
  CHECK(score_matrix(words, words, growth)(1, 0) == -2);
  STATIC_REQUIRE(!Similarity<decltype(growth), Eigen::MatrixXd>);
  STATIC_REQUIRE(!Similarity<Cosine, std::vector<std::string>>);
}

TEST_CASE("a similarity may score its own tiles") {
  const auto rows = normal_rows<double>(300, 2, 7);
  const auto expected = oracle_scores<double>(rows.leftCols(1), rows.leftCols(1), Comparison::dot);
  CHECK(score_matrix(rows, rows, FirstCoordinates{}) == expected);
  CHECK(pair_scores(rows, std::vector<RowPair>{{299, 4}}, FirstCoordinates{})[0] == expected(299, 4));
}

TEST_CASE("what cannot be scored is refused, with its row") {
  RowMatrix<float> rows = RowMatrix<float>::Ones(3, 2);
  const std::vector<RowPair> pairs{{0, 2}};
  CHECK_THROWS_WITH(pair_scores(rows, std::vector<RowPair>{{0, 3}}, Dot{}), says("`pairs` is (0, 3) at row 0"));
  CHECK_THROWS_WITH(score_matrix(rows, RowMatrix<float>::Ones(3, 4).eval(), Dot{}),
                    says("`probes` has 2 columns but `gallery` has 4"));
  const auto undefined = [](const Row<float>&, const Row<float>&) { return NAN; };
  CHECK_THROWS_WITH(pair_scores(rows, pairs, undefined), says("the similarity is NaN for rows 0 and 2"));
  CHECK_THROWS_WITH(score_matrix(rows, rows, undefined), says("the similarity is NaN for rows 0 and 0"));
  rows(1, 0) = 1e30F;
  CHECK_THROWS_WITH(pair_scores(rows, pairs, Dot{}), says("is too large at row 1"));
  CHECK_NOTHROW(pair_scores(rows, pairs, Cosine{}));
  rows.row(1).setConstant(1e-42F);
  CHECK_THROWS_WITH(pair_scores(rows, pairs, Cosine{}), says("is too small at row 1"));
  rows(1, 1) = NAN;
  CHECK_THROWS_WITH(pair_scores(rows, pairs, Euclidean{}), says("is NaN at row 1 (counting from 0), column 1"));
}

}  // namespace pairrank::testing
