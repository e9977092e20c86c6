#pragma once

#include <utility>
#include <vector>

#include <pairrank/learn/binary_learner.hpp>
#include <pairrank/learn/detail/linear/newton.hpp>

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
  [[nodiscard]] Fit<LinearScore> operator()(const BinarySample<Scalar>& sample) const;
};

namespace detail {

template <class Sample>
Fit<LinearScore> train_learner(const SvmLearner& learner, const Sample& sample) {
  using Kind = ScalarLoss::Kind;
  const LinearSettings settings{learner.l2, learner.steps, learner.tolerance, sample.progress};
  check_above_zero("SvmLearner", "l2", learner.l2);
  settings.check("SvmLearner");
  const auto data = centred("SvmLearner", sample.rows, sample.weights);
  const std::vector<double> signs = signs_of(sample.positive);
  auto fit = solve_one_output(data, signs, sample.weights, {Kind::squared_hinge}, data.zero_map(1), settings);
  // Each optimum starts a sharper problem close enough to its own.
  for (const double rounding : {0.5, 0.1, 0.02, 0.004, 0.001})
    if (learner.loss == SvmLoss::hinge && fit.status != FitStatus::stopped)
      fit = solve_one_output(data, signs, sample.weights, {Kind::rounded_hinge, rounding}, fit.model, settings);
  return as_linear_score(data, std::move(fit));
}

}  // namespace detail

template <Real Scalar>
Fit<LinearScore> SvmLearner::operator()(const BinarySample<Scalar>& sample) const {
  return detail::train_learner(*this, sample);
}

}  // namespace pairrank
