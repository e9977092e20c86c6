#pragma once
// Algorithms 2 and 3 as penalties for `fit_model`. The plan must hold out `adaptation` rows for them.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/fairness/detail/multiplier.hpp>
#include <pairrank/fairness/grouped_scores.hpp>
#include <pairrank/fairness/losses.hpp>

namespace pairrank {

/// How a penalty's multipliers answer the exact gaps that it measures on the adaptation rows.
enum class MultiplierRule {
  proportional,  ///< Each moves by `multiplier_rate` times its gap, and is damped. It settles in far fewer steps.
  sign,          ///< The thesis's: each moves by `multiplier_rate` times its strength, in the gap's direction.
};

struct AucPenaltyOptions {
  double strength = 1;  ///< Lambda: the most AUC that a unit of gap is worth.
  MultiplierRule rule = MultiplierRule::proportional;
  double multiplier_rate = 0.2;
  double bandwidth = 0.5;  ///< This and the next two are those of `SmoothedAucOptions`.
  Index pairs = 0;
  std::uint64_t seed = 0;
  std::vector<double> weights{};  ///< One for each row of the data, or none. They fix the shares in the mixtures.
  double slack = 0;               ///< The gap that the proportional rule leaves open.
};

struct RocPenaltyOptions {
  double strength = 1;
  MultiplierRule rule = MultiplierRule::proportional;
  double multiplier_rate = 0.1;
  double bandwidth = 0.2;  ///< Of the sigmoid at each threshold, in standard deviations of the scores.
  /// If above 0, thresholds start at 0 and move by this, in turns with the multipliers, as in the thesis. Otherwise
  /// each adaptation puts them midway between the two groups' quantiles.
  double threshold_rate = 0;
  std::vector<double> level_strengths{};  ///< In place of `strength`, one for each level, the negatives' first.
};

namespace detail {

template <Real Scalar>
CellScores scores_by_cell(const SmoothedCells<Scalar>& batch) {
  CellScores cells(batch.totals().size());
  for (Index cell = 0; cell < std::ssize(cells); ++cell) {
    cells[cell].reserve(batch.scores(cell).size());
    for (Index i = 0; i < batch.scores(cell).size(); ++i)
      cells[cell].push_back({batch.scores(cell)[i], batch.weights(cell)[i]});
  }
  return cells;
}

inline void move_multiplier(Multiplier& multiplier, double gap, MultiplierRule rule, double step, Index groups,
                            double slack = 0) {
  constexpr double kDamping = 2;
  if (rule == MultiplierRule::sign) return multiplier.follow_sign(gap, step);
  const double gain = 2 * step / double(groups);  // a group's gaps with all the others act together
  multiplier.follow_gap(gap, gain, kDamping * gain, slack);
}

/// The multipliers of a penalty, in the order of `GroupedScores::gaps`.
class MultiplierList {
 public:
  /// Each lies between minus and plus its strength, and has the sign of the gap that it is closing.
  [[nodiscard]] std::vector<double> multipliers() const {
    std::vector<double> values;
    values.reserve(multipliers_.size());
    for (const Multiplier& multiplier : multipliers_) values.push_back(multiplier.value());
    return values;
  }
  /// Whether a greater strength would have changed the run so far.
  [[nodiscard]] bool was_bounded() const { return std::ranges::any_of(multipliers_, &Multiplier::was_bounded); }

