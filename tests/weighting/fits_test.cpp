#include <cmath>
#include <numeric>
#include <span>
#include <vector>

#include <pairrank/learn/least_squares.hpp>
#include <pairrank/learn/logistic.hpp>
#include <pairrank/learn/network.hpp>
#include <pairrank/roc/roc_curve.hpp>
#include <pairrank/weighting/estimate.hpp>
#include <pairrank/weighting/fit_pu_ranking.hpp>

#include "support/blobs.hpp"
#include "support/catch.hpp"

namespace pairrank::testing {
namespace {

constexpr double kPositiveShare = 0.3;

/// Unit normal noise in three columns; the first of a positive is shifted by 2.
synthetic::LabelledSample two_normals(Index count, double positive_share, std::uint64_t seed) {
  auto drawn = blobs(count, 3, 1, 0, seed);
  RandomStream random(seed, 9);
  for (Index row = 0; row < count; ++row) {
    drawn.labels[row] = int(random.uniform() < positive_share);
    drawn.rows(row, 0) += 2 * drawn.labels[row];
  }
  return drawn;
}

/// 1,000 known positives, then 4,000 rows of the population without their labels.
synthetic::LabelledSample positives_and_unlabelled() {
  auto drawn = two_normals(5000, kPositiveShare, 1);
  drawn.rows.topRows(1000) = two_normals(1000, 1, 2).rows;
  for (Index row = 0; row < 5000; ++row) drawn.labels[row] = int(row < 1000);
  return drawn;
}

double posterior_at(double first_column, double share) {
  return 1 / (1 + (1 - share) / share * std::exp(2 - 2 * first_column));
}

const TrainOptions to_the_optimum{.optimiser = Optimiser::lbfgs, .tolerance = 1e-9};

TEST_CASE("a weighted fit of the squared loss is weighted least squares") {
  const auto data = blobs(80, 3, 1, 0, 3);
  const RowMatrix<double> targets = blobs(80, 2, 1, 4, 4).rows;
  const std::vector<double> weights = RepeatedRows(80, 5).weights;
  const auto squared = [&](Index row, std::span<const double> outputs, std::span<double> slopes) {
    if (weights[row] == 0) return std::nan("");
    for (const int k : {0, 1}) slopes[k] = outputs[k] - targets(row, k);
    return (slopes[0] * slopes[0] + slopes[1] * slopes[1]) / 2;
  };
  const auto fit =
      fit_weighted(data.rows, weights, Network<double>({.inputs = 3, .outputs = 2}), squared, to_the_optimum);
  const LinearScore second = fit_least_squares(data.rows, Eigen::VectorXd(targets.col(1)), weights).model;
  CHECK((model_outputs(data.rows, fit.model).col(1) - classifier_margins(data.rows, second)).norm() < 1e-6);
}

TEST_CASE("a pair weighs the product of its rows' weights, which repeating the rows equals") {
  const auto data = blobs(45, 3, 3, 0.5, 6);
  const RepeatedRows repeated(45, 7);
  const Network<double> zero({.inputs = 3});
  const auto fit = fit_weighted_pairs(data.rows, data.labels, repeated.weights, zero, LogisticLoss{}, to_the_optimum);
  const auto copied = fit_weighted_pairs(take_rows(data.rows, repeated.rows), take_entries(data.labels, repeated.rows),
                                         std::vector(repeated.rows.size(), 1.0), zero, LogisticLoss{}, to_the_optimum);
  CHECK((fit.model.parameters() - copied.model.parameters()).norm() < 1e-6);

  const Eigen::VectorXd scores = item_scores(data.rows, fit.model);
  double sum = 0;
  double total = 0;
  for (Index i = 0; i < 45; ++i)
    for (Index j = 0; j < 45; ++j) {
      const double weight = data.labels[i] > data.labels[j] ? repeated.weights[i] * repeated.weights[j] : 0;
      sum += weight * std::log1p(std::exp(scores[j] - scores[i]));
      total += weight;
    }
  CHECK_THAT(fit.history.back().loss, WithinRel(sum / total, 1e-9));
  CHECK(sum / total < std::log(2) - 0.02);

  // Tiny batches at a standstill: their mean loss is that of all pairs.
  const auto drawn =
      fit_weighted_pairs(data.rows, data.labels, repeated.weights, fit.model, LogisticLoss{},
                         {.steps = 20000, .batch_size = 4, .learning_rate = 1e-12, .check_every = 20000});
  CHECK_THAT(drawn.history.back().loss, WithinRel(sum / total, 0.04));
  CHECK_THROWS_WITH(fit_weighted_pairs(data.rows, std::vector(45, 1), repeated.weights, zero, LogisticLoss{}),
                    says("have one grade"));
}

TEST_CASE("learning from positive and unlabelled rows comes within 0.02 of the supervised error") {
  const auto test = two_normals(20000, kPositiveShare, 8);
  const auto error = [&](const synthetic::LabelledSample& data, const std::vector<double>& weights) {
    const Eigen::VectorXd margins =
        classifier_margins(test.rows, fit_binary(data.rows, data.labels, weights, LogisticLearner{}).model);
    double missed = 0;
    for (Index row = 0; row < margins.size(); ++row) missed += double(int(margins[row] > 0) != test.labels[row]);
    return missed / double(margins.size());
  };
  const std::vector<double> ones(5000, 1);
  const double supervised = error(two_normals(5000, kPositiveShare, 1), ones);
  const auto data = positives_and_unlabelled();
  CHECK(error(data, ones) > supervised + 0.05);
  CHECK(error(data, pu_weights(data.labels, kPositiveShare)) < supervised + 0.02);

  const auto ranking = fit_pu_ranking(data.rows, data.labels, kPositiveShare, 3, Network<double>({.inputs = 3}),
                                      LogisticLoss{}, {.steps = 100, .batch_size = 128, .learning_rate = 0.03});
  CHECK(ranking.step == 400);
  CHECK(ranking.history.back().step == 400);
  CHECK(error(data, pu_weights(data.labels, kPositiveShare, ranking.posteriors)) < supervised + 0.02);
  double gap = 0;
  for (Index row = 0; row < 5000; ++row)
    gap += std::abs(ranking.posteriors[row] - posterior_at(data.rows(row, 0), kPositiveShare));
  CHECK(gap / 5000 < 0.05);
  const double best_auc = labelled_roc_curve(test.rows.col(0), test.labels, 1).auc();
  CHECK(labelled_roc_curve(item_scores(test.rows, ranking.model), test.labels, 1).auc() > best_auc - 0.005);
  // The true log-odds have slope 2. Taking unlabelled rows for negatives gives about half of that.
  CHECK_THAT(ranking.model.weights(0)(0, 0), WithinAbs(2, 0.4));
}

TEST_CASE("weights estimated from an unlabelled target are near the true density ratio") {
  const RowMatrix<double> rows = blobs(4000, 3, 1, 0, 10).rows;
  RowMatrix<double> target = blobs(3001, 3, 1, 0, 11).rows;
  target.col(1).array() += 0.7;
  const std::vector<double> weights = estimate_weights(rows, target, LogisticLearner{}, {.threads = 1});
  double gap = 0;
  for (Index row = 0; row < 4000; ++row) gap += std::abs(weights[row] - std::exp(0.7 * rows(row, 1) - 0.245));
  CHECK(gap / 4000 < 0.08);
  CHECK(weights == estimate_weights(rows, target, LogisticLearner{}, {.threads = 3}));
  CHECK_THROWS_WITH(estimate_weights(rows, RowMatrix<double>(target.leftCols(2)), LogisticLearner{}),
                    says("`target_rows` has 2"));
  CHECK_THROWS_WITH(estimate_weights(rows, RowMatrix<double>(target.topRows(2)), LogisticLearner{}),
                    says("`target_rows` has 2 rows"));
}

TEST_CASE("the target's class shares are found from a classifier's probabilities") {
  const auto target = two_normals(10000, 0.85, 12);
  RowMatrix<double> chances(10000, 2);
  for (Index row = 0; row < 10000; ++row) {
    chances(row, 1) = posterior_at(target.rows(row, 0), 0.25);
    chances(row, 0) = 1 - chances(row, 1);
  }
  const Shares<int> training{{0, 0.75}, {1, 0.25}};
  const auto fit = estimate_shares(chances, training);
  CHECK(fit.status == FitStatus::converged);
  CHECK_THAT(fit.model.at(1), WithinAbs(0.85, 0.02));
  chances(4, 0) += 1;
  CHECK_THROWS_WITH(estimate_shares(chances, training), says("no distribution at row 4"));
}

}  // namespace
}  // namespace pairrank::testing
