#include <cmath>
#include <limits>
#include <vector>

#include <pairrank/learn/least_squares.hpp>
#include <pairrank/learn/logistic.hpp>
#include <pairrank/learn/mlp.hpp>
#include <pairrank/learn/softmax_classifier.hpp>
#include <pairrank/learn/stump.hpp>
#include <pairrank/learn/svm.hpp>

#include "support/blobs.hpp"
#include "support/catch.hpp"

namespace pairrank::testing {
namespace {

/// The sum of weight * loss(y margin) + l2 / 2 * |coefficients|^2.
double penalised_loss(const synthetic::LabelledSample& data, const std::vector<double>& weights,
                      const LinearScore& score, double l2, double (*loss)(double)) {
  const Eigen::VectorXd margins = classifier_margins(data.rows, score);
  double sum = l2 / 2 * score.coefficients().squaredNorm();
  for (Index row = 0; row < margins.size(); ++row)
    sum += weights[row] * loss((2 * data.labels[row] - 1) * margins[row]);
  return sum;
}

/// The most that any of 300 random moves, long and short, gains. The objective is convex, so 0 means an optimum.
double best_gain_nearby(const synthetic::LabelledSample& data, const std::vector<double>& weights,
                        const LinearScore& score, double l2, double (*loss)(double)) {
  const double reached = penalised_loss(data, weights, score, l2, loss);
  RandomStream random(5);
  double gain = 0;
  for (int trial = 0; trial < 300; ++trial) {
    const double length = std::pow(10.0, -1 - trial % 4);
    Eigen::VectorXd moved = score.coefficients();
    moved[random.below(moved.size())] += length * random.normal();
    const LinearScore other(moved, score.intercept() + (trial % 3 == 0 ? length * random.normal() : 0));
    gain = std::max(gain, reached - penalised_loss(data, weights, other, l2, loss));
  }
  return gain / reached;
}

double logistic_of(double margin) { return std::log1p(std::exp(-margin)); }
double hinge_of(double margin) { return std::max(1 - margin, 0.0); }
double squared_hinge_of(double margin) { return hinge_of(margin) * hinge_of(margin); }

double binary_error(const synthetic::LabelledSample& data, const Eigen::VectorXd& margins) {
  double missed = 0;
  for (Index row = 0; row < margins.size(); ++row) missed += double(int(margins[row] > 0) != data.labels[row]);
  return missed / double(margins.size());
}

TEST_CASE("the linear learners reach the optimum of their stated objective, tall or wide") {
  const auto [rows, columns] = GENERATE(std::pair{900, 5}, std::pair{30, 20}, std::pair{40, 70}, std::pair{700, 40});
  CAPTURE(rows, columns);
  auto data = blobs(rows, columns, 2, 0.4, 1);
  data.rows.col(0).array() += 50;
  const std::vector<double> weights = RepeatedRows(rows, 2).weights;
  const auto logistic = fit_binary(data.rows, data.labels, weights, LogisticLearner{.l2 = 3});
  CHECK(logistic.status == FitStatus::converged);
  CHECK(best_gain_nearby(data, weights, logistic.model, 3, logistic_of) < 1e-6);
  const auto squared = fit_binary(data.rows, data.labels, weights, SvmLearner{.l2 = 3});
  CHECK(squared.status == FitStatus::converged);
  CHECK(best_gain_nearby(data, weights, squared.model, 3, squared_hinge_of) < 1e-6);
  const auto hinge = fit_binary(data.rows, data.labels, weights, SvmLearner{.l2 = 3, .loss = SvmLoss::hinge});
  const double rounding = 0.0005 * std::reduce(weights.begin(), weights.end());
  CHECK(best_gain_nearby(data, weights, hinge.model, 3, hinge_of) <
        rounding / penalised_loss(data, weights, hinge.model, 3, hinge_of));
  CHECK(penalised_loss(data, weights, hinge.model, 3, hinge_of) <
        penalised_loss(data, weights, squared.model, 3, hinge_of) + rounding);
}

TEST_CASE("a sampled Hessian reaches the optimum with rare categories and unequal scales, in float too") {
  const double separation = GENERATE(0.1, 2.0);
  auto data = blobs(3000, 48, 2, separation, 21);
  for (Index column = 0; column < 8; ++column) data.rows.col(column) *= std::pow(10.0, double(column) / 2 - 2);
  data.rows.rightCols(24).setZero();
  for (Index row = 0; row < 72; ++row) data.rows(41 * row, 24 + row / 3) = 30;
  const RowMatrix<float> narrow = data.rows.cast<float>();
  data.rows = narrow.cast<double>();
  const std::vector<double> ones(3000, 1);
  const LinearScore optimum = fit_binary(data.rows, data.labels, LogisticLearner{.tolerance = 1e-14}).model;
  CHECK(best_gain_nearby(data, ones, optimum, 1, logistic_of) < 1e-10);
  const auto fit = fit_binary(narrow, data.labels, LogisticLearner{});
  CHECK(fit.status == FitStatus::converged);
  CHECK(fit.step < 40);
  CHECK_THAT(penalised_loss(data, ones, fit.model, 1, logistic_of),
             WithinRel(penalised_loss(data, ones, optimum, 1, logistic_of), 1e-6));
}

TEST_CASE("integer weights equal repeated rows, for every learner") {
  const auto data = blobs(200, 4, 2, 0.7, 3);
  const RepeatedRows repeated(200, 4);
  const RowMatrix<double> copies = take_rows(data.rows, repeated.rows);
  const std::vector<int> copied_labels = take_entries(data.labels, repeated.rows);
  const auto gap = [&](const auto& learner) {
    const Eigen::VectorXd weighted =
        classifier_margins(data.rows, fit_binary(data.rows, data.labels, repeated.weights, learner).model);
    return (weighted - classifier_margins(data.rows, fit_binary(copies, copied_labels, learner).model)).norm();
  };
  CHECK(gap(StumpLearner{}) == 0);
  CHECK(gap(LogisticLearner{.tolerance = 1e-14}) < 1e-8);
  CHECK(gap(SvmLearner{.tolerance = 1e-14}) < 1e-8);
  CHECK(gap(MlpLearner{.hidden = {8}, .steps = 50}) < 1e-8);

  const auto three = blobs(200, 4, 3, 0.7, 3);
  const LogisticLearner precise{.tolerance = 1e-14};
  const auto weighted = fit_softmax(three.rows, three.labels, repeated.weights, precise);
  const auto copied =
      fit_softmax(take_rows(three.rows, repeated.rows), take_entries(three.labels, repeated.rows), precise);
  CHECK((class_probabilities(three.rows, weighted.model) - class_probabilities(three.rows, copied.model)).norm() <
        1e-5);
}

TEST_CASE("the stump has the least weighted error of all stumps") {
  auto data = blobs(60, 3, 2, 0.5, GENERATE(1, 2, 3, 4));
  data.rows = data.rows.array().round();
  const std::vector<double> weights = RepeatedRows(60, 5).weights;
  const auto error = [&](const Stump& stump) {
    const Eigen::VectorXd margins = classifier_margins(data.rows, stump);
    double missed = 0;
    for (Index row = 0; row < 60; ++row) missed += int(margins[row] > 0) == data.labels[row] ? 0 : weights[row];
    return missed;
  };
  double least = HUGE_VAL;
  for (Index feature = 0; feature < 3; ++feature)
    for (int level = -9; level < 9; ++level)
      least = std::min({least, error({feature, level + 0.5, true}), error({feature, level + 0.5, false})});
  CHECK(error(fit_binary(data.rows, data.labels, weights, StumpLearner{}).model) == least);
}

TEST_CASE("separable data, a class of one row and a constant feature give finite models that fit") {
  auto data = blobs(41, 3, 2, 30, 6);
  data.rows.col(2).setConstant(7);
  if (GENERATE(false, true)) data = {take_rows(data.rows, std::vector<Index>{0, 1, 2, 4, 6}), {0, 1, 0, 0, 0}};
  for (const LogisticLearner& learner : {LogisticLearner{}, {.l2 = 1e-9}, {.folds = 5}}) {
    const auto fit = fit_binary(data.rows, data.labels, learner);
    CHECK(fit.status == FitStatus::converged);
    CHECK(fit.model.coefficients()[2] == 0);
    CHECK(binary_error(data, classifier_margins(data.rows, fit.model)) == 0);
  }
  const auto svm = fit_binary(data.rows, data.labels, SvmLearner{.loss = SvmLoss::hinge});
  CHECK(binary_error(data, classifier_margins(data.rows, svm.model)) == 0);
}

TEST_CASE("cross-validation penalises noise strongly and a clear signal weakly") {
  const auto noise = blobs(120, 25, 2, 0, 7);
  const auto signal = blobs(400, 3, 2, 2, 7);
  const LogisticLearner learner{.folds = 5};
  CHECK(fit_binary(noise.rows, noise.labels, learner).l2 >= 30);
  CHECK(fit_binary(signal.rows, signal.labels, learner).l2 <= 3.2);
  CHECK(fit_softmax(noise.rows, noise.labels, learner).l2 >= 30);
  CHECK(fit_softmax(signal.rows, signal.labels, learner).l2 <= 10);
}

TEST_CASE("softmax regression on two classes is logistic regression at half the penalty") {
  const auto data = blobs(300, 4, 2, 0.5, 8);
  const auto softmax = fit_softmax(data.rows, data.labels, LogisticLearner{.l2 = 8, .tolerance = 1e-14});
  const auto logistic = fit_binary(data.rows, data.labels, LogisticLearner{.l2 = 4, .tolerance = 1e-14});
  const RowMatrix<double> chances = class_probabilities(data.rows, softmax.model);
  const Eigen::VectorXd margins = classifier_margins(data.rows, logistic.model);
  for (Index row = 0; row < 300; ++row) CHECK_THAT(chances(row, 1), WithinAbs(1 / (1 + std::exp(-margins[row])), 1e-6));
}

TEST_CASE("the MLPs learn a boundary that no line can, far from the origin") {
  const auto crossed = [](std::uint64_t seed) {
    auto data = blobs(1000, 2, 1, 0, seed);
    for (Index row = 0; row < 1000; ++row) data.labels[row] = int(data.rows(row, 0) * data.rows(row, 1) > 0);
    data.rows = data.rows.array() * 30 + 500;
    return data;
  };
  const auto training = crossed(9);
  const auto test = crossed(10);
  const MlpLearner learner{.hidden = {16}, .steps = 400, .learning_rate = 0.02};
  CHECK(binary_error(test, classifier_margins(test.rows, fit_binary(training.rows, training.labels, learner).model)) <
        0.05);
  const auto softmax = fit_softmax(training.rows, training.labels, learner);
  CHECK(binary_error(test, class_probabilities(test.rows, softmax.model).col(1).array() - 0.5) < 0.05);
}

TEST_CASE("least squares solves the weighted normal equations") {
  const Index columns = GENERATE(3, 50);
  const auto data = blobs(40, columns, 1, 5, 11);
  const std::vector<double> weights = RepeatedRows(40, 12).weights;
  const Eigen::VectorXd targets = 1000 * blobs(40, 1, 1, 5, 13).rows.col(0);
  const LinearScore score = fit_least_squares(data.rows, targets, weights, {.l2 = 2}).model;
  const Eigen::VectorXd residuals = classifier_margins(data.rows, score) - targets;
  Eigen::VectorXd gradient = 2 * score.coefficients();
  double mean = 0;
  for (Index row = 0; row < 40; ++row) {
    gradient += weights[row] * residuals[row] * data.rows.row(row).transpose();
    mean += weights[row] * residuals[row];
  }
  CHECK(gradient.norm() < 1e-5 * targets.norm());
  CHECK(std::abs(mean) < 1e-5 * targets.norm());
}

TEST_CASE("least squares fits collinear features exactly") {
  RowMatrix<double> rows = blobs(30, 3, 1, 0, 14).rows;
  rows.col(2) = rows.col(0) + rows.col(1);
  const Eigen::VectorXd targets = 3 * rows.col(0).array() + 1;
  CHECK((classifier_margins(rows, fit_least_squares(rows, targets).model) - targets).norm() < 1e-8);
}

TEST_CASE("a binary fit names what is wrong with its input") {
  auto data = blobs(4, 2, 2, 1, 15);
  const auto fit = [&](const std::vector<double>& weights, const LogisticLearner& learner = {}) {
    return fit_binary(data.rows, data.labels, weights, learner);
  };
  CHECK_THROWS_WITH(fit({1, 1, -1, 1}), says("`weights` is -1 at row 2"));
  CHECK_THROWS_WITH(fit({1, 0, 1, 0}), says("no positive row has a weight above 0"));
  CHECK_THROWS_WITH(fit({1, 1}), says("`weights` has 2 entries"));
  CHECK_THROWS_WITH(fit({1, 1, 1, 1}, {.l2 = 0}), says("`l2` is 0"));
  data.labels[3] = 2;
  CHECK_THROWS_WITH(fit({1, 1, 1, 1}), says("`positive` is 2 at row 3"));
  data.rows(1, 1) = std::numeric_limits<double>::quiet_NaN();
  CHECK_THROWS_WITH(fit({1, 1, 1, 1}), says("`rows` is NaN at row 1"));
}

}  // namespace
}  // namespace pairrank::testing
