#include <cmath>
#include <vector>

#include <pairrank/backends/fit_llr.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/io/npy.hpp>
#include <pairrank/io/pair_list.hpp>
#include <pairrank/io/score_list.hpp>
#include <pairrank/pairs/scores.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/costs.hpp>
#include <pairrank/roc/roc_curve.hpp>

#include "support/catch.hpp"
#include "support/real_data.hpp"

namespace pairrank::testing {
namespace {

/// Two independent systems of unit variance, whose genuine scores lie 2 and 1 above the impostors' 0. The true LLR is
/// 2 x + y - 2.5. One trial in five is genuine.
struct GaussianTrials {
  RowMatrix<double> scores;
  std::vector<int> genuine;

  explicit GaussianTrials(Index trials) : scores(trials, 2) {
    RandomStream random(1);
    for (Index row = 0; row < trials; ++row) {
      genuine.push_back(int(row % 5 == 0));
      scores(row, 0) = random.normal() + 2 * genuine.back();
      scores(row, 1) = random.normal() + genuine.back();
    }
  }
};

}  // namespace

TEST_CASE("fit_llr: the loss has no slope at the fit, which nears the true ratio under any prior") {
  const GaussianTrials trials(50'000);
  const double prior = GENERATE(0.5, 0.05);
  const LlrFit fit = fit_llr(trials.scores, trials.genuine, {.fit_prior = prior});
  CHECK(fit.status == FitStatus::converged);
  CHECK(!fit.separable);
  CHECK_THAT(fit.model.systems[0].weight, WithinAbs(2, 0.08));  // about four standard errors
  CHECK_THAT(fit.model.systems[1].weight, WithinAbs(1, 0.08));
  CHECK_THAT(fit.model.offset, WithinAbs(-2.5, 0.12));

  const Eigen::VectorXd llrs = fit.model.llrs(trials.scores);
  Eigen::Vector3d slope = Eigen::Vector3d::Zero();
  for (Index row = 0; row < llrs.size(); ++row) {
    const double weight = trials.genuine[row] == 1 ? prior / 10'000 : (1 - prior) / 40'000;
    const double error = match_probability(llrs[row], prior) - trials.genuine[row];
    slope += weight * error * Eigen::Vector3d(trials.scores(row, 0), trials.scores(row, 1), 1);
  }
  CHECK(slope.norm() < 1e-7);
}

TEST_CASE("fit_llr: units, direction, copies, constants and a huge mark of failure change no ratio") {
  const GaussianTrials trials(2'000);
  const Eigen::VectorXd plain = trials.scores.col(0);
  const auto llrs_of = [&](const Eigen::MatrixXd& scores) {
    return fit_llr(scores, trials.genuine).model.llrs(scores);
  };
  const Eigen::VectorXd expected = llrs_of(plain);
  const auto differs_by = [&](const Eigen::MatrixXd& scores) {
    return (llrs_of(scores) - expected).cwiseAbs().maxCoeff();
  };
  CHECK(differs_by(1e-12 * plain) < 1e-5);
  CHECK(differs_by((1e9 - 1e4 * plain.array()).matrix()) < 1e-5);
  CHECK(differs_by(plain.replicate(1, 2)) < 1e-5);
  Eigen::MatrixXd beside_constant = Eigen::MatrixXd::Constant(plain.size(), 2, 7);
  beside_constant.col(1) = plain;
  CHECK(differs_by(beside_constant) < 1e-5);

  const auto weight_with_mark = [&](double mark) {
    std::vector<double> marked(plain.begin(), plain.end());
    marked[1] = mark;
    return fit_llr(marked, trials.genuine).model.systems[0].weight;
  };
  CHECK_THAT(weight_with_mark(-1e9), WithinRel(weight_with_mark(-100), 1e-5));
  CHECK_THROWS_WITH(weight_with_mark(-3.4e38), says("drop it if it marks a failure"));
}

TEST_CASE("fit_llr: marks of failure on genuine trials are refused, or left out if named") {
  const GaussianTrials trials(4'000);
  const int every = GENERATE(1500, 15);  // 3 of the 800 genuine trials, or a third of them
  const double direction = GENERATE(1.0, -1.0);
  std::vector<double> marked, sound;
  std::vector<int> sound_labels;
  for (int row = 0; row < 4'000; ++row) {
    marked.push_back(direction * (row % every == 0 ? -9999 : trials.scores(row, 0)));
    if (row % every == 0) continue;
    sound.push_back(marked.back());
    sound_labels.push_back(trials.genuine[row]);
  }
  CHECK_THROWS_WITH(fit_llr(marked, trials.genuine), says("genuine scores, such as") && says("`failed_score`"));
  const LlrModel model = fit_llr(marked, trials.genuine, {.failed_score = direction * -9999}).model;
  CHECK(model.systems[0].weight == fit_llr(sound, sound_labels).model.systems[0].weight);
  CHECK_THAT(direction * model.systems[0].weight, WithinAbs(2, 0.2));
}

TEST_CASE("fit_llr: separable scores get a finite, cautious model") {
  // With two values the model is saturated: the high one has the ratio (1 - 1/5) / (1/10), the low (1/5) / (1 - 1/10).
  std::vector<double> scores(11, 0);
  std::vector<bool> genuine(11, false);
  for (const int row : {0, 1, 2}) {
    scores[row] = 1;
    genuine[row] = true;
  }
  const LlrFit fit = fit_llr(scores, genuine);
  CHECK(fit.separable);
  CHECK_THAT(fit.model.offset, WithinAbs(std::log(2.0 / 9), 1e-6));
  CHECK_THAT(fit.model.offset + fit.model.systems[0].weight, WithinAbs(std::log(8.0), 1e-6));

  const std::vector<int> halves{1, 1, 0, 0};
  CHECK(fit_llr(std::vector{3, 2, 2, 1}, halves).separable);
  CHECK(!fit_llr(std::vector{2, 2, 2, 2}, halves).separable);
  const RowMatrix<double> only_together{{3, 0}, {0, 3}, {2, 0}, {0, 2}};
  const LlrFit fused = fit_llr(only_together, halves);
  CHECK(fused.separable);
  CHECK(fused.model.llrs(only_together).cwiseAbs().maxCoeff() < 3);
}

TEST_CASE("fit_llr: one error that a sample of the trials would miss still sets the ratios") {
  // Two values saturate the model, so each has the ratio of its shares in the two classes.
  constexpr Index kEach = 100'000;
  std::vector<int> genuine(kEach, 0);
  genuine.resize(2 * kEach, 1);
  std::vector<int> scores = genuine;
  std::swap(scores.front(), scores.back());
  const LlrFit fit = fit_llr(scores, genuine);
  CHECK(!fit.separable);
  CHECK_THAT(fit.model.offset, WithinAbs(-std::log(kEach - 1), 1e-5));
  CHECK_THAT(fit.model.offset + fit.model.systems[0].weight, WithinAbs(std::log(kEach - 1), 1e-5));
}

TEST_CASE("fit_llr: what cannot be fitted or applied is refused") {
  const std::vector<int> both{1, 0};
  CHECK_THROWS_WITH(fit_llr(std::vector{1.0, -HUGE_VAL}, both), says("`scores` is infinite at row 1"));
  CHECK_THROWS_WITH(fit_llr(std::vector{1.0, 2.0}, std::vector{1, 1}), says("no impostor trial"));
  CHECK_THROWS_WITH(fit_llr(std::vector{1.0}, both), says("has 2 entries"));
  CHECK_THROWS_WITH(fit_llr(std::vector{1.0, 0.0}, both, {.fit_prior = 1}), says("`fit_prior` is 1"));
  const LlrModel fusion{.systems = {{1}, {2}}};
  CHECK_THROWS_WITH(fusion.llrs(Eigen::VectorXd::Zero(3)), says("takes 2 scores for each trial but was given 1"));
  CHECK_THROWS_WITH(fusion.threshold_for(0), says("one system"));
  CHECK(LlrModel{.systems = {{4}}, .offset = -1}.threshold_for(3) == 1);
}

TEST_CASE("fit_llr: two systems on the VoxCeleb1 trials, alone and fused, give numpy's figures") {
  if (skipped_without(data_file("voxceleb1-ecapa"))) return;
  const RowMatrix<float> rows = read_npy<float>(data_file("voxceleb1-ecapa/embeddings.npy"));
  const PairList list = read_pair_list(data_file("voxceleb1-ecapa/pairs.csv"), rows.rows());
  const std::vector<double> other = read_score_list(data_file("voxceleb1-ecapa/other_system.txt")).scores;
  Eigen::MatrixXd scores(other.size(), 2);
  scores << pair_scores(rows, list.pairs, Cosine{}), Row<double>(other.data(), scores.rows());
  const std::vector<int> genuine(list.genuine.begin(), list.genuine.end());
  const auto check = [&](const Eigen::MatrixXd& systems, const std::vector<double>& weights, double offset,
                         const std::vector<double>& costs) {
    const LlrModel model = fit_llr(systems, genuine).model;
    for (Index k = 0; k < systems.cols(); ++k) CHECK_THAT(model.systems[k].weight, WithinAbs(weights[k], 1e-4));
    CHECK_THAT(model.offset, WithinAbs(offset, 1e-4));
    const RocCurve curve = labelled_roc_curve(model.llrs(systems), genuine, 1);
    CHECK_THAT(cllr(curve), WithinAbs(costs[0], 5e-6));
    CHECK_THAT(actual_dcf(curve).value, WithinAbs(costs[1], 5e-5));
    CHECK_THAT(min_dcf(curve).value, WithinAbs(costs[2], 5e-5));
    CHECK_THAT(curve.eer().value(), WithinAbs(costs[3], 5e-5));
  };
  check(scores.col(0), {36.1633}, -10.0536, {0.03646, 0.1139, 0.1104, 0.0090});
  check(scores.col(1), {33.0578}, -9.5777, {0.05309, 0.1716, 0.1634, 0.0145});
  check(scores, {25.7593, 12.5771}, -10.8749, {0.03229, 0.1091, 0.1050, 0.0083});
}

}  // namespace pairrank::testing
