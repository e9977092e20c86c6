#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>
#include <vector>

#include <pairrank/learn/embedding_fit.hpp>
#include <pairrank/learn/train_options.hpp>

namespace pairrank::detail {

inline double best_validation(const std::vector<HistoryEntry>& history) {
  double best = std::numeric_limits<double>::infinity();
  for (const HistoryEntry& entry : history) best = std::min(best, entry.validation.value_or(best));
  return best;
}

/// A run that decays from `rate` to 0, with ten checkpoints.
inline TrainOptions decaying_run(TrainOptions options, double rate, Index steps) {
  options.learning_rate = rate;
  options.steps = steps;
  options.schedule = RateSchedule::cosine;
  options.check_every = std::max<Index>(1, divide_up(steps, 10));
  return options;
}

/// The length of a trial run: long enough to rank learning rates as a full run would.
inline constexpr Index kTrialSteps = 300;

/// The noise of the steps adds up as the root of their number, so a longer run takes a lower rate.
inline double rate_for_longer_run(double trial_rate, Index trial_steps, Index steps) {
  return trial_rate * std::sqrt(double(trial_steps) / double(steps));
}

/// One run of `steps` at `rate`, or if that is 0 at the best rate found. A trained embedding needs a small rate and raw
/// features a large one, so short trials go up from `lowest` until two in a row bring nothing.
/// `run(rate, steps, penalised)` validates unless it is penalised; only the last run is.
template <class Model>
ValidatedFit<Model> fit_at_best_rate(double rate, double lowest, Index steps, bool penalised,
                                     const std::function<Fit<Model>(double, Index, bool)>& run) {
  constexpr double kGrowth = 4;  // the result is flat within a factor of 2 of the best rate
  constexpr int kTrials = 7;     // the last rate is 4,096 times the first
  constexpr int kPatience = 2;   // one trial can fail by chance
  if (rate > 0) return {run(rate, steps, penalised), rate};
  const Index trial_steps = std::min(steps, kTrialSteps);
  ValidatedFit<Model> best{run(lowest, trial_steps, false), lowest};
  int failures = 0;
  for (int trial = 1; trial < kTrials && failures < kPatience; ++trial) {
    if (best.status == FitStatus::stopped) return best;
    const double higher = lowest * std::pow(kGrowth, trial);
    ValidatedFit<Model> next{run(higher, trial_steps, false), higher};
    const bool stopped = next.status == FitStatus::stopped;
    const bool better =
        next.status != FitStatus::diverged && best_validation(next.history) < best_validation(best.history);
    failures = better ? 0 : failures + 1;
    if (better) best = std::move(next);
    if (stopped) best.status = FitStatus::stopped;
  }
  if (best.status == FitStatus::stopped || (steps == trial_steps && !penalised)) return best;
  const double full_rate = rate_for_longer_run(best.learning_rate, trial_steps, steps);
  ValidatedFit<Model> full{run(full_rate, steps, penalised), full_rate};
  if (penalised || best_validation(full.history) < best_validation(best.history)) return full;
  if (full.status == FitStatus::stopped) best.status = FitStatus::stopped;
  return best;
}

}  // namespace pairrank::detail
