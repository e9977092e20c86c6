#pragma once
// The rules by which a learned model replaces the one that it started from.

#include <algorithm>
#include <cmath>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/core/detail/beta.hpp>
#include <pairrank/learn/embedding_fit.hpp>

namespace pairrank::detail {

/// A threshold that rejects the impostor score `cut`, halfway to the `next` that is accepted. With none, pass `cut`.
inline double just_above(double cut, double next) {
  return std::max(std::nextafter(cut, HUGE_VAL), cut / 2 + next / 2);
}

/// The identities are dealt into blocks. Each costs a pass over the scores, and 20 give the noise to about a sixth.
inline constexpr int kNoiseBlocks = 20;

/// How one model did on held-out data.
struct HeldOutFigures {
  double tpr = 0;     ///< At the target FPR.
  double loss = 1;    ///< The mean FNR at rates around it.
  double trials = 0;  ///< The independent chances of a false reject: positives, or rows that have a mate.
  /// The loss without each block of identities. Empty for items, which are independent.
  std::vector<double> losses_without{};
};

/// The standard error of the difference of two losses on the same pairs, by the jackknife over blocks. It is infinite
/// if the identities are too few to leave one out.
inline double noise_between(const HeldOutFigures& first, const HeldOutFigures& second) {
  const Index blocks = std::ssize(first.losses_without);
  const auto gap = [&](Index block) { return first.losses_without[block] - second.losses_without[block]; };
  double mean = 0;
  for (Index block = 0; block < blocks; ++block) mean += gap(block) / double(blocks);
  double squares = 0;
  for (Index block = 0; block < blocks; ++block) squares += std::pow(gap(block) - mean, 2);
  const double noise = std::sqrt(squares * double(blocks - 1) / double(blocks));
  return std::isnan(noise) ? HUGE_VAL : noise;
}

/// The standard error that `loss` would have if its trials were independent.
inline double binomial_noise(double loss, double trials) { return std::sqrt(loss * (1 - loss) / trials); }

/// Whether `model` beats `start` beyond noise. Its TPR must be higher. Its loss must be lower by more than a binomial
/// standard error, and by more than `margin` times the noise that comes from the choice of identities.
inline bool is_clear_gain(const HeldOutFigures& start, const HeldOutFigures& model, double margin = 1) {
  const double gain = start.loss - model.loss;
  const double mean = (start.loss + model.loss) / 2;
  if (model.tpr <= start.tpr || !(gain > binomial_noise(mean, start.trials))) return false;
  return start.losses_without.empty() || gain > margin * noise_between(start, model);
}

/// A model that was asked for by name need not gain, but it may cost new people no more than this much of their TPR.
inline constexpr double kTolerableHarm = 0.01;

inline bool is_harmless(const HeldOutFigures& start, const HeldOutFigures& model) {
  return model.tpr >= start.tpr - kTolerableHarm &&
         model.loss + noise_between(start, model) <= start.loss + kTolerableHarm;
}

inline Warning start_was_kept(const std::string& model, const std::string& start) {
  return Warning(model, " did not beat ", start, " on the held-out rows, so the model is ", start,
                 cure("to keep it all the same, set ", option("insist")));
}

/// The margin for one candidate among many, the best of which would gain a standard error by luck alone.
inline double margin_among_many(const HeldOutFigures& start) {
  constexpr double kConfidence = 0.95;  // one-sided
  return student_quantile(kConfidence, double(start.losses_without.size() - 1));
}

/// Makes `fit` that of the starting model.
template <class Model>
void fall_back(ValidatedFit<Model>& fit, Model start) {
  fit.model = std::move(start);
  if (fit.status != FitStatus::diverged) fit.status = FitStatus::no_improvement;
  fit.step = 0;
  fit.validation = fit.start_validation;
}

}  // namespace pairrank::detail
