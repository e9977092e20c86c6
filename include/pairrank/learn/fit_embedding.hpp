#pragma once

#include <cmath>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/learn/detail/embedding/embedding_run.hpp>
#include <pairrank/learn/detail/embedding/prototypes.hpp>
#include <pairrank/learn/detail/embedding/start_embedding.hpp>
#include <pairrank/learn/detail/holdout/held_out_split.hpp>
#include <pairrank/learn/detail/optimise/rate_search.hpp>
#include <pairrank/learn/embedding_fit.hpp>
#include <pairrank/learn/embedding_loss.hpp>
#include <pairrank/learn/network.hpp>

namespace pairrank {
namespace detail {

template <DifferentiableModel Model, class Scalar = typename Model::Scalar, class Place = OneProcess>
ValidatedFit<Model> train_embedding(const HeldOutSplit& task, const RowsRef<typename Model::Scalar>& rows,
                                    const Model& start, const AnyEmbeddingLoss<Scalar>& loss,
                                    const LossRef<Scalar>& penalty, const Place& place = {}) {
  const EmbeddingSchedule schedule(task.function, task.training, task.options);
  const auto run_once = [&](double rate, Index steps, bool penalised) {
    EmbeddingRun<Scalar> run{task.function, rows, task.codes, task.options, schedule.plan()};
    run.validate = [&](const Batch<Scalar>& batch) { return task.monitored_loss(batch.scores, loss.comparison()); };
    // A penalised run is not validated: the validation loss knows nothing of what the penalty is for.
    (penalised ? run.plan.adaptation : run.plan.validation) = task.monitored_rows();
    return run(start, loss, penalised ? penalty : LossRef<Scalar>{}, rate, steps, place);
  };
  return fit_at_best_rate<Model>(task.options.learning_rate, lowest_embedding_rate(rows.cols()), schedule.steps(),
                                 bool(penalty.add), run_once);
}

/// `plain`, or the same with the correction for crowding that does best on the monitored rows.
template <DifferentiableModel Model, class Scalar = typename Model::Scalar>
EmbeddingSimilarity<Model> with_best_crowding(const HeldOutSplit& task, const RowsRef<typename Model::Scalar>& rows,
                                              const EmbeddingSimilarity<Model>& plain) {
  const bool applies = task.holdout == Holdout::identities && plain.comparison() == Comparison::cosine;
  if (!applies || task.training.classes() < kFewestToCorrect) return plain;
  const RowMatrix<Scalar> prototypes = fit_prototypes(rows, task.training, plain, task.options.seed);
  if (prototypes.rows() < 2) return plain;
  RowMatrix<Scalar> monitored = plain.embed(take_rows(rows, task.monitored_rows()));
  scale_to_unit_rows(monitored);
  const double typical = nearness_to(monitored, prototypes).mean();
  const double threshold = task.curve(rows, plain).at_fpr(task.target.low).threshold.value_or(1);
  EmbeddingSimilarity<Model> best = plain;
  double best_loss = task.monitored_loss(monitored, Comparison::cosine);
  for (const double shift : kCrowdingShifts) {
    Crowding<Scalar> crowding(prototypes, typical, crowding_strength(shift, threshold), false);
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
EmbeddingFit<Model> conclude_embedding(const HeldOutSplit& task, const RowsRef<typename Model::Scalar>& rows,
                                       const EmbeddingSimilarity<Model>& start, ValidatedFit<Model> run,
                                       bool penalised) {
  EmbeddingSimilarity<Model> learned(std::move(run.model), start.comparison());
  EmbeddingFit<Model> fit{{std::move(learned), run.status, std::move(run.history), run.step}, run.learning_rate};
  const bool sound =
      !std::isnan(task.monitored_loss(fit.model.embed(take_rows(rows, task.monitored_rows())), start.comparison()));
  if (!sound) fit.status = FitStatus::diverged;
  const bool ended_well = fit.status != FitStatus::stopped && fit.status != FitStatus::diverged;
  if (ended_well && !penalised && task.options.correct_crowding) fit.model = with_best_crowding(task, rows, fit.model);
  const bool stays = task.judge(fit, rows, start, sound, penalised);
  if (stays && fit.model.crowding() && fit.status == FitStatus::no_improvement) fit.status = FitStatus::step_limit;
  fit.model = guarding_scale(fit.model, rows);
  return fit;
}

/// Trains `start` on other rows than the task's, divided by `length`.
template <Real Scalar>
using Descent = std::function<ValidatedFit<Network<Scalar>>(const Network<Scalar>& start, double length)>;

template <Real Scalar>
EmbeddingFit<Network<Scalar>> fit_network_embedding(const HeldOutSplit& task, const RowsRef<Scalar>& rows,
                                                    const AnyEmbeddingLoss<Scalar>& loss,
                                                    const LossRef<Scalar>& penalty,
                                                    const Descent<Scalar>& descend = {}) {
  [[maybe_unused]] const PackedRows<Scalar> can_be_scored(task.function, "rows", rows, loss.comparison());
  const EmbeddingSimilarity start(start_embedding<Scalar>(task.function, rows, task.split.training, task.options),
                                  loss.comparison());
  const double length = typical_length<Scalar>(rows, task.split.training);
  if (!(length > 0)) reject(task.function, "every training row is zero", cure("pass rows that vary"));
  auto run = descend ? descend(start.model(), length)
                     : train_embedding(task, RowMatrix<Scalar>(rows / Scalar(length)), start.model(), loss, penalty);
  undo_scaling(run.model, length);
  return conclude_embedding(task, rows, start, std::move(run), bool(penalty.add));
}

template <DifferentiableModel Model, class Scalar = typename Model::Scalar>
EmbeddingFit<Model> fit_given_embedding(const RowsRef<typename Model::Scalar>& rows, const std::vector<int>& identities,
                                        Model start, const AnyEmbeddingLoss<Scalar>& loss,
                                        const LossRef<Scalar>& penalty, const EmbeddingFitOptions& options) {
  check_no_shape("fit_embedding", options);
  const HeldOutSplit task("fit_embedding", rows, identities, options);
  auto run = train_embedding(task, rows, start, loss, penalty);
  return conclude_embedding(task, rows, EmbeddingSimilarity(std::move(start), loss.comparison()), std::move(run),
                            bool(penalty.add));
}

}  // namespace detail

/// Learns a similarity by minimising `loss` over batches of identities, from the rows' own similarity, and finds its
/// threshold for `options.fpr` on rows held out. Memory is O(rows * columns + batch_size^2).
/// Ends as `step_limit`, `converged`, `stopped`, `diverged`, or `no_improvement`, with the starting similarity.
/// @throws std::invalid_argument if the held-out rows have too few impostor pairs for `fpr`; it names the least rate.
template <RealMatrix Matrix, LabelRange Identities, EmbeddingLoss<typename Matrix::Scalar> Loss>
[[nodiscard]] EmbeddingFit<Network<typename Matrix::Scalar>> fit_embedding(const Matrix& rows,
                                                                           const Identities& identities, Loss loss,
                                                                           const EmbeddingFitOptions& options = {}) {
  using Scalar = typename Matrix::Scalar;
  const RowsRef<Scalar> data(rows.matrix());
  return detail::fit_network_embedding<Scalar>({"fit_embedding", data, identities, options}, data,
                                               detail::AnyEmbeddingLoss<Scalar>(std::move(loss)), {});
}

/// The same from a model of your own, in its precision. The rows reach it as they are.
template <RealMatrix Matrix, LabelRange Identities, DifferentiableModel Model,
          EmbeddingLoss<typename Model::Scalar> Loss>
[[nodiscard]] EmbeddingFit<Model> fit_embedding(const Matrix& rows, const Identities& identities, Model start,
                                                Loss loss, const EmbeddingFitOptions& options = {}) {
  using Scalar = typename Model::Scalar;
  return detail::fit_given_embedding(rows.matrix().template cast<Scalar>(), encode_labels(identities).codes,
                                     std::move(start), detail::AnyEmbeddingLoss<Scalar>(std::move(loss)), {}, options);
}

/// The same with a penalty, which sees the batch as the loss does. The learning rate is searched for without it. The
/// model returned is then the last one, with no correction for crowding; or the start, if it loses 0.01 of TPR.
template <RealMatrix Matrix, LabelRange Identities, DifferentiableModel Model,
          EmbeddingLoss<typename Model::Scalar> Loss, BatchLoss<typename Model::Scalar> Penalty>
[[nodiscard]] EmbeddingFit<Model> fit_embedding(const Matrix& rows, const Identities& identities, Model start,
                                                Loss loss, Penalty&& penalty, const EmbeddingFitOptions& options = {}) {
  using Scalar = typename Model::Scalar;
  return detail::fit_given_embedding(rows.matrix().template cast<Scalar>(), encode_labels(identities).codes,
                                     std::move(start), detail::AnyEmbeddingLoss<Scalar>(std::move(loss)),
                                     detail::refer_to_loss<Scalar>(penalty), options);
}

}  // namespace pairrank
