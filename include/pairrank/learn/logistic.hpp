#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include <pairrank/learn/binary_learner.hpp>
#include <pairrank/learn/detail/linear/fit_linear_score.hpp>
#include <pairrank/learn/detail/linear/penalty_search.hpp>

namespace pairrank {

/// A fit, and the strength of the penalty that it used.
template <class Model>
struct PenalisedFit : Fit<Model> {
  double l2 = 0;
};

/// Logistic regression: minimises the sum of weight * log(1 + exp(-y margin)) + l2 / 2 * |coefficients|^2, with a free
/// intercept. The margin is the log-odds. Takes about ten Newton steps of at most O(n d^2); with n <= d, or d over
/// 2048, L-BFGS. Ends as `converged`, `step_limit` or `stopped`.
struct LogisticLearner {
  double l2 = 1;    ///< Above 0, so that separable data has an optimum. It is 1 / C in scikit-learn.
  Index folds = 0;  ///< With 2 or more, cross-validation picks `l2` among the candidates, by weighted log-loss.
  std::vector<double> candidates{};  ///< By default, 1e4 down to 1e-4 in steps of half a decade.
  Index steps = 1000;
  double tolerance = 1e-7;  ///< Converged when about this share of the objective is left to gain.

  [[nodiscard]] static Index parameters(Index features) { return features + 1; }

  template <Real Scalar>
  [[nodiscard]] PenalisedFit<LinearScore> operator()(const BinarySample<Scalar>& sample) const;
};

namespace detail {

inline void check_logistic(std::string_view function, const LogisticLearner& learner) {
  check_above_zero(function, "l2", learner.l2);
  for (const double candidate : learner.candidates) check_above_zero(function, "candidates", candidate);
  if (learner.folds != 0) check_at_least(function, "folds", learner.folds, 2);
  LinearSettings{learner.l2, learner.steps, learner.tolerance, {}}.check(function);
}

/// Held-out losses differ by far more than this.
inline constexpr double kFoldTolerance = 1e-5;

template <class Sample>
PenalisedFit<LinearScore> train_learner(const LogisticLearner& learner, const Sample& sample) {
  check_logistic("LogisticLearner", learner);
  const auto data = centred("LogisticLearner", sample.rows, sample.weights);
  const std::vector<double> signs = signs_of(sample.positive);
  const ScalarLoss loss{ScalarLoss::Kind::logistic};
  const auto trial = [&](std::span<const double> training, std::span<const double> held_out, double l2,
                         LinearMap& map) {
    const LinearSettings rough{l2, learner.steps, std::max(learner.tolerance, kFoldTolerance), {}};
    map = solve_one_output(data, signs, training, loss, map, rough).model;
    const auto scores = data.scores(map);
    double sum = 0;
    for (Index row = 0; row < scores.rows(); ++row) sum += held_out[row] * loss.value(scores(row, 0), signs[row]);
    return sum;
  };
  const double l2 = learner.folds == 0
                        ? learner.l2
                        : PenaltySearch(sample.positive, sample.weights, learner.folds, sample.seed)
                              .best(learner.candidates, learner.l2, data.zero_map(1), trial, sample.progress);
  const LinearSettings settings{l2, learner.steps, learner.tolerance, sample.progress};
  return {as_linear_score(data, solve_one_output(data, signs, sample.weights, loss, data.zero_map(1), settings)), l2};
}

}  // namespace detail

template <Real Scalar>
PenalisedFit<LinearScore> LogisticLearner::operator()(const BinarySample<Scalar>& sample) const {
  return detail::train_learner(*this, sample);
}

}  // namespace pairrank
