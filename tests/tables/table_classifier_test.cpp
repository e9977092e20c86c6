#include <cmath>
#include <string>
#include <variant>
#include <vector>

#include <pairrank/tables/fit_table_classifier.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace pairrank::testing {
namespace {

Table table_to_classify(const std::string& text) {
  const Scratch scratch;
  return read_table(scratch.write("t.csv", text));
}

/// The shop and the price each tell something of the three kinds.
Table table_of_shops(int rows, int shops) {
  RandomStream random(1);
  std::string text = "shop,price,kind\n";
  for (int row = 0; row < rows; ++row) {
    const int shop = row % shops;
    const Index kind = random.uniform() < 0.7 ? shop % 3 : random.below(3);
    text += concatenate("s", shop, ",", random.normal() + double(kind), ",k", kind, "\n");
  }
  return table_to_classify(text);
}

}  // namespace

TEST_CASE("the learners find the same model on sparse rows as on their matrix") {
  const Table table = table_of_shops(400, 20);
  const TableEncoder encoder = fit_table_encoder(table, {.ignore = {"kind"}, .ramps = 3}).model;
  const detail::CodedTable<float> coded(table, encoder);
  const std::vector<Index> rows = detail::all_rows(400);
  const RowMatrix<float> matrix = coded.dense(rows);
  CHECK(matrix == encoder.transform(table).rows.cast<float>());
  const detail::SparseRows sparse(coded, rows);
  std::vector<int> positive;
  std::vector<double> weights;
  for (const Index row : rows) {
    positive.push_back(int(table.cell(row, 2) == "k2"));
    weights.push_back(double(row % 4));
  }
  const auto largest_difference = [&](const auto& learner) {
    const auto on_sparse = detail::train_learner(learner, detail::SparseSample{sparse, positive, weights});
    const auto on_matrix = fit_binary(matrix, positive, weights, learner);
    CHECK(on_sparse.status == on_matrix.status);
    return (classifier_margins(matrix, on_sparse.model) - classifier_margins(matrix, on_matrix.model))
        .cwiseAbs()
        .maxCoeff();
  };
  CHECK(largest_difference(LogisticLearner{}) < 0.01);
  CHECK(largest_difference(LogisticLearner{.folds = 3}) < 0.01);
  CHECK(largest_difference(SvmLearner{}) < 0.01);
  CHECK(largest_difference(MlpLearner{.hidden = {8}, .steps = 50}) < 0.01);
}

TEST_CASE("a table with a column of many categories is learned from the chosen rows, and ranked in blocks") {
  const Table table = table_of_shops(6000, 900);
  const bool softmax = GENERATE(false, true);
  const std::vector<Index> rows = detail::all_rows(6000);
  const std::vector<Index> training(rows.begin(), rows.begin() + 4800);
  const std::vector<Index> held_out(rows.begin() + 4800, rows.end());
  const TableClassifierFit fit =
      fit_table_classifier(table, "kind", std::vector(6000, 1.0), {.softmax = softmax, .encoding = {.rows = training}});
  CHECK(fit.status == FitStatus::converged);
  const LabelRankings<std::string> ranked = rank_table(table, fit.model, {}, held_out).ranked;
  CHECK(top_k_error(ranked, take_entries(table.labels(2), held_out)) < 0.33);  // the price alone errs on 0.41
  const RowMatrix<float> matrix = fit.model.encoder.transform(table).rows.cast<float>();
  CHECK(rank_table(table, fit.model).ranked.rankings == rank_labels(matrix, fit.model.ranker).rankings);
}

TEST_CASE("places are read with gaps, from 0 or from 1, and marks for a gap are refused") {
  const auto read = [](const std::string& rows) {
    return places_in(table_to_classify("a,b,c\n" + rows), {"c", "a", "b"});
  };
  const RowMatrix<double> places = read("1,2,3\n2,,1\n");
  CHECK(places.row(0) == Eigen::RowVector3d(3, 1, 2));
  CHECK(std::isnan(places(1, 2)));
  CHECK(read("0,1,2\n1,NA,2\n")(0, 1) == 0);
  CHECK_THROWS_WITH(read("1,2,3\n1,0,2\n"), says("line 3: '0' in column 'b' is no place"));
  CHECK_THROWS_WITH(read("1,0,2\n1,0,0\n"), says("is no place"));
  CHECK_THROWS_WITH(read("1,2,3\n1,-1,2\n"), says("leave an unknown one empty"));
  CHECK_THROWS_WITH(places_in(table_to_classify("a,b\n1,2\n"), {"a", "A"}), says("named twice"));
}

TEST_CASE("a ranking in one cell gives the places of its labels") {
  const auto read = [](const std::string& rows) {
    return rankings_in(table_to_classify("order,x\n" + rows), {"order"});
  };
  const TablePlaces given = read("b>a>c,1\nc = a > b,2\nc>a,3\n,4\n");
  CHECK(given.labels == std::vector<std::string>{"a", "b", "c"});
  CHECK(given.places.topRows(2) == RowMatrix<double>{{2, 1, 3}, {1, 2, 1}});
  CHECK((given.places(2, 0) == 2 && std::isnan(given.places(2, 1)) && std::isnan(given.places(3, 0))));
  CHECK_THROWS_WITH(read("a>b>a,1\n"), says("names a label twice"));
  CHECK_THROWS_WITH(read("a>>b,1\n"), says("lacks a label"));
  CHECK_THROWS_WITH(read("a,1\nb,2\n"), says("such as a>b>c"));
}

TEST_CASE("weights that sum to 1 fit the model of weights that average 1") {
  const Table table = table_of_shops(256, 6);
  const auto coefficients = [&](double weight) {
    const TableRanker ranker = fit_table_classifier(table, "kind", std::vector(256, weight)).model.ranker;
    return Eigen::VectorXd(std::get<0>(ranker).duel(0, 1).coefficients());
  };
  CHECK(coefficients(1.0 / 256) == coefficients(1));
}

}  // namespace pairrank::testing
