#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/progress.hpp>
#include <pairrank/learn/binary_learner.hpp>
#include <pairrank/learn/detail/linear/linear_problem.hpp>
#include <pairrank/learn/detail/linear/newton.hpp>
#include <pairrank/learn/splits.hpp>

namespace pairrank {
namespace detail {

/// Fits under `training` weights and a penalty, starting from `map` and leaving the result there. Returns the sum of
/// the rows' losses times their `held_out` weights.
using FoldTrial = std::function<double(std::span<const double> training, std::span<const double> held_out, double l2,
                                       LinearMap& map)>;

/// Chooses a penalty by cross-validation.
class PenaltySearch {
 public:
  /// The one row of a class of one is never held out, since nothing could then predict it.
  PenaltySearch(std::span<const int> classes, std::span<const double> weights, Index folds, std::uint64_t seed) {
    check_folds(folds, std::ssize(classes));
    std::vector<Index> counts(std::ranges::max(classes) + 1);
    std::vector<Index> rows = all_rows(std::ssize(classes));
    std::erase_if(rows, [&](Index row) { return weights[row] == 0; });
    for (const Index row : rows) ++counts[classes[row]];
    std::erase_if(rows, [&](Index row) { return counts[classes[row]] < 2; });
    if (rows.empty()) return;
    const FoldOptions options{.folds = std::min(folds, std::ssize(rows)), .seed = seed};
    for (const RowSplit& split : folds_within_classes(take_entries(classes, rows), options)) {
      Fold& fold = folds_.emplace_back(Fold{{weights.begin(), weights.end()}, std::vector(weights.size(), 0.0)});
      for (const Index place : split.held_out) std::swap(fold.training[rows[place]], fold.held_out[rows[place]]);
    }
  }

  /// Goes from the strongest candidate down, each fit starting from the last, until two in a row are worse than the
  /// best. Gives `fallback` if no row can be held out.
  [[nodiscard]] double best(std::vector<double> candidates, double fallback, const LinearMap& start,
                            const FoldTrial& trial, const ProgressCallback& progress) const {
    if (folds_.empty()) return fallback;
    if (candidates.empty())
      for (int halves = -8; halves <= 8; ++halves) candidates.push_back(std::pow(10.0, halves / 2.0));
    std::ranges::sort(candidates, std::greater{});
    std::vector<LinearMap> maps(folds_.size(), start);
    double least = std::numeric_limits<double>::infinity();
    Index chosen = 0;
    for (Index place = 0; place < std::min(std::ssize(candidates), chosen + 3); ++place) {
      double loss = 0;
      for (Index k = 0; k < std::ssize(folds_); ++k)
        loss += trial(folds_[k].training, folds_[k].held_out, candidates[place], maps[k]);
      if (loss < least) {
        least = loss;
        chosen = place;
      }
      if (asks_to_stop(progress, {"penalties tried", place + 1, std::ssize(candidates)})) break;
    }
    return candidates[chosen];
  }

 private:
  /// A small part of a larger problem, such as one duel, may have fewer rows than an ordinary number of folds.
  static void check_folds(Index folds, Index rows) {
    constexpr Index kOrdinary = 100;
    constexpr Index kMost = 1000;  // each is a fit for each penalty, and holds two weights for each row
    const Index most = std::clamp(rows, kOrdinary, kMost);
    if (folds > most)
      reject("LogisticLearner", option("folds"), " is ", folds, " for ", rows, " rows",
             cure("pass at most ", std::min(rows, kMost), ", and as a rule 5 or 10"));
  }

  struct Fold {
    std::vector<double> training;
    std::vector<double> held_out;
  };
  std::vector<Fold> folds_;
};

}  // namespace detail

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
