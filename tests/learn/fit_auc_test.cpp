#include <cmath>
#include <cstdint>
#include <numbers>

#include <pairrank/core/normal.hpp>
#include <pairrank/learn/check_gradient.hpp>
#include <pairrank/learn/fit_auc.hpp>
#include <pairrank/learn/network.hpp>
#include <pairrank/ustat/auc.hpp>

#include "support/catch.hpp"
#include "support/random_data.hpp"

namespace pairrank::testing {
namespace {

/// Unit normal rows in three dimensions, whose mean is `shift` along the first.
RowMatrix<double> shifted_class(Index rows, double shift, std::uint64_t seed) {
  RowMatrix<double> all = normal_rows<double>(rows, 3, seed);
  all.col(0).array() += shift;
  return all;
}

Network<double> linear_ranker() { return random_network<double>({.inputs = 3}, {.deviation = 1}); }

}  // namespace

TEST_CASE("the pairwise losses have their values and slopes, at any margin") {
  CHECK(HingeLoss{}(-2).value == 3);
  CHECK(HingeLoss{}(0.5).slope == -1);
  CHECK(HingeLoss{}(2).value == 0);
  CHECK(HingeLoss{}(2).slope == 0);
  for (const double margin : {-3.0, 0.0, 2.0}) {
    CHECK_THAT(LogisticLoss{}(margin).value, WithinRel(std::log(1 + std::exp(-margin)), 1e-14));
    CHECK_THAT(LogisticLoss{}(margin).slope, WithinRel(-1 / (1 + std::exp(margin)), 1e-14));
  }
  CHECK(LogisticLoss{}(-1e4).value == 1e4);
  CHECK(LogisticLoss{}(1e4).slope == 0);
}

TEST_CASE("a step of fit_auc follows the gradient of its loss") {
  const RowMatrix<double> positives = shifted_class(7, 1, 1);
  const RowMatrix<double> negatives = shifted_class(300, 0, 2);
  const LocalWorkers workers(GENERATE(1, 9));
  Network<double> start = random_network<double>({.inputs = 3, .hidden = {4}});
  const auto after = [&](Index steps) {
    return fit_auc(positives, negatives, start, LogisticLoss{}, workers,
                   {.steps = steps, .pairs = 20, .learning_rate = 1, .weight_decay = 0.1, .threads = 1});
  };
  const Eigen::VectorXd gradient = start.parameters() - after(1).model.parameters();
  CHECK(check_gradient(start.parameters(), gradient, [&] { return after(0).history[0].loss; }).error < 1e-6);
}

TEST_CASE("the loss of fit_auc is unbiased under uneven and empty shares") {
  const auto scheme = GENERATE(PartitionScheme::prop_swor, PartitionScheme::prop_swr, PartitionScheme::swor);
  const RowMatrix<double> positives = shifted_class(5, 1, 3);
  const RowMatrix<double> negatives = shifted_class(53, 0, 4);
  double expected = 0;
  for (const double x : item_scores(positives, linear_ranker()))
    for (const double z : item_scores(negatives, linear_ranker())) expected += HingeLoss{}(x - z).value / (5 * 53);
  const auto losses = [&](Index repartition_every) {
    const UStatisticFitOptions options{.steps = 4000,
                                       .pairs = 10,
                                       .repartition_every = repartition_every,
                                       .scheme = scheme,
                                       .learning_rate = 1e-300,
                                       .check_every = 4000,
                                       .threads = 1};
    return fit_auc(positives, negatives, linear_ranker(), HingeLoss{}, LocalWorkers(8), options).history[1].loss;
  };
  CHECK_THAT(losses(1), WithinRel(expected, 0.02));
  CHECK(losses(0) != losses(1));
  CHECK(losses(0) == losses(4001));
}

TEST_CASE("fit_auc reaches the best AUC, on any number of threads") {
  const RowMatrix<double> positives = shifted_class(1000, 1.5, 5);
  const RowMatrix<double> negatives = shifted_class(3000, 0, 6);
  const auto on = [&](int threads) {
    return fit_auc(positives, negatives, linear_ranker(), HingeLoss{}, LocalWorkers(6),
                   {.steps = 300, .threads = threads});
  };
  const Fit<Network<double>> fit = on(1);
  const auto weights = fit.model.weights(0);
  const double auc = normal_cdf(1.5 * weights(0, 0) / weights.norm() / std::numbers::sqrt2);
  CHECK(auc > normal_cdf(1.5 / std::numbers::sqrt2) - 0.003);
  CHECK(fit.status == FitStatus::step_limit);
  CHECK(on(3).model.parameters() == fit.model.parameters());
}

TEST_CASE("fit_auc validates, stops, and reports divergence") {
  const RowMatrix<double> positives = shifted_class(200, 1, 7);
  const RowMatrix<double> negatives = shifted_class(200, 0, 8);
  const UStatisticFitOptions options{.patience = 2,
                                     .validation_positives = shifted_class(100, 1, 9),
                                     .validation_negatives = shifted_class(100, 0, 10)};
  const auto fit = fit_auc(positives, negatives, linear_ranker(), LogisticLoss{}, options);
  CHECK(fit.status == FitStatus::early_stopped);
  CHECK(fit.history[fit.step / 50].validation == 1 - auc_statistic(item_scores(options.validation_positives, fit.model),
                                                                   item_scores(options.validation_negatives, fit.model))
                                                         .value);
  const auto stop = [](const Progress& progress) { return progress.done < 100 ? Flow::proceed : Flow::stop; };
  CHECK(fit_auc(positives, negatives, linear_ranker(), HingeLoss{}, {.progress = stop}).step == 100);
  const auto square = [](double margin) { return LossAndSlope{(margin - 1) * (margin - 1), 2 * (margin - 1)}; };
  CHECK(fit_auc(positives, negatives, linear_ranker(), square, {.learning_rate = 100}).status == FitStatus::diverged);
}

TEST_CASE("fit_auc names what is wrong") {
  RowMatrix<double> rows = shifted_class(4, 0, 1);
  const auto fit = [&](const RowMatrix<double>& negatives, const UStatisticFitOptions& options) {
    return fit_auc(rows, negatives, linear_ranker(), HingeLoss{}, options);
  };
  CHECK_THROWS_WITH(fit(RowMatrix<double>(0, 3), {}), "pairrank::fit_auc: `negatives` has no rows; pass at least one");
  CHECK_THROWS_WITH(fit(rows.leftCols(2), {}), says("`negatives` has 2"));
  CHECK_THROWS_WITH(fit(rows, {.pairs = 0}), says("`pairs` is 0"));
  CHECK_THROWS_WITH(fit(rows, {.repartition_every = -1}), says("`repartition_every` is -1"));
  CHECK_THROWS_WITH(fit(rows, {.optimiser = Optimiser::lbfgs}), says("pass sgd or adam"));
  CHECK_THROWS_WITH(fit(rows, {.validation_positives = rows}), says("only one class has validation rows"));
  CHECK_THROWS_WITH(fit_auc(rows, rows, Network<double>({.inputs = 3, .outputs = 2}), HingeLoss{}), says("2 outputs"));
  rows(2, 1) = NAN;
  CHECK_THROWS_WITH(fit(rows, {}), says("`positives` is NaN at row 2"));
}

}  // namespace pairrank::testing
