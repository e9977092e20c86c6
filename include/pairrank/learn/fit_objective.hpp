#pragma once

#include <concepts>
#include <optional>
#include <utility>

#include <pairrank/learn/detail/optimise/training_loop.hpp>
#include <pairrank/learn/fit.hpp>
#include <pairrank/learn/model.hpp>
#include <pairrank/learn/train_options.hpp>

namespace pairrank {

/// What the training loop minimises. `objective(model, step, gradient)` adds the gradient of this step's loss to
/// `gradient`, which arrives as zeros, and returns that loss. Steps count from 0; the last call, at `steps`, only
/// checks the final model. Law: the result depends on the model and the step alone, so random draws are keyed by step.
/// Optional: `objective.validate(model, step) -> std::optional<double>`, a validation loss, asked at each checkpoint;
/// and `objective.adapt(model, step) -> bool`, called every `adapt_every` steps, true if the objective has changed.
template <class O, class Model>
concept Objective = TrainableModel<Model> &&
                    requires(O& objective, Model& model, Index step, Eigen::VectorX<typename Model::Scalar>& gradient) {
                      { objective(model, step, gradient) } -> std::convertible_to<double>;
                    };

namespace detail {

template <TrainableModel Model>
double add_weight_decay(Model& model, double strength, Eigen::VectorX<typename Model::Scalar>& gradient) {
  if (strength == 0) return 0;
  if constexpr (requires { model.add_weight_decay(strength, gradient); }) {
    return model.add_weight_decay(strength, gradient);
  } else {
    gradient += typename Model::Scalar(strength) * model.parameters();
    return strength / 2 * double(model.parameters().squaredNorm());
  }
}

/// Whether the model, as a `Network` can, shows a layer that no gradient reaches.
template <TrainableModel Model>
bool has_idle_layer(const Model& model) {
  if constexpr (requires { hidden_layer_is_zero(model); }) return hidden_layer_is_zero(model);
  return false;
}

}  // namespace detail

/// Runs the training loop from `start`. With validation, the model returned is the best one of any checkpoint.
/// Ends as `step_limit`, `converged` (`lbfgs` only: the gradient is within the tolerance, or rounding hides any lower
/// point), `early_stopped`, `no_improvement`, `stopped`, `diverged` (the model is from a sound checkpoint), or
/// `stalled`: `lbfgs` found no fall where the gradient promised one, or a `Network`'s hidden layer began and stayed at
/// 0.
template <TrainableModel Model, Objective<Model> O>
[[nodiscard]] Fit<Model> fit_objective(Model start, O&& objective, const TrainOptions& options = {}) {
  using Scalar = typename Model::Scalar;
  detail::check_train_options("fit_objective", options);
  Fit<Model> fit{.model = start};
  Model& model = start;
  const bool began_idle = detail::has_idle_layer(model);
  detail::LoopHooks<Scalar> hooks;
  hooks.evaluate = [&](Index step, Eigen::VectorX<Scalar>& gradient) {
    const double loss = objective(model, step, gradient);
    return loss + detail::add_weight_decay(model, options.weight_decay, gradient);
  };
  hooks.validate = [&]([[maybe_unused]] Index step) -> std::optional<double> {
    if constexpr (requires { objective.validate(model, step); }) return objective.validate(std::as_const(model), step);
    return std::nullopt;
  };
  hooks.adapt = [&]([[maybe_unused]] Index step) -> bool {
    if constexpr (requires { objective.adapt(model, step); }) return objective.adapt(std::as_const(model), step);
    return false;
  };
  hooks.keep = [&](Index step) {
    fit.model = model;
    fit.step = step;
  };
  fit.status = detail::TrainingLoop<Scalar>(model.parameters(), std::move(hooks), options, fit.history).run();
  const bool ended_well = fit.status == FitStatus::converged || fit.status == FitStatus::step_limit;
  if (ended_well && began_idle && detail::has_idle_layer(model)) fit.status = FitStatus::stalled;
  return fit;
}

}  // namespace pairrank