 protected:
  std::vector<Multiplier> multipliers_;
};

}  // namespace detail

/// Algorithm 2: for each two groups, a multiplier times the smoothed gap of an AUC constraint. A term that needs a
/// class which a batch lacks is left out of that step. Models `BatchLoss`.
class AucPenalty : public detail::MultiplierList {
 public:
  /// `labels` has an entry for each row of the data.
  /// @throws std::invalid_argument if there is one group, or a group lacks a class that the constraint needs.
  AucPenalty(GroupedLabels labels, const AucConstraint& constraint, const AucPenaltyOptions& options = {})
      : labels_(std::move(labels)), options_(options) {
    detail::check_several_groups(kName, labels_.names());
    detail::check_zero_or_more(kName, "strength", options.strength);
    detail::check_zero_or_more(kName, "slack", options.slack);
    detail::check_above_zero(kName, "multiplier_rate", options.multiplier_rate);
    detail::check_smoothing(kName, smoothing());
    const auto totals = detail::cell_totals(labels_, detail::weights_or_ones(kName, options.weights, labels_.rows()));
    for (const GroupPair pair : detail::all_group_pairs(labels_.groups())) {
      gaps_.push_back(detail::auc_terms(kName, constraint, pair, totals));
      detail::check_term_cells(kName, labels_.names(), totals, gaps_.back());
      multipliers_.emplace_back(options.strength);
    }
  }

  template <Real Scalar>
  double operator()(const Batch<Scalar>& batch, BatchGradient<Scalar>& gradient) const {
    detail::SmoothedCells cells(kName, batch, labels_, detail::CellSplit::groups);
    const double value = detail::add_auc_terms(cells, combined_, smoothing(), batch.step);
    cells.add_gradient(gradient.scores);
    return value;
  }

  /// A multiplier whose gap these rows cannot measure stays as it is.
  template <Real Scalar>
  void adapt(const Batch<Scalar>& batch) {
    const detail::SmoothedCells cells(kName, batch, labels_, detail::CellSplit::groups);
    follow(detail::tally_cells(kName, detail::scores_by_cell(cells)));
  }

 private:
  static constexpr std::string_view kName = "AucPenalty";

  [[nodiscard]] SmoothedAucOptions smoothing() const { return {options_.bandwidth, options_.pairs, options_.seed}; }

  void follow(const GroupedScores& measured) {
    const Index cells = 2 * labels_.groups();
    std::vector<double> weights(cells * cells);
    for (Index k = 0; k < std::ssize(gaps_); ++k) {
      if (const auto gap = sum_of_terms(measured, gaps_[k]))
        detail::move_multiplier(multipliers_[k], *gap, options_.rule, options_.multiplier_rate, labels_.groups(),
                                options_.slack);
      for (const detail::AucTerm& term : gaps_[k])
        weights[term.lower * cells + term.higher] += multipliers_[k].value() * term.weight;
    }
    // Merged, so that a step meets each pair of rows once however many groups there are.
    combined_.clear();
    for (Index lower = 0; lower < cells; ++lower)
      for (Index higher = lower + 1; higher < cells; ++higher)
        if (const double weight = weights[lower * cells + higher] - weights[higher * cells + lower]; weight != 0)
          combined_.push_back({lower, higher, weight});
  }

  GroupedLabels labels_;
  AucPenaltyOptions options_;
  std::vector<detail::AucTerms> gaps_;
  detail::AucTerms combined_;
};

/// Algorithm 3: for each two groups and each level, a multiplier times the gap between their smoothed shares above a
/// threshold. It standardises each batch's scores itself, so a model cannot escape by drifting away from the
/// thresholds. A gap that needs a class which a batch lacks is left out of that step. Models `BatchLoss`.
class RocPenalty : public detail::MultiplierList {
 public:
  /// @throws std::invalid_argument if there is one group, a group lacks a side that has levels, there is no level, or
  /// one is outside (0, 1).
  RocPenalty(GroupedLabels labels, const RocLevels& levels, RocPenaltyOptions options = {})
      : labels_(std::move(labels)), options_(std::move(options)) {
    std::vector<double> all = levels.negatives;
    all.insert(all.end(), levels.positives.begin(), levels.positives.end());
    check_arguments(levels, std::ssize(all));
    const auto totals = detail::cell_totals(labels_, {});
    for (const GroupPair pair : detail::all_group_pairs(labels_.groups()))
      for (Index k = 0; k < std::ssize(all); ++k) {
        const ClassSide side = k < std::ssize(levels.negatives) ? ClassSide::negatives : ClassSide::positives;
        gaps_.push_back({detail::cell_of(side, pair.first), detail::cell_of(side, pair.second), all[k]});
        for (const Index cell : {gaps_.back().first, gaps_.back().second})
          detail::check_cell(kName, labels_.names(), totals, cell);
        multipliers_.emplace_back(options_.level_strengths.empty() ? options_.strength : options_.level_strengths[k]);
      }
  }

