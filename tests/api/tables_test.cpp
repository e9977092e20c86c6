#include <string>
#include <tuple>

#include "everything.hpp"
#include "support/scratch.hpp"

#ifdef PAIRRANK_WITH_JSON
#include <pairrank/io/findings/fair_score.hpp>
#include <pairrank/io/findings/rankings.hpp>
#include <pairrank/io/models/fit_fair_table_score.hpp>
#include <pairrank/io/models/fit_table_classifier.hpp>
#endif

namespace user {

TEST_CASE("duels from places") {
  const Rows rows{{0}, {1}, {8}, {9}};
  const Eigen::MatrixXi places{{1, 2}, {1, 2}, {2, 1}, {2, 1}};
  const auto ranked = rank_labels(rows, fit_ovo_from_places(rows, places, StumpLearner{}).model);
  CHECK(mean_kendall_tau(ranked, places) == 1);
  CHECK(mean_kendall_tau(ranked, places, Numbers(4, 2.0)) == 1);
  CHECK(fit_ovo_from_places(rows, places, Numbers(4, 2.0), StumpLearner{}, {.seed = 1}).model.classes().size() == 2);
}

TEST_CASE("numbers as ramps") {
  const testing::Scratch scratch;
  const Table table = read_table(scratch.write("t.csv", "x,y\n1,a\n4,b\n9,a\n"));
  const ColumnCoding coding = fit_table_encoder(table, {.ramps = 2}).model.columns().at(0);
  CHECK(coding.knots == Numbers{1, 4, 9});
  CHECK(coding.ramps() == 2);
}

#ifdef PAIRRANK_WITH_JSON

TEST_CASE("a classifier of a table of places, and its findings") {
  const testing::Scratch scratch;
  const Table table = read_table(scratch.write("t.csv", "x,a,b\n1.1,1,2\n1.2,1,2\n9.1,2,1\n9.2,2,1\n"));
  const TableClassifierFit fit = fit_table_classifier_from_places(table, {"a", "b"}, Numbers(4, 1.0), {});
  CHECK(fit.held_out_places.cols() == 2);
  const TableRankings rankings = rank_table(table, fit.model, {.top = 2});
  CHECK(rankings.notes.empty());
  Findings findings;
  add_ranking_agreement(findings, rankings.ranked, places_in(table, {"a", "b"}));
  CHECK(findings.json["kendall_tau"] == 1);
}

TEST_CASE("a fair score of a table, and its findings") {
  std::string text = "x,group,y\n";
  for (int row = 0; row < 40; ++row)
    text += std::to_string(row / 2) + (row % 2 == 0 ? ",f," : ",m,") + (row < 20 ? "no\n" : "yes\n");
  const testing::Scratch scratch;
  const Table table = read_table(scratch.write("t.csv", text));
  const GroupedLabels labels = grouped_labels_in(table, {.label = "y", .positive = "yes", .group = "group"}).labels;
  const FairTableOptions options{
      .encoding = {.ignore = {"y"}}, .ramps = {0, 2}, .training = {.hidden = {}, .steps = 2}};
  const FairTableFit fit = fit_fair_table_score(table, labels, NoConstraint{}, options);
  CHECK(fit.score.model.shape().inputs == fit.encoder.width());
  const CodingTrial plain = fit.codings.at(0);
  CHECK(plain.ramps == 0);
  static_assert(requires { std::tie(plain.auc, fit.notes); });
  Findings findings;
  add_table_coding(findings, fit);
  CHECK(findings.json["ramps"] == fit.ramps);
}

#endif

}  // namespace user
