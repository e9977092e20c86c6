#include <cmath>
#include <vector>

#include <pairrank/learn/fit_model.hpp>
#include <pairrank/learn/minimise.hpp>
#include <pairrank/learn/network.hpp>
#include <pairrank/learn/softmax.hpp>

#include "support/catch.hpp"
#include "support/random_data.hpp"

namespace pairrank::testing {
namespace {

struct SquaredError {
  Eigen::VectorXd targets;

  double operator()(const Batch<double>& batch, BatchGradient<double>& gradient) const {
    const auto count = double(batch.rows.size());
    double loss = 0;
    for (Index i = 0; i < batch.scores.rows(); ++i) {
      const double error = batch.scores(i, 0) - targets[batch.rows[i]];
      loss += batch.weights[i] * error * error / count;
      gradient.scores(i, 0) += 2 * batch.weights[i] * error / count;
    }
    return loss;
  }
};

struct Regression {
  RowMatrix<double> rows = normal_rows<double>(60, 2, 1);
  SquaredError loss{(2 * rows.col(0) - rows.col(1)).array() + 0.5};
  Network<double> start{NetworkShape{.inputs = 2}};
};

/// Pulls the mean score to 0 with a multiplier that it raises on the adaptation rows.
struct MeanScorePenalty {
  double multiplier = 0;
  std::vector<Index> steps{};
  std::vector<Index> last_rows{};

