#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <iterator>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/threads.hpp>
#include <pairrank/fairness/detail/fair_task.hpp>
#include <pairrank/learn/fit_model.hpp>
#include <pairrank/learn/network.hpp>

namespace pairrank {

/// One model's settings, and its figures.
struct TradeOff {
  double strength = 0;
  double weight_decay = 0;
  double auc = 0;
  std::optional<double> gap{};  ///< The largest of `gaps` in size; none without a constraint.
  std::vector<double> gaps{};   ///< Signed, in the order of `GroupedScores::gaps`.
};

template <class Model>
struct FairFit {
  Model model;
  FitStatus status = FitStatus::step_limit;
  std::vector<HistoryEntry> history{};  ///< Of the run that gave the model.
  TradeOff chosen{};                    ///< This and the curve are measured on the validation rows.
  /// For each strength, ascending, the weight decay with the highest AUC - strength * (sum of |gaps|).
  std::vector<TradeOff> curve{};
  std::vector<Index> validation_rows{};
  std::optional<TradeOff> refitted{};  ///< With `refit`, the model on all the rows, which it was trained on.
};

namespace detail {

inline TradeOff trade_off(const FairTask& task, std::span<const Index> rows, std::span<const double> scores,
                          double strength, double weight_decay) {
  const GroupedScores measured = task.measure(rows, scores);
  TradeOff point{.strength = strength, .weight_decay = weight_decay, .auc = measured.auc().value()};
  for (const auto gap : measured.gaps(task.constraint)) {
    point.gaps.push_back(gap.value());
    point.gap = std::max(point.gap.value_or(0), std::abs(*gap));
  }
  return point;
}

/// Trains one model for each strength and weight decay, and chooses among them.
template <DifferentiableModel Model>
class TradeOffSearch {
  using Scalar = typename Model::Scalar;

 public:
  TradeOffSearch(const FairTask& task, const RowsRef<Scalar>& rows, const Model& start)
      : task_(task), options_(task.options), rows_(rows), start_(start) {}

  FairFit<Model> run() {
    std::vector<std::vector<Trial>> ladders(options_.weight_decays.size());
    ThreadTeam(kFitFair, options_.threads).for_each(std::ssize(ladders), [&](Index k, int thread) {
      ladders[k] = climb(options_.weight_decays[k], thread == 0);
    });
    std::vector<TradeOff> curve;
    const Trial* chosen = nullptr;
    for (std::size_t rung = 0; rung < task_.strengths.size(); ++rung) {
      const Trial* best = nullptr;
      for (const std::vector<Trial>& ladder : ladders)
        if (rung < ladder.size() && (!best || criterion(ladder[rung]) > criterion(*best))) best = &ladder[rung];
      if (!best) break;
      curve.push_back(best->point);
      if (!chosen || preference(*best) > preference(*chosen)) chosen = best;
    }
    FairFit<Model> fit{chosen->fit.model, status_of(*chosen), chosen->fit.history, chosen->point, curve,
                       task_.validation};
    if (!options_.refit || stopped_ || !chosen->ranks()) return fit;
    Trial last = attempt(task_.refit_plan(), task_.all_rows(), fit.chosen.strength, fit.chosen.weight_decay, true);
    fit.status = status_of(last);
    if (stopped_ || !last.ranks()) return fit;
    fit.model = std::move(last.fit.model);
    fit.history = std::move(last.fit.history);
    fit.refitted = std::move(last.point);
    return fit;
  }

 private:
  struct Trial {
    Fit<Model> fit;
    TradeOff point;
    bool bounded;  ///< Whether a greater strength would have changed the run.

    /// Constant scores close every gap, and are no answer.
    [[nodiscard]] bool ranks() const { return fit.status != FitStatus::diverged && point.auc > 0.5 + 1e-9; }
  };

  static std::pair<bool, double> criterion(const Trial& trial) {
    double value = trial.point.auc;
    for (const double gap : trial.point.gaps) value -= trial.point.strength * std::abs(gap);
    return {trial.ranks(), value};
  }

  [[nodiscard]] bool meets(const Trial& trial) const { return trial.point.gap.value_or(0) <= options_.max_gap; }

  [[nodiscard]] std::pair<int, double> preference(const Trial& trial) const {
    if (!trial.ranks()) return {0, trial.point.auc};
    return meets(trial) ? std::pair(2, trial.point.auc) : std::pair(1, trial.point.auc - *trial.point.gap);
  }

