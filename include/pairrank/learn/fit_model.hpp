#pragma once

#include <string_view>
#include <utility>

#include <pairrank/learn/batch.hpp>
#include <pairrank/learn/detail/optimise/batch_objective.hpp>
#include <pairrank/learn/fit_objective.hpp>
#include <pairrank/learn/training_plan.hpp>

namespace pairrank {
namespace detail {

/// `fit_model` for the library's own fits, whose errors name `function`. `penalty` may be `{}`.
template <DifferentiableModel Model, class Scalar = typename Model::Scalar>
Fit<Model> fit_batches(std::string_view function, const RowsRef<typename Model::Scalar>& rows, const TrainingPlan& plan,
                       Model start, LossRef<typename Model::Scalar> loss, LossRef<typename Model::Scalar> penalty,
                       const TrainOptions& options) {
  check_training_rows<Scalar>(function, "rows", rows, 1);
  check_train_options(function, options);
  BatchObjective<Model> objective(function, rows, plan, std::move(loss), std::move(penalty), options);
  return fit_objective(std::move(start), objective, options);
}

}  // namespace detail

/// Trains `start` on batches of `rows`, in the model's precision, to minimise `loss`. Ends as `fit_objective` does.
/// A step's time does not depend on the number of rows.
template <RealMatrix Matrix, DifferentiableModel Model, BatchLoss<typename Model::Scalar> Loss>
[[nodiscard]] Fit<Model> fit_model(const Matrix& rows, const TrainingPlan& plan, Model start, Loss&& loss,
                                   const TrainOptions& options = {}) {
  using Scalar = typename Model::Scalar;
  return detail::fit_batches("fit_model", rows.matrix().template cast<Scalar>(), plan, std::move(start),
                             detail::refer_to_loss<Scalar>(loss), {}, options);
}

/// The same, with `penalty` added to the training loss. It is used in place, so its final state can be read.
template <RealMatrix Matrix, DifferentiableModel Model, BatchLoss<typename Model::Scalar> Loss,
          BatchLoss<typename Model::Scalar> Penalty>
[[nodiscard]] Fit<Model> fit_model(const Matrix& rows, const TrainingPlan& plan, Model start, Loss&& loss,
                                   Penalty&& penalty, const TrainOptions& options = {}) {
  using Scalar = typename Model::Scalar;
  return detail::fit_batches("fit_model", rows.matrix().template cast<Scalar>(), plan, std::move(start),
                             detail::refer_to_loss<Scalar>(loss), detail::refer_to_loss<Scalar>(penalty), options);
}

}  // namespace pairrank