  double operator()(const Batch<double>& batch, BatchGradient<double>& gradient) const {
    gradient.scores.array() += multiplier / double(batch.rows.size());
    return multiplier * batch.scores.mean();
  }
  void adapt(const Batch<double>& batch) {
    multiplier += batch.scores.mean();
    steps.push_back(batch.step);
    last_rows.assign(batch.rows.begin(), batch.rows.end());
  }
};

}  // namespace

TEST_CASE("SGD and Adam take the steps of their definitions") {
  Eigen::VectorXd point = Eigen::Vector2d(1, 1);
  Sgd<double> sgd(0.5);
  sgd.update(point, Eigen::Vector2d(2, 0), 0.25);
  sgd.update(point, Eigen::Vector2d(0, 4), 0.25);
  CHECK(point == Eigen::Vector2d(0.25, 0));

  Adam<double> adam;
  point.setZero();
  adam.update(point, Eigen::Vector2d(3, -5), 0.1);
  CHECK(point.isApprox(Eigen::Vector2d(-0.1, 0.1), 1e-8));
  adam.update(point, Eigen::Vector2d(1, 0), 0.1);
  CHECK_THAT(point[0], WithinAbs(-0.1 - 0.1 * (0.37 / 0.19) / std::sqrt((0.999 * 9 + 1) / 1.999), 1e-8));
}

TEST_CASE("the quasi-Newton method solves Rosenbrock's valley and keeps to a domain") {
  const Minimum valley = minimise(Eigen::Vector2d(-1.2, 1), [](const Eigen::VectorXd& p, Eigen::VectorXd& gradient) {
    const double across = p[1] - p[0] * p[0];
    gradient << -400 * p[0] * across - 2 * (1 - p[0]), 200 * across;
    return 100 * across * across + (1 - p[0]) * (1 - p[0]);
  });
  CHECK(valley.status == FitStatus::converged);
  CHECK(valley.steps < 60);
  CHECK(valley.point.isApprox(Eigen::Vector2d(1, 1), 1e-5));

  const auto barrier = [](const Eigen::VectorXd& p, Eigen::VectorXd& gradient) {
    gradient[0] = 100 - 1 / p[0];
    return 100 * p[0] - std::log(p[0]);
  };
  const Minimum inside = minimise(Eigen::VectorXd::Constant(1, 0.5), barrier);
  CHECK_THAT(inside.point[0], WithinRel(0.01, 1e-6));
  CHECK_THAT(inside.value, WithinRel(1 + std::log(100.0), 1e-12));
  CHECK(minimise(Eigen::VectorXd::Constant(1, -1), barrier).status == FitStatus::diverged);
  CHECK(minimise(Eigen::VectorXd::Constant(1, 0.5), barrier, {.steps = 1}).status == FitStatus::step_limit);
}

TEST_CASE("each optimiser recovers a linear function, the same for one seed") {
  const Regression task;
  const TrainOptions options{.optimiser = GENERATE(Optimiser::sgd, Optimiser::adam, Optimiser::lbfgs),
                             .batch_size = 16,
                             .learning_rate = 0.03,
                             .schedule = RateSchedule::cosine};
  const auto fit = fit_model(task.rows, {}, task.start, task.loss, options);
  CHECK(fit.status == (options.optimiser == Optimiser::lbfgs ? FitStatus::converged : FitStatus::step_limit));
  CHECK(fit.model.parameters().isApprox(Eigen::Vector3d(2, -1, 0.5), 1e-5));
  CHECK(fit.history.back().step == fit.step);
  CHECK(fit_model(task.rows, {}, task.start, task.loss, options).model.parameters() == fit.model.parameters());
}

TEST_CASE("integer weights train as repeated rows do") {
  const auto rows = normal_rows<double>(6, 2, 2);
  const std::vector classes{0, 1, 2, 0, 1, 2};
  const std::vector<Index> repeats{0, 0, 0, 1, 2, 2, 4, 5};
  const Network<double> start({.inputs = 2, .outputs = 3});
  const TrainOptions options{.optimiser = Optimiser::lbfgs, .weight_decay = 0.1, .tolerance = 1e-8};
  const auto weighted = fit_model(rows, {.weights = {3, 1, 2, 0, 1, 1}}, start, SoftmaxLoss(classes), options);
  const auto repeated =
      fit_model(take_rows(rows, repeats), {}, start, SoftmaxLoss(take_entries(classes, repeats)), options);
  CHECK(weighted.model.parameters().norm() > 0.5);
  CHECK(weighted.model.parameters().isApprox(repeated.model.parameters(), 1e-6));
}

TEST_CASE("validation picks the best checkpoint, stops early, or returns the start") {
  Regression task;
  const TrainingPlan plan{.validation = detail::all_rows(20)};
  const TrainOptions options{.batch_size = 0, .learning_rate = 0.01, .check_every = 10, .patience = 3};
  task.loss.targets.head(20) *= 0.5;  // so the best validation loss lies half way
  const auto early = fit_model(task.rows, plan, task.start, task.loss, options);
  CHECK(early.status == FitStatus::early_stopped);
  CHECK(early.history.back().step == early.step + 30);
  const double kept = (item_scores(task.rows, early.model) - task.loss.targets).head(20).squaredNorm() / 20;
  for (const HistoryEntry& entry : early.history) CHECK(*entry.validation >= kept - 1e-12);

  task.loss.targets.head(20) *= -1;
  const auto harmful = fit_model(task.rows, plan, task.start, task.loss, options);
  CHECK(harmful.status == FitStatus::no_improvement);
  CHECK(harmful.model.parameters() == task.start.parameters());
}

TEST_CASE("a run that diverges or is stopped returns a sound model") {
  const Regression task;
  const auto wild = fit_model(task.rows, {}, task.start, task.loss, {.optimiser = Optimiser::sgd, .learning_rate = 50});
  CHECK(wild.status == FitStatus::diverged);
  CHECK(wild.model.parameters().allFinite());
  const auto at_100 = [](const Progress& progress) { return progress.done < 100 ? Flow::proceed : Flow::stop; };
  const auto stopped = fit_model(task.rows, {}, task.start, task.loss, {.progress = at_100});
  CHECK(stopped.status == FitStatus::stopped);
  CHECK(stopped.model.parameters() ==
        fit_model(task.rows, {}, task.start, task.loss, {.steps = 100}).model.parameters());
}

TEST_CASE("a penalty adapts on its own rows, on schedule, and steers the fit") {
  Regression task;
  task.loss.targets.array() += 1;
  MeanScorePenalty penalty;
  const std::vector<Index> held = detail::all_rows(30);
  const auto fit = fit_model(task.rows, {.adaptation = held}, task.start, task.loss, penalty,
                             {.optimiser = Optimiser::sgd, .batch_size = 0, .learning_rate = 0.1, .momentum = 0});
  CHECK(penalty.steps.size() == 20);
  CHECK(penalty.steps.front() == 50);
  CHECK(penalty.last_rows == held);
  CHECK(std::abs(task.loss.targets.head(30).mean()) > 0.1);
  CHECK_THAT(item_scores(task.rows, fit.model).head(30).mean(), WithinAbs(0, 1e-3));
  CHECK_THROWS_WITH(fit_model(task.rows, {}, task.start, task.loss, penalty), says("no rows for it to adapt on"));
}

TEST_CASE("a bad plan or option is named") {
  const Regression task;
  const auto run = [&](const TrainingPlan& plan, const TrainOptions& options = {}) {
    return fit_model(task.rows, plan, task.start, task.loss, options);
  };
  CHECK_THROWS_WITH(run({.validation = {60}}), says("`validation` names row 60"));
  CHECK_THROWS_WITH(run({.validation = detail::all_rows(60)}), says("every row is held out"));
  CHECK_THROWS_WITH(run({.weights = {1}}), says("`weights` has 1 entries"));
  CHECK_THROWS_WITH(run({.weights = std::vector(60, -1.0)}), says("`weights` is -1 at row 0"));
  CHECK_THROWS_WITH(run({.sampler = [](RandomStream&, std::vector<Index>&) {}}), says("drew no rows"));
  CHECK_THROWS_WITH(run({}, {.learning_rate = 0}), says("fit_model: `learning_rate` is 0"));
}

}  // namespace pairrank::testing
