#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <pairrank/core/threads.hpp>
#include <pairrank/fairness/fair_options.hpp>
#include <pairrank/fairness/penalties.hpp>
#include <pairrank/learn/batch.hpp>
#include <pairrank/learn/detail/optimise/dealt_batches.hpp>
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

inline constexpr std::string_view kFitFair = "fit_fair_score";

/// The penalty of any constraint at one strength.
class AnyFairPenalty {
 public:
  AnyFairPenalty(const GroupedLabels& labels, const FairConstraint& constraint, double strength,
                 std::span<const double> weights, double slack) {
    const AucPenaltyOptions options{.strength = strength, .weights = {weights.begin(), weights.end()}, .slack = slack};
    if (const auto* parity = std::get_if<AucParity>(&constraint)) auc_.emplace(labels, *parity, options);
    if (const auto* gamma = std::get_if<Gamma>(&constraint)) auc_.emplace(labels, *gamma, options);
    if (const auto* levels = std::get_if<RocLevels>(&constraint))
      roc_.emplace(labels, *levels, RocPenaltyOptions{.strength = strength});
    idle_ = strength == 0;
  }

  template <Real Scalar>
  [[nodiscard]] LossRef<Scalar> reference() {
    if (idle_ || (!auc_ && !roc_)) return {};
    return auc_ ? refer_to_loss<Scalar>(*auc_) : refer_to_loss<Scalar>(*roc_);
  }
  [[nodiscard]] bool was_bounded() const {
    return idle_ || (auc_ && auc_->was_bounded()) || (roc_ && roc_->was_bounded());
  }

 private:
  std::optional<AucPenalty> auc_;
  std::optional<RocPenalty> roc_;
  bool idle_;
};

/// All that `fit_fair_score` settles from the labels and the options: the rows, how they are drawn, and the grid.
class FairTask {
 public:
  FairTask(const GroupedLabels& grouped, const FairConstraint& wanted, const FairOptions& settings)
      : labels(grouped), constraint(wanted), options(settings), strengths(settings.strengths) {
    check_options();
    plan.weights = weights_ = weights_or_ones(kFitFair, options.weights, labels.rows());
    if (std::holds_alternative<NoConstraint>(constraint)) strengths = {0};
    std::ranges::sort(strengths);
    validation = options.validation.empty()
                     ? split_within_classes(labels.cells(), {options.validation_share, options.seed}).held_out
                     : options.validation;
    std::vector<Index> training = planned_training_rows(kFitFair, {.validation = validation}, labels.rows());
    for (auto* rows : {&training, &validation}) std::erase_if(*rows, [&](Index row) { return weights_[row] == 0; });
    check_cells(training, "training rows");
    check_cells(validation, "validation rows");
    plan.training = evened(training, 0.5, plan);
    plan.adaptation_size = draw_size(validation);
    plan.adaptation = plan.adaptation_size > 0 ? evened(validation, 1, plan) : validation;
  }

  /// Those of weight above 0.
  [[nodiscard]] std::vector<Index> all_rows() const {
    std::vector<Index> rows = detail::all_rows(labels.rows());
    std::erase_if(rows, [&](Index row) { return weights_[row] == 0; });
    return rows;
  }

  /// The gap that training aims at. It is 0 if chance alone could take up all of `max_gap`.
  [[nodiscard]] double slack() const {
    std::vector<double> sizes(2 * labels.groups());
    for (const Index row : validation) ++sizes[labels.cells()[row]];
    double variance = 0;  // of an AUC gap, for scores that know nothing
    for (const double size : sizes) variance += 1 / (12 * std::max(size, 1.0));
    return std::sqrt(variance) < options.max_gap ? options.gap_share * options.max_gap : 0;
  }

  [[nodiscard]] TrainingPlan refit_plan() const {
    TrainingPlan all{.weights = weights_};
    all.adaptation = all.training = evened(all_rows(), 0.5, all);
    all.adaptation_size = draw_size(all.adaptation);
    return closely_measured(std::move(all));
  }

  /// The noise of an adaptation's draw is left in the gaps at the end of a run. It is quartered for a last run.
  static TrainingPlan closely_measured(TrainingPlan chosen) {
    constexpr Index kLargerDraw = 16;
    chosen.adaptation_size *= kLargerDraw;
    if (chosen.adaptation_size >= std::ssize(chosen.adaptation)) chosen.adaptation_size = 0;
    return chosen;
  }

  [[nodiscard]] TrainOptions train_options(double weight_decay) const {
    return {.steps = options.steps,
            .batch_size = options.batch_size,
            .learning_rate = options.learning_rate,
            .schedule = RateSchedule::cosine,
            .weight_decay = weight_decay,
            .adapt_every = options.adapt_every,
            .seed = options.seed};
  }

  /// `scores` are those of `rows`.
  [[nodiscard]] GroupedScores measure(std::span<const Index> rows, std::span<const double> scores) const {
    CellScores cells(2 * labels.groups());
    for (Index i = 0; i < std::ssize(scores); ++i)
      cells[labels.cells()[rows[i]]].push_back({scores[i], weights_[rows[i]]});
    return tally_cells(kFitFair, std::move(cells));
  }

