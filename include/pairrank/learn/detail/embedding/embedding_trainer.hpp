#pragma once

#include <cmath>
#include <utility>

#include <pairrank/learn/detail/embedding/embedding_run.hpp>
#include <pairrank/learn/detail/embedding/embedding_task.hpp>
#include <pairrank/learn/detail/embedding/prototypes.hpp>
#include <pairrank/learn/detail/holdout/verdict.hpp>
#include <pairrank/learn/detail/optimise/rate_search.hpp>
#include <pairrank/learn/embedding_fit.hpp>
#include <pairrank/learn/embedding_loss.hpp>

namespace pairrank::detail {

template <DifferentiableModel Model, class Scalar = typename Model::Scalar>
RatedFit<Model> train_embedding(const EmbeddingTask& task, const RowsRef<typename Model::Scalar>& rows,
                                const Model& start, const AnyEmbeddingLoss<Scalar>& loss,
                                const LossRef<Scalar>& penalty) {
  const auto run_once = [&](double rate, Index steps, bool penalised) {
    EmbeddingRun<Scalar> run{task.function, rows, task.codes, task.options, task.schedule.plan()};
    run.validate = [&](const Batch<Scalar>& batch) { return task.monitored_loss(batch.scores, loss.comparison()); };
    // A penalised run is not validated: the validation loss knows nothing of what the penalty is for.
    (penalised ? run.plan.adaptation : run.plan.validation) = task.monitored_rows();
    return run(start, loss, penalised ? penalty : LossRef<Scalar>{}, rate, steps);
  };
  return fit_at_best_rate<Model>(task.options.learning_rate, lowest_embedding_rate(rows.cols()), task.schedule.steps(),
                                 bool(penalty.add), run_once);
}

/// `plain`, or the same with the correction for crowding that does best on the monitored rows.
template <DifferentiableModel Model, class Scalar = typename Model::Scalar>
EmbeddingSimilarity<Model> with_best_crowding(const EmbeddingTask& task, const RowsRef<typename Model::Scalar>& rows,
                                              const EmbeddingSimilarity<Model>& plain) {
  const bool applies = task.holdout == Holdout::identities && plain.comparison() == Comparison::cosine;
  if (!applies || prototype_count(task.training.classes()) == 0) return plain;
  const RowMatrix<Scalar> prototypes = fit_prototypes(rows, task.training, plain, task.options.seed);
  if (prototypes.rows() < 2) return plain;
  RowMatrix<Scalar> monitored = plain.embed(take_rows(rows, task.monitored_rows()));
  scale_to_unit_rows(monitored);
  const double typical = nearness_to(monitored, prototypes).mean();
  const double threshold = task.curve(rows, plain).at_fpr(task.target.low).threshold.value_or(1);
  EmbeddingSimilarity<Model> best = plain;
  double best_loss = task.monitored_loss(monitored, Comparison::cosine);
  for (const double shift : kCrowdingShifts) {
    Crowding<Scalar> crowding(prototypes, typical, crowding_strength(shift, threshold));
    const double loss = task.monitored_loss(crowding.correct(monitored), Comparison::dot);
    if (loss < best_loss) {
      best = EmbeddingSimilarity<Model>(plain.model(), std::move(crowding));
      best_loss = loss;
    }
  }
  return best;
}

/// Sets the threshold, and falls back on the start unless the held-out rows show a clear gain.
template <DifferentiableModel Model>
EmbeddingFit<Model> conclude_embedding(const EmbeddingTask& task, const RowsRef<typename Model::Scalar>& rows,
                                       const EmbeddingSimilarity<Model>& start, RatedFit<Model> run, bool penalised) {
  EmbeddingFit<Model> fit{.model = EmbeddingSimilarity<Model>(std::move(run.fit.model), start.comparison()),
                          .status = run.fit.status,
                          .history = std::move(run.fit.history),
                          .step = run.fit.step,
                          .learning_rate = run.rate,
                          .start_validation = task.curve(rows, start).at_fpr(task.target.low),
                          .validation_rows = task.split.held_out,
                          .holdout = task.holdout};
  if (task.holdout == Holdout::rows) fit.warnings.emplace_back(kKnownClassesWarning);
  if (std::isnan(task.monitored_loss(fit.model.embed(take_rows(rows, task.monitored_rows())), start.comparison()))) {
    fit.status = FitStatus::diverged;
    fall_back(fit, start);
    return fit;
  }
  const bool judged = !penalised && fit.status != FitStatus::stopped && fit.status != FitStatus::diverged;
  if (judged && task.options.correct_crowding) fit.model = with_best_crowding(task, rows, fit.model);
  fit.validation = task.curve(rows, fit.model).at_fpr(task.target.low);
  if (!judged) return fit;
  if (!is_clear_gain(task.figures(rows, start, fit.start_validation), task.figures(rows, fit.model, fit.validation))) {
    fall_back(fit, start);
  } else if (fit.status == FitStatus::no_improvement) {
    fit.status = FitStatus::step_limit;  // the correction alone helped
  }
  return fit;
}

}  // namespace pairrank::detail
