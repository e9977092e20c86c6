#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <pairrank/matcher/matcher.hpp>
#include <pairrank/pairs/scores.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/pair_roc.hpp>

#include "support/catch.hpp"
#include "support/random_data.hpp"
#include "support/score_oracle.hpp"

namespace pairrank::testing {
namespace {

template <class List, class T>
std::vector<List> list_of(const RowMatrix<T>& rows) {
  std::vector<List> list;
  list.reserve(rows.rows());
  for (Index row = 0; row < rows.rows(); ++row) list.emplace_back(&rows(row, 0), &rows(row, 0) + rows.cols());
  return list;
}

bool reaches_kernels(const auto& rows) {
  return detail::with_scorer("test", rows, Cosine{}, [](const auto& scorer) { return scorer.operands() != nullptr; });
}

}  // namespace

TEST_CASE("lists of vectors and of spans reach the kernels, and score as their matrix does") {
  const Compare similarity{GENERATE(Comparison::cosine, Comparison::dot, Comparison::euclidean)};
  const auto rows = normal_rows<float>(40, 11, 1);
  const RowMatrix<double> expected = score_matrix(rows, rows, similarity);
  const auto vectors = list_of<std::vector<float>>(rows);
  const auto spans = list_of<std::span<const float>>(rows);
  const std::vector<Eigen::VectorXf> columns(rows.rowwise().begin(), rows.rowwise().end());
  CHECK(score_matrix(vectors, vectors, similarity) == expected);
  CHECK(score_matrix(spans, spans, similarity) == expected);
  CHECK(score_matrix(columns, columns, similarity) == expected);
  CHECK(score_matrix(vectors, vectors, Matcher(similarity)) == expected);
  CHECK((reaches_kernels(vectors) && reaches_kernels(spans) && reaches_kernels(columns)));

  std::vector<int> identities(40);
  for (int row = 0; row < 40; ++row) identities[row] = row / 4;
  CHECK(pair_roc(spans, identities, similarity).auc() == pair_roc(rows, identities, similarity).auc());
}

TEST_CASE("integers are scored in the least precision that holds them") {
  const Compare similarity{GENERATE(Comparison::cosine, Comparison::dot, Comparison::euclidean)};
  const RowMatrix<std::int8_t> bytes =
      (normal_rows<double>(40, 300, 2) * 30).cwiseMax(-128).cwiseMin(127).cast<std::int8_t>();
  const RowMatrix<float> floats = bytes.cast<float>();
  CHECK(score_matrix(bytes, bytes, similarity) == oracle_scores(floats, floats, similarity.kind));
  CHECK(reaches_kernels(bytes));

  const std::vector<std::array<int, 2>> wide{{(1 << 24) + 1, 0}, {1, 5}};
  CHECK(score_matrix(wide, wide, Dot{})(0, 1) == (1 << 24) + 1);
}

TEST_CASE("lists whose rows differ in length are refused") {
  using List = std::vector<std::vector<double>>;
  const List ragged{{1, 2}, {3, 4}, {5}};
  CHECK_THROWS_WITH(score_matrix(ragged, ragged, Dot{}), says("has 1 entries at row 2 (counting from 0) but 2"));
  CHECK_THROWS_WITH(score_matrix(List{{1, 2}}, List{{3}}, Dot{}), says("`probes` has 2 columns but `gallery` has 1"));
  CHECK_THROWS_WITH(score_matrix(List(2), List(2), Dot{}), says("has no column"));
  CHECK(score_matrix(List{{1, 2}}, List{}, Dot{}).size() == 0);
  STATIC_REQUIRE(!NumberRows<std::vector<std::string>>);
  STATIC_REQUIRE(!NumberRows<std::vector<double>>);
  STATIC_REQUIRE(!NumberRows<std::vector<Eigen::MatrixXd>>);
}

}  // namespace pairrank::testing
