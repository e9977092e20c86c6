#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/learn/detail/embedding/embedding_task.hpp>
#include <pairrank/learn/detail/embedding/prototypes.hpp>
#include <pairrank/learn/detail/optimise/rate_search.hpp>
#include <pairrank/learn/embedding_fit.hpp>
#include <pairrank/learn/embedding_loss.hpp>
#include <pairrank/learn/fit_model.hpp>

namespace pairrank::detail {

/// One pass of the training loop over batches of identities. `loss` is a copy, so each pass starts it afresh.
template <DifferentiableModel Model, class Scalar = typename Model::Scalar>
Fit<Model> run_embedding(const EmbeddingTask& task, const RowsRef<typename Model::Scalar>& rows, const Model& start,
                         AnyEmbeddingLoss<Scalar> loss, const LossRef<Scalar>& penalty, double rate, Index steps) {
  const EmbeddingFitOptions& options = task.options;
  ThreadTeam team(task.function, options.threads);
  std::vector<int> identities;
  const auto labelled = [&](const Batch<Scalar>& batch) {
    identities = take_entries(task.codes, batch.rows);
    Batch<Scalar> copy = batch;
    copy.identities = identities;
    return copy;
  };
  LossRef<Scalar> total;
  total.add = [&](const Batch<Scalar>& batch, BatchGradient<Scalar>& gradient) {
    return loss.add(labelled(batch), gradient, penalty.add, team);
  };
  total.validate = [&](const Batch<Scalar>& batch) { return task.monitor.loss(batch.scores, loss.comparison()); };
  LossRef<Scalar> adaptation;
  if (penalty.adapt)
    adaptation.adapt = [&](const Batch<Scalar>& batch) { loss.show(labelled(batch), penalty.adapt, team); };
  const TrainOptions common{.optimiser = options.optimiser,
                            .batch_size = 0,
                            .weight_decay = options.weight_decay,
                            .adapt_every = options.adapt_every,
                            .seed = options.seed,
                            .progress = options.progress};
  return fit_batches(task.function, rows, task.plan(bool(penalty.add)), start, total, adaptation,
                     decaying_run(common, rate, steps));
}

template <DifferentiableModel Model, class Scalar = typename Model::Scalar>
RatedFit<Model> train_embedding(const EmbeddingTask& task, const RowsRef<typename Model::Scalar>& rows,
                                const Model& start, const AnyEmbeddingLoss<Scalar>& loss,
                                const LossRef<Scalar>& penalty) {
  // Adam moves every entry by about the rate, so a step's effect grows with the width.
  const double lowest = 1 / (150 * double(rows.cols()));
  return fit_at_best_rate<Model>(
      task.options.learning_rate, lowest, task.steps, bool(penalty.add), [&](double rate, Index steps, bool penalised) {
        return run_embedding(task, rows, start, loss, penalised ? penalty : LossRef<Scalar>{}, rate, steps);
      });
}

/// `plain`, or the same with the correction for crowding that does best on the monitored rows.
template <DifferentiableModel Model, class Scalar = typename Model::Scalar>
EmbeddingSimilarity<Model> with_best_crowding(const EmbeddingTask& task, const RowsRef<typename Model::Scalar>& rows,
                                              const EmbeddingSimilarity<Model>& plain) {
  constexpr Index kIdentitiesEach = 6;
  constexpr Index kFewest = 16;
  constexpr Index kMost = 512;
  const Index count = std::min(task.training.classes() / kIdentitiesEach, kMost);
  if (count < kFewest || !task.new_identities || plain.comparison() != Comparison::cosine) return plain;
  const auto embed = [&](std::span<const Index> some) { return plain.embed(take_rows(rows, some)); };
  const auto directions = identity_directions<Scalar>(task.training, 20 * kMost, embed);
  const RowMatrix<Scalar> prototypes = cluster_centres(directions, count, task.options.seed);
  RowMatrix<Scalar> monitored = embed(task.monitor.rows());
  scale_to_unit_rows(monitored);
  const double typical = nearness_to(monitored, prototypes).mean();
  // A factor on the scores shifts those near the threshold in proportion to it.
  const double threshold = std::max(0.25, task.monitor.point(monitored, Comparison::cosine).threshold.value_or(1));
  EmbeddingSimilarity<Model> best = plain;
  double best_loss = task.monitor.loss(monitored, Comparison::cosine);
  for (const double shift : {0.2, 0.35}) {
    Crowding<Scalar> crowding(prototypes, typical, shift / threshold);
    const double loss = task.monitor.loss(crowding.correct(monitored), Comparison::dot);
    if (loss < best_loss) best = EmbeddingSimilarity<Model>(plain.model(), std::move(crowding));
    best_loss = std::min(best_loss, loss);
  }
  return best;
}

/// Sets the threshold, and falls back on the start unless the held-out rows show a gain.
template <DifferentiableModel Model>
EmbeddingFit<Model> conclude_embedding(const EmbeddingTask& task, const RowsRef<typename Model::Scalar>& rows,
                                       const EmbeddingSimilarity<Model>& start, RatedFit<Model> run, bool penalised) {
  using Learned = EmbeddingSimilarity<Model>;
  const auto point_of = [&](const Learned& similarity) {
    return task.calibration.point(similarity.embed(take_rows(rows, task.calibration.rows())), similarity.comparison());
  };
  const auto loss_of = [&](const Learned& similarity) {
    return task.monitor.loss(similarity.embed(take_rows(rows, task.monitor.rows())), similarity.comparison());
  };
  EmbeddingFit<Model> fit{.model = Learned(std::move(run.fit.model), start.comparison()),
                          .status = run.fit.status,
                          .history = std::move(run.fit.history),
                          .step = run.fit.step,
                          .learning_rate = run.rate,
                          .start_validation = point_of(start),
                          .validation_rows = task.calibration.rows(),
                          .holdout = task.new_identities ? Holdout::identities : Holdout::rows};
  const auto fall_back = [&](FitStatus status) {
    fit.model = start;
    fit.status = status;
    fit.step = 0;
    fit.validation = fit.start_validation;
    return std::move(fit);
  };
  if (std::isnan(loss_of(fit.model))) return fall_back(FitStatus::diverged);
  const bool judged = !penalised && fit.status != FitStatus::stopped && fit.status != FitStatus::diverged;
  if (judged && task.options.correct_crowding) fit.model = with_best_crowding(task, rows, fit.model);
  fit.validation = point_of(fit.model);
  if (!judged) return fit;
  if (fit.validation.tpr <= fit.start_validation.tpr ||
      !is_clear_gain(loss_of(start), loss_of(fit.model), task.monitor.counts().mated_rows))
    return fall_back(FitStatus::no_improvement);
  if (fit.status == FitStatus::no_improvement) fit.status = FitStatus::step_limit;  // the correction alone helped
  return fit;
}

}  // namespace pairrank::detail
