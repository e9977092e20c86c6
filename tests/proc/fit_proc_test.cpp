#include <cmath>
#include <cstdint>
#include <set>
#include <vector>

#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/proc/fit_proc.hpp>

#include "support/catch.hpp"
#include "support/noisy_identities.hpp"

namespace pairrank::testing {
namespace {

EmbeddingFitOptions brief_run() { return {.fpr = 1e-2, .steps = 80, .batch_size = 192, .learning_rate = 0.03}; }

double tpr_on(const NoisyIdentities& data, const auto& similarity) {
  return pair_roc(data.rows, data.identities, similarity, {.max_fpr = 1e-2}).at_fpr(1e-2).tpr;
}

/// A weight for each column.
struct ColumnWeights {
  using Scalar = double;
  struct Tape {};
  Eigen::VectorXd weights;

  Eigen::VectorXd& parameters() { return weights; }
  RowMatrix<double> forward(const RowsRef<double>& rows, Tape& /*tape*/) const { return rows * weights.asDiagonal(); }
  static void backward(const RowsRef<double>& rows, const Tape& /*tape*/, const RowMatrix<double>& slopes,
                       Eigen::VectorXd& gradient) {
    for (Index row = 0; row < rows.rows(); ++row) gradient += rows.row(row).cwiseProduct(slopes.row(row)).transpose();
  }
};

}  // namespace

TEST_CASE("a model of the user's own trains with each optimiser") {
  const auto data = noisy_identities(400, 100, 6, 2, 11);
  const Optimiser optimiser = GENERATE(Optimiser::sgd, Optimiser::adam, Optimiser::lbfgs);
  CAPTURE(int(optimiser));
  const auto fit = fit_embedding(data.rows, data.identities, ColumnWeights{Eigen::VectorXd::Ones(6)},
                                 ProcLoss{.fpr = 0.05}, {.fpr = 0.05, .optimiser = optimiser, .steps = 40});
  const Eigen::VectorXd sizes = fit.model.model().weights.cwiseAbs();
  CHECK(sizes.tail(3).maxCoeff() < sizes.head(3).minCoeff() / 3);
  CHECK(fit.validation.tpr > fit.start_validation.tpr + 0.3);
}

TEST_CASE("fit_proc learns to ignore noise, and its threshold holds on new identities") {
  const auto data = noisy_identities(2400, 600, 12, 2, 1);
  const auto fresh = noisy_identities(1200, 300, 12, 2, 2);
  const auto fit = fit_proc(data.rows, data.identities, {.fpr = 1e-2, .steps = 80});
  CHECK(fit.status == FitStatus::step_limit);
  CHECK(fit.holdout == Holdout::identities);
  CHECK(fit.warnings.empty());
  const double ideal = tpr_on({fresh.rows.leftCols(6), fresh.identities}, Cosine{});
  CHECK(tpr_on(fresh, Cosine{}) < ideal - 0.5);
  CHECK(tpr_on(fresh, fit.model) > ideal - 0.03);

  const double threshold = fit.validation.threshold.value_or(NAN);
  const auto held =
      pair_roc(take_rows(data.rows, fit.validation_rows), take_entries(data.identities, fit.validation_rows), fit.model,
               {.thresholds = {threshold}});
  CHECK(held.at_threshold(threshold).fpr <= 1e-2);
  CHECK(held.at_threshold(threshold).tpr == fit.validation.tpr);
  const auto deployed = pair_roc(fresh.rows, fresh.identities, fit.model, {.thresholds = {threshold}});
  CHECK_THAT(deployed.at_threshold(threshold).fpr, WithinRel(1e-2, 0.25));
}

TEST_CASE("fit_proc says so when it validated on the classes that it was trained on") {
  const auto classes = noisy_identities(400, 5, 6, 2, 1);
  const auto fit = fit_proc(classes.rows, classes.identities,
                            {.fpr = 0.05, .steps = 5, .learning_rate = 0.01, .holdout = Holdout::rows});
  CHECK(fit.holdout == Holdout::rows);
  REQUIRE(fit.warnings.size() == 1);
  CHECK_THAT(fit.warnings.front(), says("not for new people"));
}

TEST_CASE("fit_proc takes few identities for people, and keeps cosine unless new ones gain") {
  const auto few = noisy_identities(400, 5, 6, 2, 1);
  const auto fit = fit_proc(few.rows, few.identities, {.fpr = 0.05, .steps = 5, .learning_rate = 0.01});
  CHECK(fit.holdout == Holdout::identities);
  CHECK(fit.model.embed(few.rows) == few.rows);
  CHECK_THAT(fit.warnings.at(0), says("set `holdout` to rows"));
}

TEST_CASE("each shape of embedding learns, over a range of rates too") {
  const auto data = noisy_identities(1200, 300, 12, 2, 3);
  std::vector shapes(5, brief_run());
  shapes[0].hidden = {16};
  shapes[1].rank = 8;
  shapes[2].dimensions = 8;
  shapes[3].max_fpr = 0.1;
  shapes[4].weights.assign(1200, 1);
  shapes[4].weights[0] = 0;
  shapes[4].weights[1] = 3;
  for (const EmbeddingFitOptions& options : shapes) {
    const auto fit = fit_proc(data.rows, data.identities, options);
    CHECK(fit.validation.tpr > fit.start_validation.tpr + 0.3);
    CHECK(fit.model.embed(data.rows).cols() == (options.dimensions > 0 ? 8 : 12));
  }
}

TEST_CASE("fit_proc gives one model for a seed, whatever the threads") {
  const auto data = noisy_identities(1200, 300, 12, 2, 4);
  const auto embedded = [&](int threads, std::uint64_t seed) {
    EmbeddingFitOptions options = brief_run();
    options.threads = threads;
    options.seed = seed;
    return fit_proc(data.rows, data.identities, options).model.embed(data.rows);
  };
  CHECK(embedded(1, 0) == embedded(3, 0));
  CHECK(embedded(1, 0) != embedded(1, 1));
}

TEST_CASE("fit_proc returns cosine when nothing beats it") {
  auto data = noisy_identities(1200, 300, 24, 0, 5);
  data.rows = data.rows.leftCols(12).eval();  // alike in every direction, so that no linear map helps
  const auto fit = fit_proc(data.rows, data.identities, brief_run());
  CHECK(fit.status == FitStatus::no_improvement);
  CHECK(fit.model.embed(data.rows) == data.rows);
  CHECK(fit.validation.threshold == fit.start_validation.threshold);
}

TEST_CASE("a run that diverges or is stopped says so and returns a sound model") {
  const auto data = noisy_identities(600, 150, 6, 2, 6);
  EmbeddingFitOptions options = brief_run();
  options.learning_rate = 1e200;
  const auto diverged = fit_proc(data.rows, data.identities, options);
  CHECK(diverged.status == FitStatus::diverged);
  CHECK(diverged.model.embed(data.rows) == data.rows);
  options.learning_rate = 0;
  options.progress = [](const Progress& progress) { return progress.done > 20 ? Flow::stop : Flow::proceed; };
  const auto stopped = fit_proc(data.rows, data.identities, options);
  CHECK(stopped.status == FitStatus::stopped);
  CHECK(stopped.history.back().step < 40);
}

TEST_CASE("fit_proc takes a constant feature, and more columns than rows") {
  auto data = noisy_identities(1200, 300, 12, 2, 7);
  data.rows.col(11).setConstant(3);
  const auto fit = fit_proc(data.rows, data.identities, brief_run());
  CHECK(fit.validation.tpr > fit.start_validation.tpr + 0.3);

  const auto wide = noisy_identities(120, 30, 1100, 0.1, 8);
  const auto low_rank = fit_proc(wide.rows, wide.identities, {.fpr = 0.05, .steps = 5, .learning_rate = 1e-4});
  CHECK(low_rank.model.model().shape().hidden == std::vector<Index>{64});
  CHECK(low_rank.status == FitStatus::no_improvement);  // cosine makes no error here
  CHECK(low_rank.validation.tpr == 1);
}

TEST_CASE("a penalty on pairs steers the fit, and adapts on held-out rows") {
  struct PullThreshold {
    double operator()(const Batch<double>& batch, BatchGradient<double>& gradient) const {
      gradient.threshold -= 100;
      return -100 * batch.threshold.value_or(NAN);
    }
    void adapt(const Batch<double>& batch) { seen.insert(batch.rows.begin(), batch.rows.end()); }
    std::set<Index> seen;
  } penalty;
  const auto data = noisy_identities(1200, 300, 12, 2, 9);
  EmbeddingFitOptions options = brief_run();
  const auto harmed = fit_proc(data.rows, data.identities, penalty, options);
  CHECK(harmed.model.embed(data.rows) == data.rows);
  CHECK_THAT(harmed.warnings.at(0), says("`insist`"));
  options.insist = true;
  const auto fit = fit_proc(data.rows, data.identities, penalty, options);
  CHECK(fit.validation.threshold > 0.99);
  CHECK(std::vector(penalty.seen.begin(), penalty.seen.end()) == fit.validation_rows);
}

TEST_CASE("fit_proc names what is wrong with its data") {
  auto data = noisy_identities(100, 25, 4, 1, 10);
  CHECK_THROWS_WITH(fit_proc(data.rows, data.identities, {.fpr = 1e-3}),
                    says("hold 160 impostor pairs, so the smallest rate that they can show is 0.00625"));
  CHECK_THROWS_WITH(fit_proc(data.rows, detail::all_rows(100)), says("no two of the rows share an identity"));
  CHECK_THROWS_WITH(fit_proc(data.rows, std::vector(100, 7)), says("have one identity"));
  CHECK_THROWS_WITH(fit_proc(data.rows, data.identities, {.fpr = 0.1, .max_fpr = 0.05}), says("below `fpr`"));
  CHECK_THROWS_WITH(fit_proc(data.rows, data.identities, {.fpr = 0.1, .rank = 5}),
                    says("`rank` is 5 but the rows have 4"));
  data.rows(3, 1) = NAN;
  CHECK_THROWS_WITH(fit_proc(data.rows, data.identities), says("`rows` is NaN at row 3"));
}

TEST_CASE("the correction for crowding shortens an embedding by its nearness to the prototypes") {
  const Crowding<double> crowding(RowMatrix<double>::Identity(3, 3), 0.5, 2);
  const RowMatrix<double> corrected = crowding.correct(RowMatrix<double>{{3, 4, 0}, {0, 0, 2}});
  CHECK_THAT(corrected.row(0).norm(), WithinAbs(1 - 2 * (0.7 - 0.5), 1e-12));
  CHECK_THAT(corrected.row(1).norm(), WithinAbs(1, 1e-12));
}

}  // namespace pairrank::testing
