#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include <pairrank/fairness/fair_options.hpp>
#include <pairrank/fairness/penalties.hpp>
#include <pairrank/learn/detail/optimise/batch_objective.hpp>
#include <pairrank/learn/training_plan.hpp>

namespace pairrank::detail {

inline constexpr std::string_view kFitFair = "fit_fair_score";

/// The penalty of any constraint at one strength.
class AnyFairPenalty {
 public:
  AnyFairPenalty(const GroupedLabels& labels, const FairConstraint& constraint, double strength,
                 std::span<const double> weights) {
    const AucPenaltyOptions options{.strength = strength, .weights = {weights.begin(), weights.end()}};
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

  [[nodiscard]] TrainingPlan refit_plan() const {
    TrainingPlan all{.weights = weights_};
    all.adaptation = all.training = evened(all_rows(), 0.5, all);
    all.adaptation_size = draw_size(all.adaptation);
    return all;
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

}  // namespace pairrank::detail