  const GroupedLabels& labels;
  const FairConstraint& constraint;
  const FairOptions& options;
  std::vector<double> strengths;  ///< Ascending.
  std::vector<Index> validation;
  TrainingPlan plan;

 private:
  void check_options() const {
    if (options.strengths.empty() || options.weight_decays.empty())
      reject(kFitFair, option("strengths"), " or ", option("weight_decays"), " is empty",
             cure("pass at least one value of each"));
    for (const double strength : options.strengths) check_zero_or_more(kFitFair, "strengths", strength);
    for (const double decay : options.weight_decays) check_zero_or_more(kFitFair, "weight_decays", decay);
    check_zero_or_more(kFitFair, "max_gap", options.max_gap);
    check_rate(kFitFair, "gap_share", options.gap_share);
    check_at_least(kFitFair, "steps", options.steps, 1);
    check_at_least(kFitFair, "batch_size", options.batch_size, 2);
    constexpr Index kLargestBatch = 1 << 15;
    if (options.batch_size > kLargestBatch)
      reject(kFitFair, option("batch_size"), " is ", options.batch_size, ", and a step's time grows as its square",
             cure("pass at most ", kLargestBatch));
    check_level(kFitFair, "validation_share", options.validation_share);
    if (!std::holds_alternative<NoConstraint>(constraint)) check_several_groups(kFitFair, labels.names());
    if (const auto* levels = std::get_if<RocLevels>(&constraint)) check_roc_levels(kFitFair, *levels);
  }

  /// How many of `rows` an adaptation draws, to keep the adaptations to a small part of the run; 0 for all of them.
  [[nodiscard]] Index draw_size(std::span<const Index> rows) const {
    const Index affordable = std::max<Index>(options.batch_size * options.adapt_every / 4, 500 * labels.groups());
    return std::ssize(rows) > affordable ? affordable : 0;
  }

  /// Refuses rows on which the AUC or a gap would be undefined.
  void check_cells(std::span<const Index> rows, std::string_view which) const {
    const GroupedScores found = measure(rows, std::vector<double>(rows.size()));
    if (!found.auc()) reject(kFitFair, "the ", which, " lack a class", cure("pass more rows of both classes"));
    std::vector<double> totals;
    for (const Tally& cell : tallies_of(found)) totals.push_back(cell.total());
    const std::vector<double> all = cell_totals(labels, weights_);
    for (const GroupPair pair : all_group_pairs(labels.groups())) {
      AucTerms terms;
      if (const auto* parity = std::get_if<AucParity>(&constraint)) terms = auc_terms(kFitFair, *parity, pair, all);
      if (const auto* gamma = std::get_if<Gamma>(&constraint)) terms = auc_terms(kFitFair, *gamma, pair, all);
      if (const auto* levels = std::get_if<RocLevels>(&constraint)) {
        const auto [h0, h1, g0, g1] = AucTermWriter::cells_of(pair);
        if (!levels->negatives.empty()) terms.push_back({h0, h1, 1});
        if (!levels->positives.empty()) terms.push_back({g0, g1, 1});
      }
      check_term_cells(kFitFair, labels.names(), totals, terms, which);
    }
  }

  /// Lists the rows of small cells several times, each at a fraction of its weight, so that a uniform draw measures
  /// their gaps with less noise and no bias. With `power` 1 the cells come out about even.
  std::vector<Index> evened(std::span<const Index> rows, double power, TrainingPlan& weighed) const {
    constexpr double kMostRepeats = 32;
    std::vector<double> sizes(2 * labels.groups());
    for (const Index row : rows) ++sizes[labels.cells()[row]];
    const double largest = std::ranges::max(sizes);
    std::vector<Index> pool;
    for (const Index row : rows) {
      const double repeats = std::min(std::round(std::pow(largest / sizes[labels.cells()[row]], power)), kMostRepeats);
      pool.insert(pool.end(), std::size_t(repeats), row);
      weighed.weights[row] = weights_[row] / repeats;
    }
    return pool;
  }

  std::vector<double> weights_;
};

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
template <DifferentiableModel Model, class Place = OneProcess>
class TradeOffSearch {
  using Scalar = typename Model::Scalar;

 public:
  TradeOffSearch(const FairTask& task, const RowsRef<Scalar>& rows, const Model& start, Place place = {})
      : task_(task), options_(task.options), rows_(rows), start_(start), place_(std::move(place)) {}