  [[nodiscard]] FitStatus status_of(const Trial& trial) const {
    if (stopped_) return FitStatus::stopped;
    if (trial.fit.status == FitStatus::diverged) return FitStatus::diverged;
    if (!trial.ranks()) return FitStatus::no_improvement;
    return meets(trial) ? FitStatus::step_limit : FitStatus::constraint_unmet;
  }

  std::vector<Trial> climb(double weight_decay, bool reports) {
    std::vector<Trial> ladder;
    for (const double strength : task_.strengths) {
      if (stopped_) break;
      if (ladder.empty() || ladder.back().bounded) {
        ladder.push_back(attempt(task_.plan, task_.validation, strength, weight_decay, reports));
        continue;
      }
      ladder.push_back(ladder.back());
      ladder.back().point.strength = strength;
      done_ += options_.steps;
    }
    return ladder;
  }

  Trial attempt(const TrainingPlan& plan, std::span<const Index> judged, double strength, double weight_decay,
                bool reports) {
    AnyFairPenalty penalty(task_.labels, task_.constraint, strength, options_.weights);
    Fit<Model> fit = train(plan, penalty, weight_decay, reports);
    Eigen::VectorXd scores = item_scores(take_rows(rows_, judged), fit.model);
    if (!scores.allFinite()) {
      fit.status = FitStatus::diverged;
      scores.setZero();
    }
    return {std::move(fit), trade_off(task_, judged, {scores.data(), judged.size()}, strength, weight_decay),
            penalty.was_bounded()};
  }

  Fit<Model> train(const TrainingPlan& plan, AnyFairPenalty& penalty, double weight_decay, bool reports) {
    const Index runs = std::ssize(task_.strengths) * std::ssize(options_.weight_decays) + Index(options_.refit);
    Index counted = 0;
    const auto progress = [&](const Progress& run) {
      const Index done = done_ += run.done - std::exchange(counted, run.done);
      if (reports && asks_to_stop(options_.progress, {run.stage, done, runs * options_.steps})) stopped_ = true;
      return stopped_ ? Flow::stop : Flow::proceed;
    };
    AucLoss loss(task_.labels);
    TrainOptions settings = task_.train_options(weight_decay);
    settings.progress = progress;
    return fit_batches(kFitFair, rows_, plan, start_, refer_to_loss<Scalar>(loss), penalty.reference<Scalar>(),
                       settings);
  }

  const FairTask& task_;
  const FairOptions& options_;
  const RowsRef<Scalar>& rows_;
  const Model& start_;
  std::atomic<Index> done_ = 0;
  std::atomic<bool> stopped_ = false;
};

}  // namespace detail

/// Learns a score of high AUC under `constraint`, from `start`, in its precision. It trains a model for each strength
/// and weight decay, and returns the point of the trade-off curve with the highest validation AUC among those that meet
/// the constraint. If none does, it returns the highest AUC minus gap, as `constraint_unmet`. Otherwise it ends as
/// `step_limit`, `stopped`, `diverged`, or `no_improvement` if no model beats chance. After a `refit`, the status is
/// that of the last run, judged on all the rows.
/// @throws std::invalid_argument if the training or validation rows of a group lack a class that the constraint needs.
template <RealMatrix Matrix, DifferentiableModel Model>
[[nodiscard]] FairFit<Model> fit_fair_score(const Matrix& rows, const GroupedLabels& labels, const Model& start,
                                            const FairConstraint& constraint, const FairOptions& options = {}) {
  using Scalar = typename Model::Scalar;
  const RowsRef<Scalar> data(rows.matrix().template cast<Scalar>());
  detail::check_length(detail::kFitFair, "labels", labels.rows(), "rows", data.rows());
  detail::check_training_rows<Scalar>(detail::kFitFair, "rows", data, 4);
  const detail::FairTask task(labels, constraint, options);
  return detail::TradeOffSearch<Model>(task, data, start).run();
}

/// The same from a random network with the layers of `options.hidden`. Standardise the columns first.
template <RealMatrix Matrix, class Scalar = typename Matrix::Scalar>
[[nodiscard]] FairFit<Network<Scalar>> fit_fair_score(const Matrix& rows, const GroupedLabels& labels,
                                                      const FairConstraint& constraint,
                                                      const FairOptions& options = {}) {
  const NetworkShape shape{.inputs = rows.cols(), .hidden = options.hidden};
  return fit_fair_score(rows, labels, random_network<Scalar>(shape, {.seed = options.seed}), constraint, options);
}

}  // namespace pairrank
