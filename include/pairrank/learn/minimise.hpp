#pragma once

#include <concepts>
#include <limits>
#include <utility>

#include <pairrank/learn/fit_objective.hpp>

namespace pairrank {

/// `function(point, gradient)` returns its value at `point` and writes the gradient there, which arrives as zeros.
template <class F>
concept SmoothFunction = requires(F& function, const Eigen::VectorXd& point, Eigen::VectorXd& gradient) {
  { function(point, gradient) } -> std::convertible_to<double>;
};

struct MinimiseOptions {
  Index steps = 1000;
  double tolerance = 1e-6;  ///< Converged when no entry of the gradient is larger.
  Index memory = 10;        ///< The corrections kept.
  ProgressCallback progress{};
};

struct Minimum {
  Eigen::VectorXd point{};
  double value = 0;  ///< NaN if the function is not finite at the start.
  FitStatus status = FitStatus::converged;
  Index steps = 0;
};

namespace detail {

struct PlainParameters {
  using Scalar = double;
  Eigen::VectorXd values;
  Eigen::VectorXd& parameters() { return values; }
};

}  // namespace detail

/// A local minimum by the quasi-Newton method (L-BFGS). The function may be infinite or NaN outside its domain.
/// Ends as `converged`, `step_limit`, `stopped`, `diverged` if it is not finite at `start`, or `stalled` if it does not
/// fall where its gradient says that it must.
[[nodiscard]] Minimum minimise(Eigen::VectorXd start, SmoothFunction auto&& function,
                               const MinimiseOptions& options = {}) {
  const TrainOptions loop{.optimiser = Optimiser::lbfgs,
                          .steps = options.steps,
                          .check_every = 10,
                          .tolerance = options.tolerance,
                          .memory = options.memory,
                          .progress = options.progress};
  detail::check_train_options("minimise", loop);
  const auto objective = [&](const detail::PlainParameters& point, Index, Eigen::VectorXd& gradient) {
    return function(point.values, gradient);
  };
  auto fit = fit_objective(detail::PlainParameters{std::move(start)}, objective, loop);
  const double value = fit.history.empty() ? std::numeric_limits<double>::quiet_NaN() : fit.history.back().loss;
  return {.point = std::move(fit.model.values), .value = value, .status = fit.status, .steps = fit.step};
}

}  // namespace pairrank
