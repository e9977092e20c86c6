// Sessions, galleries and listed trials, each against the matrix of all scores with its other pairs struck out.

#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include <pairrank/roc/evaluate_trials.hpp>
#include <pairrank/roc/pair_roc.hpp>

#include "roc/crowd.hpp"

namespace pairrank::testing {
namespace {

OracleEvaluation oracle_where(const Crowd& crowd, const std::function<bool(Index, Index)>& counts) {
  RowMatrix<double> scores = crowd.oracle().scores;
  for (Index a = 0; a < scores.rows(); ++a)
    for (Index b = a + 1; b < scores.rows(); ++b)
      if (!counts(a, b)) scores(a, b) = NAN;
  return {scores, crowd.identities, crowd.groups};
}

/// Three names that every identity uses, and some rows with none.
std::vector<std::string> videos_of(const Crowd& crowd) {
  std::vector<std::string> videos;
  for (const int video : random_labels(crowd.rows.rows(), 4, 8)) videos.emplace_back(video, 'v');
  return videos;
}

bool share_a_session(const Crowd& crowd, const std::vector<std::string>& videos, Index a, Index b) {
  return crowd.identities[a] == crowd.identities[b] && videos[a] == videos[b] && !videos[a].empty();
}

template <class T>
std::vector<T> slice_of(const std::vector<T>& values, Index begin, Index end) {
  return {values.begin() + begin, values.begin() + end};
}

}  // namespace

TEST_CASE("sessions leave out the pairs that share both identity and session") {
  const Crowd crowd(0.9, 12, GENERATE(false, true));
  const std::vector<std::string> videos = videos_of(crowd);
  const OracleEvaluation oracle =
      oracle_where(crowd, [&](Index a, Index b) { return !share_a_session(crowd, videos, a, b); });
  const double max_fpr = GENERATE(1.0, 0.02);
  oracle.roc.check(pair_roc(crowd.rows, crowd.identities, Dot{}, {.max_fpr = max_fpr, .sessions = videos}));
  const Evaluation found = crowd.evaluated({.fprs = {0.02}, .max_fpr = max_fpr, .worst_pairs = 7, .sessions = videos});
  check_evaluation(found, oracle, 7);
  check_limits(found.points[0].tpr_interval, oracle.tpr_limits(0.02));
}

TEST_CASE("sessions that leave no genuine pair, or do not fit the rows, are refused") {
  const Crowd crowd(0.9);
  CHECK_THROWS_WITH(crowd.evaluated({.sessions = crowd.identities}), says("`sessions` leaves no genuine pair"));
  CHECK_THROWS_WITH(crowd.evaluated({.sessions = std::vector{1, 2}}), says("`sessions` has 2"));
  CHECK_THROWS_WITH(crowd.evaluated({.sessions = crowd.identities, .gallery_sessions = std::vector{1}}),
                    says("there is no gallery"));
}

TEST_CASE("probes against a gallery are evaluated with their groups and sessions") {
  constexpr Index kProbes = 120;
  const Crowd crowd(0.9, 12, GENERATE(false, true));
  const Index all = crowd.rows.rows();
  const std::vector<std::string> videos = videos_of(crowd);
  const OracleEvaluation oracle = oracle_where(
      crowd, [&](Index a, Index b) { return a < kProbes && b >= kProbes && !share_a_session(crowd, videos, a, b); });
  const RowMatrix<float> probes = crowd.rows.topRows(kProbes);
  const RowMatrix<float> gallery = crowd.rows.bottomRows(all - kProbes);
  Evaluation found =
      evaluate(probes, slice_of(crowd.identities, 0, kProbes), slice_of(crowd.groups, 0, kProbes), gallery,
               slice_of(crowd.identities, kProbes, all), slice_of(crowd.groups, kProbes, all), Dot{},
               {.fprs = {0.02},
                .max_fpr = GENERATE(1.0, 0.02),
                .worst_pairs = 7,
                .sessions = slice_of(videos, 0, kProbes),
                .gallery_sessions = slice_of(videos, kProbes, all)});
  for (auto* worst : {&found.highest_impostors, &found.lowest_genuine})
    for (ScoredPair& pair : *worst) pair.second += kProbes;
  check_evaluation(found, oracle, 7);
  CHECK(!found.points[0].identity_weighted_fpr.value);
  // The noise of each pair of identities is taken at its least, so the limits are no narrower than by definition.
  const Interval by_definition = oracle.tpr_limits(0.02);
  CHECK(found.points[0].tpr_interval.value().low <= by_definition.low + 1e-9);
  CHECK(found.points[0].tpr_interval.value().high >= by_definition.high - 1e-9);
}

TEST_CASE("listed trials are evaluated as those pairs of the rows would be") {
  const Crowd crowd(0.9, 12, GENERATE(false, true));
  const auto is_listed = [&](Index a, Index b) {
    return a != 3 && b != 3 && RandomStream(a, b).below(crowd.identities[a] == crowd.identities[b] ? 2 : 5) == 0;
  };
  const OracleEvaluation oracle = oracle_where(crowd, is_listed);
  std::vector<RowPair> pairs;
  for (Index a = 0; a < crowd.rows.rows(); ++a)
    for (Index b = a + 1; b < crowd.rows.rows(); ++b)
      if (is_listed(a, b)) pairs.push_back((a + b) % 2 == 0 ? RowPair{a, b} : RowPair{b, a});
  RandomStream(1).shuffle(pairs);
  Eigen::VectorXd scores = pair_scores(crowd.rows, pairs, Dot{});
  const EvaluateOptions options{.fprs = {0.02}, .max_fpr = GENERATE(1.0, 0.02), .worst_pairs = 7};
  const Evaluation found = evaluate_trials(scores, pairs, crowd.identities, crowd.groups, options);
  check_evaluation(found, oracle, 7);
  CHECK(found.rows == crowd.rows.rows() - 1);

  CHECK_THROWS_WITH(evaluate_trials(scores, pairs, std::vector{1, 2}), says("`identities` has 2 entries"));
  CHECK_THROWS_WITH(evaluate_trials(scores, pairs, crowd.identities, {.false_accepts = 9}),
                    says("leave those options"));
  CHECK_THROWS_WITH(evaluate_trials(scores, pairs, detail::all_rows(crowd.rows.rows())), says("no genuine trial"));
  scores[5] = NAN;
  CHECK_THROWS_WITH(evaluate_trials(scores, pairs, crowd.identities), says("NaN at row 5"));
}

}  // namespace pairrank::testing
