#include <variant>
#include <vector>

#include <pairrank/matcher/index_vectors.hpp>
#include <pairrank/matcher/matcher.hpp>
#include <pairrank/matcher/stock_matcher.hpp>
#include <pairrank/pairs/scores.hpp>

#include "support/catch.hpp"
#include "support/random_data.hpp"

namespace pairrank::testing {
namespace {

template <Real Scalar>
void check_same_scores(const Matcher& matcher, const auto& similarity) {
  const RowMatrix<Scalar> probes = normal_rows<Scalar>(9, 4, 1);
  const RowMatrix<Scalar> gallery = normal_rows<Scalar>(21, 4, 2);
  CHECK(score_matrix(probes, gallery, matcher) == score_matrix(probes, gallery, similarity));
  const std::vector<RowPair> pairs{{0, 1}, {3, 8}};
  CHECK(pair_scores(probes, pairs, matcher) == pair_scores(probes, pairs, similarity));
}

Bilinear indefinite_form() { return {normal_rows<double>(3, 4, 3), 1}; }

}  // namespace

TEST_CASE("a matcher gives the scores of the similarity that it holds, to the bit") {
  check_same_scores<float>(stock_matcher("cosine"), Cosine{});
  check_same_scores<double>(stock_matcher("dot"), Dot{});
  check_same_scores<float>(stock_matcher("euclidean"), Euclidean{});
  check_same_scores<double>(Matcher(AnySimilarity(indefinite_form())), indefinite_form());
  // This one scores in float, whatever the rows hold.
  const EmbeddingSimilarity network(random_network<float>({.inputs = 4, .outputs = 3}));
  check_same_scores<double>(Matcher(network), network);
  const auto manhattan = [](const auto& a, const auto& b) { return -(a - b).cwiseAbs().sum(); };
  check_same_scores<float>(Matcher(manhattan), manhattan);
}

TEST_CASE("a matcher refuses what its similarity refuses") {
  CHECK_THROWS_WITH(stock_matcher("cosinus"), says("no similarity named 'cosinus'"));
  const RowMatrix<float> rows = normal_rows<float>(3, 5, 1);
  CHECK_THROWS_WITH(score_matrix(rows, rows, Matcher(indefinite_form())), says("5 columns but the form has 4"));
  CHECK_THROWS_WITH(score_matrix(rows, rows.leftCols(2), stock_matcher("dot")), says("`gallery` has 2"));
}

TEST_CASE("the vectors for an index give the model's scores as dot products") {
  const RowMatrix<double> rows = normal_rows<double>(7, 4, 1);
  const EmbeddingSimilarity network(random_network<double>({.inputs = 4, .outputs = 3}));
  for (const AnySimilarity& model : {AnySimilarity(indefinite_form()), AnySimilarity(network)}) {
    const IndexVectors queries = index_vectors(rows, model, PairSide::query);
    const IndexVectors gallery = index_vectors(rows, model, PairSide::gallery);
    const RowMatrix<double> products = std::get<1>(queries.vectors) * std::get<1>(gallery.vectors).transpose();
    CHECK(products.isApprox(score_matrix(rows, rows, Matcher(model))));
    CHECK(gallery.comparison == Comparison::dot);
    CHECK(gallery.two_sided == std::holds_alternative<Bilinear>(model));
  }
}

}  // namespace pairrank::testing
