#pragma once

#include <cmath>
#include <concepts>
#include <functional>
#include <limits>
#include <numbers>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/learn/detail/optimise/lbfgs.hpp>
#include <pairrank/learn/detail/row_checks.hpp>
#include <pairrank/learn/fit.hpp>
#include <pairrank/learn/model.hpp>
#include <pairrank/learn/optimisers.hpp>
#include <pairrank/learn/train_options.hpp>

namespace pairrank {
namespace detail {

inline void check_train_options(std::string_view function, const TrainOptions& options) {
  check_at_least(function, "steps", options.steps, 0);
  check_at_least(function, "batch_size", options.batch_size, 0);
  check_above_zero(function, "learning_rate", options.learning_rate);
  if (!(options.momentum >= 0 && options.momentum < 1))  // NOLINT(readability-simplify-boolean-expr): NaN too
    reject(function, option("momentum"), " is ", options.momentum, cure("pass a value from 0 to below 1"));
  check_zero_or_more(function, "weight_decay", options.weight_decay);
  check_at_least(function, "check_every", options.check_every, 1);
  check_at_least(function, "patience", options.patience, 0);
  check_at_least(function, "adapt_every", options.adapt_every, 1);
  check_zero_or_more(function, "tolerance", options.tolerance);
  check_at_least(function, "memory", options.memory, 1);
}

inline double scheduled_rate(const TrainOptions& options, Index step) {
  if (options.schedule == RateSchedule::inverse_root) return options.learning_rate / std::sqrt(double(step + 1));
  if (options.schedule == RateSchedule::cosine)
    return options.learning_rate * (1 + std::cos(std::numbers::pi * double(step) / double(options.steps))) / 2;
  return options.learning_rate;
}

/// A model and its objective as the loop sees them, so that the loop is compiled once for each precision.
template <Real Scalar>
struct LoopHooks {
  std::function<double(Index step, Eigen::VectorX<Scalar>& gradient)> evaluate;
  std::function<std::optional<double>(Index step)> validate;
  std::function<bool(Index step)> adapt;  ///< Whether the objective may have changed.
  std::function<void(Index step)> keep;   ///< Makes the current model the one to return.
};

/// The library's one training loop.
template <Real Scalar>
class TrainingLoop {
  using Vector = Eigen::VectorX<Scalar>;

 public:
  TrainingLoop(Vector& parameters, LoopHooks<Scalar> hooks, const TrainOptions& options,
               std::vector<HistoryEntry>& history)
      : parameters_(parameters),
        hooks_(std::move(hooks)),
        options_(options),
        history_(history),
        sgd_(options.momentum),
        adam_(options.momentum),
        lbfgs_(options.memory) {}

  FitStatus run() {
    const FitStatus status = take_steps();
    const bool finished = status != FitStatus::diverged && status != FitStatus::stopped;
    return finished && best_step_ == 0 && history_.size() > 1 ? FitStatus::no_improvement : status;
  }

 private:
  FitStatus take_steps() {
    const bool quasi_newton = options_.optimiser == Optimiser::lbfgs;
    for (Index step = 0;; ++step) {
      const bool adapted = step > 0 && step % options_.adapt_every == 0 && hooks_.adapt(step);
      if (adapted) lbfgs_.forget();
      if (!quasi_newton || step == 0 || adapted) loss_ = evaluate(step, gradient_);
      if (!std::isfinite(loss_) || !all_finite(gradient_)) return FitStatus::diverged;
      loss_sum_ += loss_;
      ++losses_;
      if (quasi_newton && double(gradient_.template lpNorm<Eigen::Infinity>()) <= options_.tolerance)
        return finish(step, FitStatus::converged);
      if (step == options_.steps) return finish(step, FitStatus::step_limit);
      if (step % options_.check_every == 0) {
        if (const auto ending = check(step)) return *ending;
      }
      const LineSearch ending = update(step);
      if (ending == LineSearch::lost_in_rounding) return finish(step, FitStatus::converged);
      if (ending == LineSearch::failed) return finish(step, FitStatus::stalled);
    }
  }

  static bool all_finite(const Vector& values) { return (values * Scalar(0)).sum() == 0; }

  double evaluate(Index step, Vector& gradient) {
    gradient.setZero(parameters_.size());
    return hooks_.evaluate(step, gradient);
  }

  LineSearch update(Index step) {
    if (options_.optimiser == Optimiser::lbfgs)
      return lbfgs_.update(parameters_, loss_, gradient_, [&](Vector& gradient) { return evaluate(step, gradient); });
    if (options_.optimiser == Optimiser::sgd) sgd_.update(parameters_, gradient_, scheduled_rate(options_, step));
    if (options_.optimiser == Optimiser::adam) adam_.update(parameters_, gradient_, scheduled_rate(options_, step));
    return LineSearch::moved;
  }

  FitStatus finish(Index step, FitStatus status) {
    const bool checked = !history_.empty() && history_.back().step == step;
    return !checked && check(step) == FitStatus::diverged ? FitStatus::diverged : status;
  }

  /// Records a checkpoint, and says if the run must end there.
  std::optional<FitStatus> check(Index step) {
    if (!all_finite(parameters_)) return FitStatus::diverged;
    const std::optional<double> validation = hooks_.validate(step);
    if (validation && !std::isfinite(*validation)) return FitStatus::diverged;
    // The losses of a quasi-Newton run carry no noise to average away.
    const double loss = options_.optimiser == Optimiser::lbfgs ? loss_ : loss_sum_ / double(losses_);
    history_.push_back({step, loss, validation});
    loss_sum_ = 0;
    losses_ = 0;
    if (!validation || *validation < best_validation_) hooks_.keep(step);
    if (validation && *validation < best_validation_) {
      best_validation_ = *validation;
      best_step_ = step;
    }
    if (asks_to_stop(options_.progress, {"training steps", step, options_.steps})) return FitStatus::stopped;
    if (best_step_ && options_.patience > 0 && (step - *best_step_) / options_.check_every >= options_.patience)
      return FitStatus::early_stopped;
    return std::nullopt;
  }

  Vector& parameters_;
  LoopHooks<Scalar> hooks_;
  const TrainOptions& options_;
  std::vector<HistoryEntry>& history_;
  Sgd<Scalar> sgd_;
  Adam<Scalar> adam_;
  Lbfgs<Scalar> lbfgs_;
  Vector gradient_;
  double loss_ = 0;
  double loss_sum_ = 0;
  Index losses_ = 0;
  double best_validation_ = std::numeric_limits<double>::infinity();
  std::optional<Index> best_step_;
};

}  // namespace detail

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
