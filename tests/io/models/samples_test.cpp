// The model files in samples/ must load for good, and give these values, which follow from their parameters by hand.

#include <cmath>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include <pairrank/io/models/classifier_file.hpp>
#include <pairrank/io/models/fit_table_classifier.hpp>
#include <pairrank/io/models/network_file.hpp>
#include <pairrank/io/models/similarity_file.hpp>
#include <pairrank/io/models/table_file.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"
#include "support/stored_sample.hpp"

namespace pairrank::testing {
namespace {

auto stored_model(const std::string& name) { return stored_sample("models/" + name + ".json"); }

}  // namespace

TEST_CASE("stored models: each kind of similarity") {
  const RowMatrix<double> rows{{1, 0}, {2, 0}};
  const auto score = [&](const std::string& name) {
    return std::visit([&](const auto& model) { return double(model(rows.row(0), rows.row(1))); },
                      load_similarity(stored_model(name)).model);
  };
  CHECK(score("embedding") == -3.25);
  CHECK(score("embedding_with_crowding") == 0.75 * 0.75);
  CHECK(score("embedding_with_cohort") == (1 - 0.5) / 0.5);
  // Both rows lie at sqrt(2). One person gives them the covariance {{2, 1}, {1, 2}}, and two give {{2, 0}, {0, 2}}.
  CHECK_THAT(score("embedding_with_plda"), WithinAbs(1.0 / 3 + std::log(4.0 / 3) / 2, 1e-12));
  CHECK(score("bilinear") == 2);
  CHECK(score("similarity_tree") == 2);
  CHECK(score("similarity_tree_2") == 2 + 0.25);
  CHECK(load_similarity_tree(stored_model("similarity_tree_2")).lengths().value().usual.high == 2);
  CHECK(score("similarity_forest") == 0.5);
  CHECK(score("similarity_forest_2") == 0.5 + 0.25);
  CHECK(load_similarity(stored_model("embedding")).calibration.value().threshold == -2.5);
  const CalibratedThreshold doubtful = load_similarity(stored_model("embedding_with_cohort")).calibration.value();
  CHECK(doubtful.fpr_interval.value().high == 0.04);
  CHECK((doubtful.identities == 20 && doubtful.holdout == Holdout::rows && !doubtful.supported));
}

TEST_CASE("stored models: PLDA with a cohort of nobody, lengths and a reference for drift, which is version 3") {
  const Scratch scratch;
  save_model(scratch.path("again.json"), load_similarity(stored_model("embedding_3")));
  const StoredSimilarity stored = load_similarity(scratch.path("again.json"));
  const auto& model = std::get<EmbeddingSimilarity<Network<double>>>(stored.model);
  // Each row lies where one of the cohort does, so its score with that one is a deviation above its mean.
  const RowMatrix<double> rows{{1, 0}, {2, 0}};
  CHECK_THAT(model(rows.row(0), rows.row(1)), WithinAbs(1, 1e-9));
  CHECK_THROWS_AS(model.embed(RowMatrix<double>(100 * rows)), std::invalid_argument);
  const DriftReference drift = stored.calibration.value().drift.value();
  CHECK(std::vector{drift.decile, drift.decile_error, drift.person_variance, drift.mate_score, drift.mate_share,
                    drift.genuine_spread, drift.impostor_spread,
                    drift.squared_length} == std::vector<double>{1, 0.02, 0.003, 4, 0.5, 6, 7, 8});
  CHECK(stored_embeddings(stored.model) == 0);
  CHECK(stored_embeddings(load_similarity(stored_model("embedding_with_cohort")).model) == 3);
}

TEST_CASE("stored models: each kind that takes one row") {
  const RowMatrix<float> row{{1, 2}};
  CHECK(load_network<float>(stored_model("network")).outputs(row) == RowMatrix<float>{{4, -2}});
  CHECK(load_standardiser(stored_model("standardiser")).transform(row) == RowMatrix<float>{{0.5, 0.25}});
  CHECK(load_pca(stored_model("pca")).transform(row)(0, 0) == 0.5);
  CHECK(item_scores(row, load_ranking_tree(stored_model("ranking_tree")))[0] == 3);
  CHECK(item_scores(row, load_ranking_forest(stored_model("ranking_forest")))[0] == 1);
  const TableScorer scorer = load_table_scorer(stored_model("table_scorer"));
  const Table table = read_table(stored_sample("tables/plain.csv"));
  const RowMatrix<float> features = scorer.encoder.transform(table).rows.cast<float>();
  CHECK(scorer.network.outputs(features) == RowMatrix<float>{{1.5}, {1.5}, {2}, {1}});
}

TEST_CASE("stored models: tables with ramps, which are version 2") {
  const Table table = read_table(stored_sample("tables/plain.csv"));
  const TableScorer scorer = load_table_scorer(stored_model("table_scorer_2"));
  const RowMatrix<float> features = scorer.encoder.transform(table).rows.cast<float>();
  CHECK(scorer.network.outputs(features) == RowMatrix<float>{{9}, {9}, {3}, {-2}});
  const TableClassifier model = load_table_classifier(stored_model("table_classifier_2"));
  CHECK(rank_table(table, model).ranked.rankings == std::vector<Ranking>{{0, 1}, {0, 1}, {1, 0}, {0, 1}});
}

TEST_CASE("stored models: a table with an order of dates, log odds and a rule of spelling, which is version 3") {
  const Scratch scratch;
  save_model(scratch.path("again.json"), load_table_classifier(stored_model("table_classifier_3")));
  const TableClassifier model = load_table_classifier(scratch.path("again.json"));
  CHECK(model.gives_odds);
  const Table table = read_table(scratch.write("t.csv", "day,p,town\n02/01/1970,0.5,LYON\n"));
  CHECK(model.encoder.transform(table).rows == RowMatrix<double>{{1, 0, 1}});
}

TEST_CASE("stored models: a forest with corrections") {
  const RowMatrix<float> row{{1, 2}};
  const RankingForest forest = load_ranking_forest(stored_model("ranking_forest_with_corrections"));
  CHECK(item_scores(row, forest)[0] == 1 + (0.5 + 0.25) / 2);
  const Scratch scratch;
  const auto path = scratch.write("again.json", "");
  save_model(path, forest);
  CHECK(load_ranking_forest(path).corrections() == forest.corrections());
  CHECK_THROWS_WITH(save_model(path, SimilarityForest(1, StockMap::max_min, forest)), says("corrections"));
}

TEST_CASE("stored models: each kind that ranks labels") {
  const auto duels = load_classifier<OvoRanker<int, LinearScore>>(stored_model("classifier"));
  CHECK(duels.classes() == std::vector{3, 5, 8});
  CHECK(rank_labels(RowMatrix<float>{{1, 2}}, duels).rankings.at(0) == Ranking{1, 0, 2});
  const TableClassifier model = load_table_classifier(stored_model("table_classifier"));
  const Table table = read_table(stored_sample("tables/plain.csv"));
  const RowMatrix<float> features = model.encoder.transform(table).rows.cast<float>();
  const auto ranked = rank_labels(features, model.ranker);
  CHECK(ranked.label(2) == "high");
  CHECK(ranked.label(3) == "low");
}

}  // namespace pairrank::testing
