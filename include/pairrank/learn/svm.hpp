#pragma once

#include <utility>
#include <vector>

#include <pairrank/learn/binary_learner.hpp>
#include <pairrank/learn/detail/linear/fit_linear_score.hpp>

namespace pairrank {

/// max(0, 1 - y margin), or its square.
enum class SvmLoss { squared_hinge, hinge };

/// A linear support vector machine: minimises the sum of weight * loss + l2 / 2 * |coefficients|^2, with a free
/// intercept, by the solvers of `LogisticLearner`. The corner of `hinge` is rounded over a width of 0.001, which moves
/// the mean loss by at most half of that. Ends as `converged`, `step_limit` or `stopped`.
struct SvmLearner {
  double l2 = 1;  ///< Above 0. It is 1 / C in scikit-learn.
  SvmLoss loss = SvmLoss::squared_hinge;
  Index steps = 1000;
  double tolerance = 1e-7;  ///< Converged when about this share of the objective is left to gain.

  [[nodiscard]] static Index parameters(Index features) { return features + 1; }

  template <Real Scalar>
  [[nodiscard]] Fit<LinearScore> operator()(const BinarySample<Scalar>& sample) const {
    using Kind = detail::ScalarLoss::Kind;
    const detail::LinearSettings settings{l2, steps, tolerance, sample.progress};
    detail::check_above_zero("SvmLearner", "l2", l2);
    settings.check("SvmLearner");
    const detail::CentredRows<Scalar> data("SvmLearner", sample.rows, sample.weights);
    const std::vector<double> signs = detail::signs_of(sample.positive);
    auto fit = detail::solve_one_output(data, signs, sample.weights, {Kind::squared_hinge}, data.zero_map(1), settings);
    // Each optimum starts a sharper problem close enough to its own.
    for (const double rounding : {0.5, 0.1, 0.02, 0.004, 0.001})
      if (loss == SvmLoss::hinge && fit.status != FitStatus::stopped)
        fit =
            detail::solve_one_output(data, signs, sample.weights, {Kind::rounded_hinge, rounding}, fit.model, settings);
    return detail::as_linear_score(data, std::move(fit));
  }
};

}  // namespace pairrank