  FairFit<Model> run() {
    std::vector<std::vector<Trial>> ladders(options_.weight_decays.size());
    const int threads = place_.processes() > 1 ? 1 : options_.threads;  // processes must exchange in one order
    ThreadTeam(kFitFair, threads).for_each(std::ssize(ladders), [&](Index k, int thread) {
      ladders[k] = climb(options_.weight_decays[k], thread == 0);
    });
    std::vector<Trial*> rungs;
    Trial* chosen = nullptr;
    for (std::size_t rung = 0; rung < task_.strengths.size(); ++rung) {
      Trial* best = nullptr;
      for (std::vector<Trial>& ladder : ladders)
        if (rung < ladder.size() && (!best || criterion(ladder[rung]) > criterion(*best))) best = &ladder[rung];
      if (!best) break;
      rungs.push_back(best);
      if (!chosen || preference(*best) > preference(*chosen)) chosen = best;
    }
    if (!options_.refit && is_unmet(*chosen) && retry_closely(*rungs.back()) > preference(*chosen))
      chosen = rungs.back();
    FairFit<Model> fit{chosen->fit.model, status_of(*chosen), chosen->fit.history, chosen->point, {}, task_.validation};
    for (const Trial* best : rungs) fit.curve.push_back(best->point);
    if (!options_.refit || stopped_ || !chosen->ranks()) return fit;
    Trial last = refit(fit.chosen);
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

  [[nodiscard]] bool is_unmet(const Trial& trial) const { return status_of(trial) == FitStatus::constraint_unmet; }

  /// A run that steered by draws of the rows may miss the constraint by their noise alone. Returns its new preference.
  std::pair<int, double> retry_closely(Trial& trial) {
    if (trial.point.strength == 0 || task_.plan.adaptation_size == 0) return preference(trial);
    Trial again = attempt(FairTask::closely_measured(task_.plan), task_.validation, trial.point.strength,
                          trial.point.weight_decay, true);
    if (!stopped_ && preference(again) > preference(trial)) trial = std::move(again);
    return preference(trial);
  }

  /// A strength that sufficed for the validation rows may hold the multipliers back on all the rows.
  Trial refit(const TradeOff& chosen) {
    const auto at = [&](double strength) {
      return attempt(task_.refit_plan(), task_.all_rows(), strength, chosen.weight_decay, true);
    };
    Trial last = at(chosen.strength);
    if (!is_unmet(last) || !last.bounded || chosen.strength == task_.strengths.back()) return last;
    Trial stronger = at(task_.strengths.back());
    return preference(stronger) > preference(last) ? stronger : last;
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
    AnyFairPenalty penalty(task_.labels, task_.constraint, strength, options_.weights, task_.slack());
    Fit<Model> fit = train(plan, penalty, weight_decay, reports);
    Eigen::VectorXd scores = place_.outputs(rows_, judged, fit.model).col(0).template cast<double>();
    if (!scores.allFinite()) {
      fit.status = FitStatus::diverged;
      scores.setZero();
    }
    return {std::move(fit), trade_off(task_, judged, {scores.data(), judged.size()}, strength, weight_decay),
            penalty.was_bounded()};
  }

  Fit<Model> train(const TrainingPlan& plan, AnyFairPenalty& penalty, double weight_decay, bool reports) {
    const Index runs = std::ssize(task_.strengths) * std::ssize(options_.weight_decays) + Index(options_.refit);
    const Index total = runs * options_.steps;
    Index counted = 0;
    const auto progress = [&](const Progress& run) {
      const Index done = done_ += run.done - std::exchange(counted, run.done);
      if (reports && asks_to_stop(options_.progress, {run.stage, std::min(done, total), total})) stopped_ = true;
      return stopped_ ? Flow::stop : Flow::proceed;
    };
    AucLoss loss(task_.labels);
    TrainOptions settings = task_.train_options(weight_decay);
    settings.progress = progress;
    return place_.fit(kFitFair, rows_, plan, start_, refer_to_loss<Scalar>(loss), penalty.reference<Scalar>(),
                      settings);
  }

  const FairTask& task_;
  const FairOptions& options_;
  const RowsRef<Scalar>& rows_;
  const Model& start_;
  Place place_;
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

/// The same by repartitioned SGD: at each step every worker draws a batch among the rows that it holds.
///
/// Each process passes its own `shard` of the rows. The labels and the options are those of ALL the rows, as
/// `join_shards` gives them. All get the same fit, which depends on the number of workers but not on where they run.
/// What one process throws, all throw.
template <RealMatrix Matrix, DifferentiableModel Model, Workers W>
[[nodiscard]] FairFit<Model> fit_fair_score(const Matrix& shard, const GroupedLabels& labels, const Model& start,
                                            const FairConstraint& constraint, const W& workers,
                                            FairOptions options = {}) {
  using Scalar = typename Model::Scalar;
  return detail::on_workers(workers, [&](detail::Cluster& cluster) {
    const RowsRef<Scalar> data(shard.matrix().template cast<Scalar>());
    detail::Digest settings;
    settings.add(constraint.index(), options.max_gap, options.gap_share, options.refit, options.weight_decays.size());
    for (const double strength : options.strengths) settings.add(strength);
    const detail::Shards shards =
        detail::checked_shards<Scalar>(cluster, detail::kFitFair, data, labels.cells(), settings);
    options.progress = detail::stopping_together(cluster, options.progress);
    const detail::FairTask task(labels, constraint, options);
    return detail::TradeOffSearch<Model, detail::OnWorkers>(task, data, start, {cluster, shards, options.batch_size})
        .run();
  });
}

}  // namespace pairrank
