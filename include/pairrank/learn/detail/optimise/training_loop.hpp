#pragma once

#include <cmath>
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
#include <pairrank/learn/optimisers.hpp>
#include <pairrank/learn/train_options.hpp>

namespace pairrank::detail {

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

}  // namespace pairrank::detail
