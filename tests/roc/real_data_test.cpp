#include <string>
#include <variant>
#include <vector>

#include <pairrank/io/embeddings.hpp>
#include <pairrank/io/pair_list.hpp>
#include <pairrank/io/trials.hpp>
#include <pairrank/pairs/scores.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/costs.hpp>
#include <pairrank/roc/evaluate.hpp>
#include <pairrank/roc/identify.hpp>
#include <pairrank/roc/trials.hpp>

#include "roc/sampling_coverage.hpp"
#include "support/catch.hpp"
#include "support/real_data.hpp"

namespace pairrank::testing {
namespace {

Identification searches_in(const std::string& name) {
  const Trials trials = read_trials(data_file("scores-bob/four-column/" + name), TrialFormat::bob4);
  return identify(trials.scores, trials.genuine, trials.probes);
}

}  // namespace

TEST_CASE("LFW: each group's curve, the dominant identity, and the 6,000 pairs") {
  if (skipped_without(data_file("lfw"))) return;
  const Embeddings lfw =
      read_embeddings(data_file("lfw/embeddings.npy"), {.labels = data_file("lfw/labels.csv"), .group = "group"});
  const RowMatrix<float> rows = std::get<SharedRows<float>>(lfw.vectors);
  const Evaluation found = evaluate(rows, encode_labels(lfw.identities).codes, lfw.groups, Cosine{});
  CHECK_THAT(found.points[0].tpr, WithinAbs(0.9487, 5e-5));
  const RocCurve& women = *found.groups[0].curve;
  const RocCurve& men = *found.groups[1].curve;
  CHECK((women.genuine_pairs() == 9'803 && women.impostor_pairs() == 4'387'292));
  CHECK((men.genuine_pairs() == 232'454 && men.impostor_pairs() == 52'468'057));
  CHECK_THAT(women.auc(), WithinAbs(0.997126, 5e-7));
  CHECK_THAT(men.auc(), WithinAbs(0.999390, 5e-7));
  CHECK_THAT(women.at_fpr(1e-4).tpr, WithinAbs(0.6488, 5e-5));
  CHECK_THAT(men.at_fpr(1e-4).tpr, WithinAbs(0.7603, 5e-5));
  CHECK_THAT(found.warnings.at(0).message, says("one gives 58% of them"));

  const PairList list = read_pair_list(data_file("lfw/pairs.csv"), lfw.rows());
  const Eigen::VectorXd scores = pair_scores(rows, list.pairs, Euclidean{});
  const TrialGroup all = errors_by_group(scores, list.genuine, list.folds, -0.36).pooled;
  CHECK_THAT(1 - double(all.fpr.errors + all.fnr.errors) / 6000, WithinAbs(0.9878, 5e-5));
  CHECK_THAT(fold_accuracy(scores, list.genuine, list.folds).mean,
             WithinAbs(0.989667, 1e-6));  // by brute force in numpy
}

TEST_CASE("VoxCeleb: the curve and the retrieval figures, with and without the video as the session") {
  if (skipped_without(data_file("voxceleb1-ecapa"))) return;
  const Embeddings read = read_embeddings(data_file("voxceleb1-ecapa/embeddings.npy"),
                                          {.labels = data_file("voxceleb1-ecapa/labels.csv"), .group = "video"});
  const RowMatrix<float> rows = std::get<SharedRows<float>>(read.vectors);
  const std::vector<int> identities = encode_labels(read.identities).codes;
  const RocCurve curve = pair_roc(rows, identities, Cosine{}, {.sessions = read.groups});
  CHECK((curve.genuine_pairs() == 342'745 && curve.impostor_pairs() == 11'497'221));
  CHECK_THAT(curve.auc(), WithinAbs(0.998936, 5e-7));
  CHECK_THAT(curve.at_fpr(1e-4).tpr, WithinAbs(0.8457, 5e-5));

  const auto check = [&](const Sessions& sessions, double rank_1, const Retrieval& expected) {
    const Identification found = identify(rows, identities, Cosine{}, {.retrieval = true, .sessions = sessions});
    CHECK_THAT(found.cmc(1)[0], WithinAbs(rank_1, 1e-6));
    CHECK_THAT(found.retrieval().map, WithinAbs(expected.map, 1e-6));
    CHECK_THAT(found.retrieval().minp, WithinAbs(expected.minp, 1e-6));
    CHECK_THAT(found.retrieval().map_at_r, WithinAbs(expected.map_at_r, 1e-6));
    CHECK_THAT(found.retrieval().r_precision, WithinAbs(expected.r_precision, 1e-6));
  };
  check({}, 0.999795, {0.990473, 0.818969, 0.972165, 0.973825});
  check(read.groups, 0.999590, {0.987665, 0.808842, 0.967478, 0.969757});
}

TEST_CASE("LFW: the sampling interval holds the exact TPR for 93 to 99% of seeds") {
  if (skipped_without(data_file("lfw"))) return;
  const Embeddings lfw = read_embeddings(data_file("lfw/embeddings.npy"), {.labels = data_file("lfw/labels.csv")});
  const RowMatrix<float> rows = std::get<SharedRows<float>>(lfw.vectors);
  const double covered =
      sampling_coverage(rows, encode_labels(lfw.identities).codes, {.max_fpr = 1e-4, .false_accepts = 200}, 400);
  CHECK((covered >= 0.93 && covered <= 0.99));
}

TEST_CASE("bob's files: Cllr, CMC and open-set rates") {
  if (skipped_without(data_file("scores-bob"))) return;
  const Trials iris = read_trials(data_file("scores-bob/two-column/nonsep.txt"), TrialFormat::bob2);
  const RocCurve curve = roc_curve(iris.genuine_scores(), iris.impostor_scores());
  CHECK_THAT(cllr(curve), WithinAbs(3.61833, 1e-5));
  CHECK_THAT(min_cllr(curve), WithinAbs(0.403062, 1e-6));  // by scikit-learn's isotonic regression
  std::vector<double> winning_ties = iris.genuine_scores();
  for (double& score : winning_ties) score += 1e-6;
  CHECK_THAT(min_cllr(roc_curve(winning_ties, iris.impostor_scores())), WithinAbs(0.33736, 1e-5));  // bob's figure
  CHECK(searches_in("scores-cmc-4col.txt").cmc(5) == std::vector{0.76, 0.89, 0.96, 0.98, 1.0});
  const auto rates = [](const std::string& ending) {
    const OpenSetPoint point = searches_in("scores-cmc-4col-open-set" + ending).at_threshold(0.5);
    return std::pair(*point.fnir, *point.fpir);
  };
  CHECK(rates(".txt") == std::pair(0.0, 0.0));
  CHECK(rates("-one-error.txt") == std::pair(1.0 / 7, 0.0));
  CHECK(rates("-two-errors.txt") == std::pair(1.0 / 7, 0.5));
}

TEST_CASE("PyEER's files: rank 1") {
  if (skipped_without(data_file("scores-pyeer"))) return;
  const Trials trials = read_trials(data_file("scores-pyeer/cmc/exp1_scores.txt"), TrialFormat::pyeer_cmc,
                                    {.trials = data_file("scores-pyeer/cmc/exp1_tp.txt")});
  CHECK(identify(trials.scores, trials.genuine, trials.probes).cmc(1)[0] == 21.0 / 85);
}

}  // namespace pairrank::testing
