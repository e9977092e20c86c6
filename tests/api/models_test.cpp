// The manual's calls on tables, from the header paths that it shows.

#ifdef PAIRRANK_WITH_JSON

#include <string>
#include <vector>

#include <pairrank/io/models/fit_fair_table_score.hpp>
#include <pairrank/io/models/fit_table_classifier.hpp>
#include <pairrank/tables/groups.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace pairrank::testing {
namespace {

/// Those over 40 have paid, and put tea before coffee.
Table table_of_customers(const Scratch& scratch) {
  std::string text = "age,town,paid,tea,coffee\n";
  for (int row = 0; row < 200; ++row) {
    const bool old = row % 4 < 2;
    text += concatenate((old ? 50 : 20) + row % 7, row % 2 == 0 ? ",Oslo" : ",Bern", old ? ",yes,1,2\n" : ",no,2,1\n");
  }
  return read_table(scratch.write("customers.csv", text));
}

}  // namespace

TEST_CASE("manual: a table's labels or places are learned, saved and ranked") {
  const Scratch scratch;
  const Table table = table_of_customers(scratch);
  const std::vector<double> weights(table.rows(), 1.0);
  const TableEncoderOptions encoding{.ignore = {"paid", "tea", "coffee"}};
  CHECK(fit_table_encoder(table, encoding).model.transform(table).rows.cols() == 3);

  save_model(scratch.path("m.json"), fit_table_classifier(table, "paid", weights, {.encoding = encoding}).model);
  CHECK(model_kind(scratch.path("m.json")) == "table_classifier");
  const auto ranked = rank_table(table, load_table_classifier(scratch.path("m.json"))).ranked;
  CHECK(top_k_error(ranked, table.labels(table.column("paid")), 1) == 0);

  const auto drinks = fit_table_classifier_from_places(table, {"tea", "coffee"}, weights, {.encoding = encoding});
  CHECK(mean_kendall_tau(rank_table(table, drinks.model).ranked, places_in(table, {"coffee", "tea"})) == 1);
}

TEST_CASE("manual: a fair score is learned from a table, and saved with its encoder") {
  const Scratch scratch;
  const Table table = table_of_customers(scratch);
  const GroupedLabels labels = grouped_labels_in(table, {.label = "paid", .positive = "yes", .group = "town"}).labels;
  FairTableOptions options{.ramps = {0}, .training = {.hidden = {}, .steps = 100, .learning_rate = 0.05}};
  options.encoding.ignore = {"paid", "tea", "coffee"};
  const FairTableFit fit = fit_fair_table_score(table, labels, AucParity::intra, options);
  save_model(scratch.path("m.json"), TableScorer{fit.encoder, fit.score.model});
  const TableScorer scorer = load_table_scorer(scratch.path("m.json"));
  CHECK(grouped_scores(item_scores(scorer.encoder.transform(table).rows, scorer.network), labels).auc() == 1);
}

}  // namespace pairrank::testing

#endif