  template <Real Scalar>
  double operator()(const Batch<Scalar>& batch, BatchGradient<Scalar>& gradient) const {
    detail::SmoothedCells cells(kName, batch, labels_, detail::CellSplit::groups);
    cells.standardise();
    double value = 0;
    for (Index k = 0; k < std::ssize(gaps_); ++k) {
      const Gap& gap = gaps_[k];
      const double multiplier = multipliers_[k].value();
      if (multiplier == 0 || !cells.has(gap.first) || !cells.has(gap.second)) continue;
      value += cells.add_share_above(gap.second, gap.threshold, options_.bandwidth, multiplier);
      value += cells.add_share_above(gap.first, gap.threshold, options_.bandwidth, -multiplier);
    }
    cells.add_gradient(gradient.scores);
    return value;
  }

  /// A multiplier whose gap these rows cannot measure stays as it is.
  template <Real Scalar>
  void adapt(const Batch<Scalar>& batch) {
    detail::SmoothedCells cells(kName, batch, labels_, detail::CellSplit::groups);
    cells.standardise();
    std::vector<detail::Tally> tallies;
    for (auto& cell : detail::scores_by_cell(cells)) tallies.push_back(detail::Tally::of_weighted(std::move(cell)));
    for (Index k = 0; k < std::ssize(gaps_); ++k)
      if (cells.has(gaps_[k].first) && cells.has(gaps_[k].second))
        follow(gaps_[k], multipliers_[k], tallies[gaps_[k].first], tallies[gaps_[k].second]);
  }

 private:
  static constexpr std::string_view kName = "RocPenalty";

  struct Gap {
    Index first;
    Index second;
    double level;
    double threshold = 0;
  };

  void check_arguments(const RocLevels& levels, Index count) const {
    detail::check_several_groups(kName, labels_.names());
    detail::check_roc_levels(kName, levels);
    if (count == 0) reject(kName, "there is no level", cure("pass one for the negatives or for the positives"));
    detail::check_zero_or_more(kName, "strength", options_.strength);
    detail::check_above_zero(kName, "multiplier_rate", options_.multiplier_rate);
    detail::check_above_zero(kName, "bandwidth", options_.bandwidth);
    detail::check_zero_or_more(kName, "threshold_rate", options_.threshold_rate);
    detail::check_weights(kName, "level_strengths", options_.level_strengths);
    if (!options_.level_strengths.empty() && std::ssize(options_.level_strengths) != count)
      reject(kName, option("level_strengths"), " has ", options_.level_strengths.size(), " entries for ", count,
             " levels", cure("pass one for each"));
  }

  void follow(Gap& gap, detail::Multiplier& multiplier, const detail::Tally& first, const detail::Tally& second) const {
    const auto move = [&](double by) {
      detail::move_multiplier(multiplier, by, options_.rule, options_.multiplier_rate, labels_.groups());
    };
    if (options_.threshold_rate == 0) {
      const auto quantile = [&](const detail::Tally& cell) { return cell.score(cell.entries_within(gap.level)); };
      gap.threshold = (quantile(first) + quantile(second)) / 2;
      return move(detail::share_at_level(first, second, gap.level) - gap.level);
    }
    const auto passed = [&](const detail::Tally& cell) { return cell.weight_above(gap.threshold) / cell.total(); };
    const double difference = passed(second) - passed(first);
    const double excess = passed(second) + passed(first) - 2 * gap.level;
    if (std::abs(excess) <= std::abs(difference)) return move(difference);
    gap.threshold += std::copysign(options_.threshold_rate, excess);
  }

  GroupedLabels labels_;
  RocPenaltyOptions options_;
  std::vector<Gap> gaps_;
};

}  // namespace pairrank
