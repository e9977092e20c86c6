#include <vector>

#include <pairrank/learn/fit_model.hpp>
#include <pairrank/learn/logistic.hpp>
#include <pairrank/learn/minimise.hpp>
#include <pairrank/learn/network.hpp>

#include "support/catch.hpp"
#include "support/random_data.hpp"

namespace pairrank::testing {

TEST_CASE("a wrong gradient ends as stalled, and a right one as converged even with no tolerance") {
  const Eigen::Vector3d centre(0.3, -2, 7);
  const double floor = GENERATE(0.0, 100.0);
  const auto bowl_with = [&](const Eigen::Vector3d& factors) {
    const auto bowl = [&](const Eigen::VectorXd& point, Eigen::VectorXd& gradient) {
      gradient = 2 * factors.cwiseProduct(point - centre);
      return floor + (point - centre).squaredNorm();
    };
    return minimise(Eigen::VectorXd::Ones(3), bowl, {.tolerance = 0});
  };
  CHECK(bowl_with({1, 1, 1}).status == FitStatus::converged);
  CHECK(bowl_with({-1, -1, -1}).status == FitStatus::stalled);
  CHECK(bowl_with({1, 1, -1}).status == FitStatus::stalled);
  CHECK(bowl_with({1e6, 1e6, 1e6}).status == FitStatus::stalled);
  CHECK(to_string(FitStatus::stalled) == "stalled");
}

TEST_CASE("a network whose hidden layer starts at zero ends as stalled") {
  const RowMatrix<double> rows = normal_rows<double>(40, 2, 1);
  const auto squared_error = [&](const Batch<double>& batch, BatchGradient<double>& gradient) {
    double sum = 0;
    for (Index i = 0; i < batch.scores.rows(); ++i) {
      const double error = batch.scores(i, 0) - rows(batch.rows[i], 0);
      gradient.scores(i, 0) += 2 * error;
      sum += error * error;
    }
    return sum;
  };
  const Optimiser optimiser = GENERATE(Optimiser::lbfgs, Optimiser::adam);
  const TrainOptions options{.optimiser = optimiser, .steps = 5, .batch_size = 0};
  const NetworkShape deep{.inputs = 2, .hidden = {4}};
  CHECK(fit_model(rows, {}, Network<double>(deep), squared_error, options).status == FitStatus::stalled);
  CHECK(fit_model(rows, {}, random_network<double>(deep), squared_error, options).status == FitStatus::step_limit);
  CHECK(fit_model(rows, {}, Network<double>({.inputs = 2}), squared_error, options).status != FitStatus::stalled);
}

TEST_CASE("an absurd number of folds is refused") {
  const RowMatrix<double> rows = normal_rows<double>(6, 2, 1);
  const std::vector labels{0, 1, 0, 1, 0, 1};
  CHECK_THROWS_WITH(fit_binary(rows, labels, LogisticLearner{.folds = 1'000'000}), says("`folds` is 1000000 for 6"));
}

}  // namespace pairrank::testing
