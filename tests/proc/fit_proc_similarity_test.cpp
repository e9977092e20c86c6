#include <cmath>
#include <vector>

#include <pairrank/learn/check_gradient.hpp>
#include <pairrank/proc/fit_proc_similarity.hpp>
#include <pairrank/roc/pair_roc.hpp>

#include "support/catch.hpp"
#include "support/own_models.hpp"
#include "support/random_data.hpp"

namespace pairrank::testing {
namespace {

/// Three rows of each person. The first two features tell who it is, and the last is loud noise.
struct NoisyThirdFeature {
  RowMatrix<double> rows;
  std::vector<int> identities;

  NoisyThirdFeature(Index people, unsigned seed) : rows(normal_rows<double>(3 * people, 3, seed)) {
    const RowMatrix<double> centres = normal_rows<double>(people, 2, seed + 100);
    rows.col(2) *= 3;
    for (Index row = 0; row < rows.rows(); ++row) {
      identities.push_back(int(row / 3));
      rows.row(row).head(2) = centres.row(row / 3) + rows.row(row).head(2) / 10;
    }
  }
};

const EmbeddingFitOptions kShortPairRun{.fpr = 0.02, .steps = 60, .batch_size = 96, .threads = 1};

}  // namespace

TEST_CASE("fit_proc_similarity nears the similarity that ignores the noise, on new people") {
  const NoisyThirdFeature data(200, 1);
  const NoisyThirdFeature fresh(300, 2);
  const WeightedGaps start{Eigen::Vector3d(1, 1, 1)};
  const auto fit = fit_proc_similarity(data.rows, data.identities, start, kShortPairRun);
  const auto curve_of = [&](const WeightedGaps& similarity) {
    return pair_roc(fresh.rows, fresh.identities, similarity,
                    {.thresholds = {fit.validation.threshold.value_or(NAN)}, .threads = 1});
  };
  const RocCurve curve = curve_of(fit.model);
  CHECK(fit.status == FitStatus::step_limit);
  CHECK(fit.start_validation.tpr < 0.4);
  CHECK_THAT(curve.at_fpr(0.02).tpr, WithinAbs(curve_of({Eigen::Vector3d(1, 1, 0)}).at_fpr(0.02).tpr, 0.03));
  CHECK_THAT(curve.at_threshold(fit.validation.threshold.value_or(NAN)).fpr, WithinAbs(0.02, 0.01));

  EmbeddingFitOptions options = kShortPairRun;
  options.learning_rate = fit.learning_rate;
  options.threads = 3;
  CHECK(fit_proc_similarity(data.rows, data.identities, start, options).model.weights == fit.model.weights);
}

TEST_CASE("a step of fit_proc_similarity follows the gradient of its loss") {
  const NoisyThirdFeature data(60, 3);
  EmbeddingFitOptions options = kShortPairRun;
  for (Index row = 0; row < data.rows.rows(); ++row) options.weights.push_back(double(1 + row % 4));
  const RowsRef<double> rows(data.rows);
  const detail::HeldOutSplit task("test", rows, data.identities, options);
  const detail::EmbeddingSchedule schedule("test", task.training, options);
  detail::SimilarityObjective<WeightedGaps> objective(task, schedule, rows);
  WeightedGaps similarity{Eigen::Vector3d(1, 0.7, 0.2)};
  Eigen::VectorXd gradient = Eigen::VectorXd::Zero(3);
  const auto loss = [&] { return objective(similarity, 5, gradient); };
  loss();
  CHECK(check_gradient(similarity.weights, gradient, loss, {.step = 1e-7}).passed);
}

TEST_CASE("fit_proc_similarity keeps a start that it cannot beat, and refuses one that is not symmetric") {
  const NoisyThirdFeature data(100, 4);
  const WeightedGaps best{Eigen::Vector3d(1, 1, 0)};
  EmbeddingFitOptions options = kShortPairRun;
  options.learning_rate = GENERATE(0.01, 1e308);
  const auto fit = fit_proc_similarity(data.rows, data.identities, best, options);
  CHECK(fit.status == (options.learning_rate < 1 ? FitStatus::no_improvement : FitStatus::diverged));
  CHECK(fit.model.weights == best.weights);

  struct Lopsided : WeightedGaps {
    double operator()(const Row<double>& a, const Row<double>& b) const { return weights.dot(a - b); }
  };
  CHECK_THROWS_WITH(detail::check_symmetric(data.rows, Lopsided{best}), says("when they are swapped"));
  CHECK_THROWS_WITH(fit_proc_similarity(data.rows, data.identities, best, {.hidden = {4}}), says("drop them"));
}

}  // namespace pairrank::testing
