#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>

#include <pairrank/learn/fit.hpp>
#include <pairrank/learn/train_options.hpp>

namespace pairrank::detail {

template <class Model>
struct RatedFit {
  Fit<Model> fit;
  double rate = 0;  ///< The one to use for a run of full length.

  [[nodiscard]] double validation() const {
    double best = std::numeric_limits<double>::infinity();
    for (const HistoryEntry& entry : fit.history) best = std::min(best, entry.validation.value_or(best));
    return best;
  }
};

/// A run that decays from `rate` to 0, with ten checkpoints.
inline TrainOptions decaying_run(TrainOptions options, double rate, Index steps) {
  options.learning_rate = rate;
  options.steps = steps;
  options.schedule = RateSchedule::cosine;
  options.check_every = std::max<Index>(1, divide_up(steps, 10));
  return options;
}

/// One run of `steps` at `rate`, or if that is 0 at the best rate found: short trials go up from `lowest` by factors of
/// 4 until two in a row bring nothing. A good embedding wants a nudge and raw features a long way, and no one rate
/// serves both. `run(rate, steps, penalised)` validates unless it is penalised; only the last run is.
template <class Model>
RatedFit<Model> fit_at_best_rate(double rate, double lowest, Index steps, bool penalised,
                                 const std::function<Fit<Model>(double, Index, bool)>& run) {
  constexpr Index kTrialSteps = 300;
  constexpr int kTrials = 7;
  if (rate > 0) return {run(rate, steps, penalised), rate};
  const Index trial_steps = std::min(steps, kTrialSteps);
  RatedFit<Model> best{run(lowest, trial_steps, false), lowest};
  for (int trial = 1, failures = 0; trial < kTrials && failures < 2; ++trial) {
    if (best.fit.status == FitStatus::stopped) return best;
    const double higher = std::ldexp(lowest, 2 * trial);
    RatedFit<Model> next{run(higher, trial_steps, false), higher};
    const bool stopped = next.fit.status == FitStatus::stopped;
    failures = next.fit.status != FitStatus::diverged && next.validation() < best.validation() ? 0 : failures + 1;
    if (failures == 0) best = std::move(next);
    if (stopped) best.fit.status = FitStatus::stopped;
  }
  if (best.fit.status == FitStatus::stopped || (steps == trial_steps && !penalised)) return best;
  const double full_rate = best.rate * std::sqrt(double(trial_steps) / double(steps));
  RatedFit<Model> full{run(full_rate, steps, penalised), full_rate};
  if (penalised || full.validation() < best.validation()) return full;
  if (full.fit.status == FitStatus::stopped) best.fit.status = FitStatus::stopped;
  return best;
}

}  // namespace pairrank::detail
