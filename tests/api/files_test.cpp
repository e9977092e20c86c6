#include <ostream>
#include <string>
#include <variant>
#include <vector>

#include "everything.hpp"
#include "support/scratch.hpp"
#include "support/stored_sample.hpp"

namespace user {
namespace {

using pairrank::testing::contents_of;
using pairrank::testing::Scratch;
using pairrank::testing::stored_sample;
using Words = std::vector<std::string>;

}  // namespace

TEST_CASE("files of vectors") {
  const Embeddings data = read_embeddings(stored_sample("tables/plain.csv"));
  CHECK((data.rows() == 4 && data.columns() == 2));
  const Rows rows = std::get<SharedRows<double>>(data.vectors);
  const Scratch scratch;
  write_npy(scratch.path("rows.npy"), rows);
  CHECK(read_npy<double>(scratch.path("rows.npy")) == rows);
  for (const StoredMatrix& stored : {read_npy(scratch.path("rows.npy")), map_npy(scratch.path("rows.npy"))})
    CHECK(std::get<SharedRows<double>>(stored) == SharedRows<double>(rows));
  CHECK(read_npy_labels(stored_sample("npy/identities.npy")) == data.identities);
  CHECK(read_fvecs(stored_sample("archives/vectors.fvecs")).rows() == 4);
  CHECK(read_kaldi_vectors(stored_sample("archives/text.ark")).keys.size() == 4);
}

TEST_CASE("files of scores") {
  const Trials trials = read_trials(stored_sample("scores/bob2.txt"), TrialFormat::bob2);
  CHECK((trials.genuine_scores() == Numbers{0.5} && trials.impostor_scores() == Numbers{-2, 3}));
  CHECK(read_score_list(stored_sample("scores/list.txt")).scores == trials.scores);
  CHECK(read_score_histogram(stored_sample("scores/histogram.txt")).back() == 5);
  CHECK(read_pair_list(stored_sample("scores/pairs.csv"), 4).genuine == trials.genuine);
}

TEST_CASE("tables") {
  const Scratch scratch;
  const std::string path = scratch.write("table.csv", "paid,town,age\nyes,a,20\nno,a,35\nyes,b,50\nno,b,\n");
  const Table table = read_table(path, {.header = TableHeader::present});
  CHECK((table.rows() == 4 && table.columns() == 3 && table.path() == path && table.has_header()));
  CHECK((table.names().at(1) == "town" && table.column("age") == 2 && !table.find_column("name")));
  CHECK((table.line(0) == 2 && table.cell(0, 0) == "yes" && table.is_missing(3, 2) && table.number(0, 2) == 20));
  CHECK((table.is_numeric(2) && !table.is_row_index(2) && table.labels(1) == Words{"a", "a", "b", "b"}));
  CHECK(table.numbers(2, MissingValues::as_nan)[1] == table.matrix(std::vector<Index>{2}, MissingValues::as_nan)(1, 0));
  CHECK_THROWS_WITH(table.reject_cell(0, 2, "too young"), pairrank::testing::says("too young"));
  CHECK(grouped_labels_in(table, {.label = "paid", .positive = "yes", .group = "town"}).labels.groups() == 2);

  const TableEncoder fitted = fit_table_encoder(table, {.ignore = {"paid"}}).model;
  const TableEncoder encoder(fitted.columns(), fitted.unnamed_columns());
  CHECK(encoder.transform(table).rows.cols() == std::ssize(encoder.feature_names()));
  CHECK(encoder.width() == encoder.columns().at(0).width() + encoder.columns().at(1).width());

  CHECK(shares_in(read_table(scratch.write("one.csv", "town,share\na,0.25\nb,0.75\n"))).at("b") == 0.75);
  const Table both = read_table(scratch.write("two.csv", "paid,town,share\nyes,a,0.25\nno,b,0.75\n"));
  CHECK(class_stratum_shares_in(both).at({"no", "b"}) == 0.75);
}

TEST_CASE("what is written") {
  const Scratch scratch;
  const std::string path = scratch.path("out");
  check_writable(path);
  write_atomically(path, [](std::ostream& out) { out << csv_cell("a,b") << ',' << csv_cell(0.5); });
  CHECK(contents_of(path) == "\"a,b\",0.5");

  const RocCurve curve = roc_curve(Numbers{2, 4}, Numbers{1, 3});
  write_curve_csv(path, curve, false);
  CHECK(read_table(path).rows() == std::ssize(curve.points()));
  const Plot plot{.series = {roc_series(curve, "ROC"), det_series(curve, "DET")}};
  write_svg(path, plot);
  CHECK(contents_of(path).find(to_svg(plot)) != std::string::npos);
  const Report report{
      .sections = {{.plots = {roc_plot(curve), det_plot(curve), threshold_plot(curve), distribution_plot(curve)}}}};
  write_report(path, report);
  CHECK(contents_of(path) == to_html(report));

  const PairRocCheckpoint checkpoint{.fingerprint = 7, .passes = {PairRocCheckpoint::Pass{.counts = {1, 2, 3}}}};
  save_checkpoint(path, checkpoint);
  CHECK(load_checkpoint(path) == checkpoint);
}

#ifdef PAIRRANK_WITH_JSON
TEST_CASE("model files") {
  const Scratch scratch;
  const auto saves_again = [&](const std::string& name, auto load) {
    const auto stored = stored_sample("models/" + name + ".json");
    save_model(scratch.path(name), load(stored));
    return model_kind(scratch.path(name)) == model_kind(stored);
  };
  CHECK(saves_again("network", load_network<float>));
  CHECK(saves_again("standardiser", load_standardiser));
  CHECK(saves_again("pca", load_pca));
  CHECK(saves_again("ranking_tree", load_ranking_tree));
  CHECK(saves_again("ranking_forest", load_ranking_forest));
  CHECK(saves_again("similarity_tree", load_similarity_tree));
  CHECK(saves_again("similarity_forest", load_similarity_forest));
  CHECK(saves_again("classifier", load_classifier<OvoRanker<int, LinearScore>>));
  CHECK(saves_again("table_scorer", load_table_scorer));
  CHECK(saves_again("table_classifier", load_table_classifier));

  const AnySimilarity similarity = load_similarity(stored_sample("models/bilinear.json")).model;
  save_model(scratch.path("calibrated"), similarity, CalibratedThreshold{.fpr = 1e-3, .threshold = 0.5});
  const StoredSimilarity stored = load_similarity(scratch.path("calibrated"));
  CHECK((stored.columns() == 2 && stored.calibration.value().threshold == 0.5));

  const TableClassifier classifier = load_table_classifier(stored_sample("models/table_classifier.json"));
  const TableRanker& ranker = classifier.ranker;
  const Rows features = classifier.encoder.transform(read_table(stored_sample("tables/plain.csv"))).rows;
  CHECK(rank_labels(features, ranker).label(2) == "high");

  static_assert(SavableClassifier<OvoRanker<int, LinearScore>>);
  static_assert(requires(const TableScorer& scorer) { scorer.encoder, scorer.network; });
}
#endif

}  // namespace user
