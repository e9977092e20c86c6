#include <cmath>
#include <vector>

#include <pairrank/proc/fit_proc_score.hpp>

#include "../../examples/thesis/distributions.hpp"
#include "support/catch.hpp"
#include "support/own_models.hpp"
#include "support/random_data.hpp"

namespace pairrank::testing {

TEST_CASE("fit_proc_score nears the quarter-circle's optimum, in any units") {
  const auto disguised = [](synthetic::LabelledSample sample) {
    RowMatrix<double> rows(sample.rows.rows(), 3);
    rows << 1000 * sample.rows.col(0).array() + 5e4, sample.rows.col(1) / 100, Eigen::VectorXd::Ones(rows.rows());
    sample.rows = rows;
    return sample;
  };
  const auto data = disguised(synthetic::QuarterCircle::sample(60'000, 1));
  const auto fresh = disguised(synthetic::QuarterCircle::sample(200'000, 2));
  const auto fit = fit_proc_score(data.rows, data.labels, 1, {.fpr = 0.05, .steps = 300});
  const RocCurve curve = labelled_roc_curve(item_scores(fresh.rows, fit.model), fresh.labels, 1);
  CHECK(fit.status == FitStatus::step_limit);
  CHECK(fit.validation.fpr <= 0.05);
  CHECK(fit.start_validation.tpr < fit.validation.tpr - 0.03);
  CHECK_THAT(curve.at_fpr(0.05).tpr, WithinAbs(synthetic::QuarterCircle::optimal_tpr(0.05), 0.02));
  CHECK_THAT(curve.at_threshold(fit.validation.threshold.value_or(NAN)).fpr, WithinAbs(0.05, 0.01));
}

TEST_CASE("hidden layers let fit_proc_score find positives that no plane parts") {
  RowMatrix<double> rows = normal_rows<double>(4000, 2, 3);
  std::vector<int> labels(rows.rows());
  for (Index row = 0; row < rows.rows(); ++row) labels[row] = int(rows.row(row).norm() > 1.5);
  rows.array() += 10;
  const auto fit = fit_proc_score(rows, labels, 1, {.fpr = 0.05, .hidden = {16}, .steps = 200});
  CHECK(fit.start_validation.tpr < 0.4);
  CHECK(fit.validation.tpr > 0.95);
}

TEST_CASE("fit_proc_score warms up a model of one's own, and never harms one that comes trained") {
  // The best score is the distance from the origin in the first two features.
  const auto rings = [](unsigned seed) {
    synthetic::LabelledSample sample{normal_rows<double>(4000, 3, seed), std::vector<int>(4000)};
    for (Index row = 0; row < 4000; row += 4) {
      sample.labels[row] = 1;
      sample.rows.row(row).head(2) *= 3;
    }
    return sample;
  };
  const auto data = rings(5);
  const auto fresh = rings(6);
  const ScoreFitOptions options{.fpr = 0.05, .steps = 100};
  const auto fit = fit_proc_score(data.rows, data.labels, 1, SquaresScore{Eigen::Vector3d(0, -1, 1)}, options);
  const RocCurve curve = labelled_roc_curve(item_scores(fresh.rows, fit.model), fresh.labels, 1);
  CHECK_THAT(curve.at_fpr(0.05).tpr, WithinAbs(std::pow(0.05, 1.0 / 9), 0.04));
  CHECK_THAT(curve.at_threshold(fit.validation.threshold.value_or(NAN)).fpr, WithinAbs(0.05, 0.025));

  const auto again = fit_proc_score(data.rows, data.labels, 1, fit.model, options);
  CHECK(again.status == FitStatus::no_improvement);
  CHECK(again.validation.tpr >= fit.validation.tpr - 0.01);
  CHECK_THROWS_WITH(fit_proc_score(data.rows, data.labels, 1, fit.model, {.hidden = {4}}), says("drop `start`"));
  CHECK_THROWS_WITH(fit_proc_score(data.rows, data.labels, 1, Network<double>({.inputs = 3, .outputs = 2})),
                    says("has 2 outputs"));
}

TEST_CASE("fit_proc_score takes a model in float past its logistic start, to the quarter-circle's optimum") {
  const auto data = synthetic::QuarterCircle::sample(60'000, 1);
  const auto fresh = synthetic::QuarterCircle::sample(200'000, 2);
  const auto fit =
      fit_proc_score(data.rows, data.labels, 1, Network<float>({.inputs = 2}), {.fpr = 0.05, .steps = 300});
  const RocCurve curve = labelled_roc_curve(item_scores(fresh.rows, fit.model), fresh.labels, 1);
  CHECK(fit.status == FitStatus::step_limit);
  CHECK_THAT(curve.at_fpr(0.05).tpr, WithinAbs(synthetic::QuarterCircle::optimal_tpr(0.05), 0.02));
}

TEST_CASE("fit_proc_score reports divergence, too few negatives and a missing class") {
  const auto data = synthetic::QuarterCircle::sample(500, 4);
  const auto fit = fit_proc_score(data.rows, data.labels, 1, {.fpr = 0.2, .steps = 20, .learning_rate = 1e308});
  CHECK(fit.status == FitStatus::diverged);
  CHECK(fit.validation.tpr == fit.start_validation.tpr);
  CHECK_THROWS_WITH(fit_proc_score(data.rows, data.labels, 1, {.fpr = 1e-3}), says("negatives, so the smallest rate"));
  CHECK_THROWS_WITH(fit_proc_score(data.rows, data.labels, 2), says("the training rows hold no positive"));
}

}  // namespace pairrank::testing
