#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <pairrank/core/interval.hpp>
#include <pairrank/fairness/detail/auc_terms.hpp>
#include <pairrank/learn/detail/row_checks.hpp>
#include <pairrank/roc/roc_curve.hpp>

namespace pairrank {
namespace detail {

/// The AUC between two cells that are not empty.
using AucBetween = std::function<double(Index lower, Index higher)>;

inline void check_level_range(std::string_view function, Interval range) {
  check_rate(function, "range", range.low);
  check_rate(function, "range", range.high);
  if (range.low >= range.high)
    reject(function, option("range"), " is from ", range.low, " to ", range.high, cure("pass the lower level first"));
}

/// The share of `other` above the threshold that `level` of `reference` passes. Tied scores pass in proportion.
inline double share_at_level(const Tally& reference, const Tally& other, double level) {
  const Index passed = reference.entries_within(level);
  if (passed == reference.size()) return 1;
  const double threshold = reference.score(passed);
  const double above = reference.weight_above(threshold);
  const double along = (level * reference.total() - above) / (reference.weight_at_least(threshold) - above);
  return std::lerp(other.weight_above(threshold), other.weight_at_least(threshold), std::clamp(along, 0.0, 1.0)) /
         other.total();
}

}  // namespace detail

/// Scores sorted by class and group, from `grouped_scores`: the exact fairness measures. A tie counts one half. A
/// measure that needs a class that a group lacks has no value.
class GroupedScores {
 public:
  /// Use `grouped_scores`.
  explicit GroupedScores(std::vector<detail::Tally> cells, const detail::AucBetween& known = {})
      : cells_(std::move(cells)) {
    const Index count = std::ssize(cells_);
    for (const detail::Tally& cell : cells_) totals_.push_back(cell.total());
    leads_.assign(count, std::vector<double>(count));
    for (Index lower = 0; lower < count; ++lower)
      for (Index higher = lower + 1; higher < count; ++higher) {
        if (totals_[lower] == 0 || totals_[higher] == 0) continue;
        leads_[lower][higher] = (known ? known(lower, higher) : between(lower, higher)->auc()) - 0.5;
        leads_[higher][lower] = -leads_[lower][higher];
      }
  }

  [[nodiscard]] Index groups() const { return std::ssize(cells_) / 2; }

  /// Of all the positives against all the negatives.
  [[nodiscard]] std::optional<double> auc() const {
    const detail::AucTerms terms = detail::AucTermWriter(totals_).overall();
    return plus_half(terms.empty() ? std::nullopt : sum_of(terms));
  }

  /// Of the positives of one group against the negatives of the same or another.
  [[nodiscard]] std::optional<double> auc(Index negatives_group, Index positives_group) const {
    for (const Index group : {negatives_group, positives_group})
      if (group < 0 || group >= groups())
        reject("auc", "there is no group ", group, cure("pass a number from 0 to ", groups() - 1));
    return plus_half(sum_of({{detail::cell_of(ClassSide::negatives, negatives_group),
                              detail::cell_of(ClassSide::positives, positives_group), 1}}));
  }

  /// The signed gap of a constraint. C_l is that of the `Gamma` whose only weight is a 1 in place l.
  [[nodiscard]] std::optional<double> auc_gap(const AucConstraint& constraint, GroupPair pair = {}) const {
    return sum_of(detail::auc_terms("auc_gap", constraint, pair, totals_));
  }

  /// Delta_H or Delta_G: the share of the second group's side above the threshold that `level` of the first group's
  /// passes, minus `level`. Scores tied at that threshold pass in proportion, so equal laws have no gap. O(log n).
  /// @throws std::invalid_argument if `level` is outside (0, 1).
  [[nodiscard]] std::optional<double> roc_gap(ClassSide side, double level, GroupPair pair = {}) const {
    detail::check_level("roc_gap", "level", level);
    const auto [first, second] = cells_of("roc_gap", side, pair);
    if (totals_[first] == 0 || totals_[second] == 0) return std::nullopt;
    return detail::share_at_level(cells_[first], cells_[second], level) - level;
  }

  /// The supremum of |`roc_gap`| over the levels of `range`. Over all of them it is the Kolmogorov distance. O(n).
  [[nodiscard]] std::optional<double> sup_roc_gap(ClassSide side, Interval range = {0, 1}, GroupPair pair = {}) const {
    detail::check_level_range("sup_roc_gap", range);
    const auto [first, second] = cells_of("sup_roc_gap", side, pair);
    const auto curve = between(first, second);
    if (!curve) return std::nullopt;
    double largest = 0;
    for (const double end : {range.low, range.high})
      largest = std::max(largest, std::abs(detail::share_at_level(cells_[first], cells_[second], end) - end));
    detail::for_each_segment(data_of(*curve), [&](const detail::Vertex&, const detail::Vertex& vertex) {
      const double level = vertex.impostor / totals_[first];
      if (level > range.low && level <= range.high)
        largest = std::max(largest, std::abs(vertex.genuine / totals_[second] - level));
      return level <= range.high;
    });
    return largest;
  }

  /// The signed gaps of a constraint: for each two groups in turn, one, or one for each level, negatives first.
  [[nodiscard]] std::vector<std::optional<double>> gaps(const FairConstraint& constraint) const {
    std::vector<std::optional<double>> all;
    if (!std::holds_alternative<NoConstraint>(constraint)) detail::check_group_pair("gaps", {}, groups());
    for (const GroupPair pair : detail::all_group_pairs(groups())) {
      if (const auto* parity = std::get_if<AucParity>(&constraint)) all.push_back(auc_gap(*parity, pair));
      if (const auto* gamma = std::get_if<Gamma>(&constraint)) all.push_back(auc_gap(*gamma, pair));
      if (const auto* levels = std::get_if<RocLevels>(&constraint)) {
        for (const double level : levels->negatives) all.push_back(roc_gap(ClassSide::negatives, level, pair));
        for (const double level : levels->positives) all.push_back(roc_gap(ClassSide::positives, level, pair));
      }
    }
    return all;
  }

  /// For the library's own measures.
  friend const std::vector<detail::Tally>& tallies_of(const GroupedScores& scores) { return scores.cells_; }
  friend std::optional<double> sum_of_terms(const GroupedScores& scores, const detail::AucTerms& terms) {
    return scores.sum_of(terms);
  }

 private:
  static std::optional<double> plus_half(std::optional<double> lead) {
    return lead ? std::optional(*lead + 0.5) : std::nullopt;
  }

  [[nodiscard]] std::pair<Index, Index> cells_of(std::string_view function, ClassSide side, GroupPair pair) const {
    detail::check_group_pair(function, pair, groups());
    return {detail::cell_of(side, pair.first), detail::cell_of(side, pair.second)};
  }

  [[nodiscard]] std::optional<RocCurve> between(Index lower, Index higher) const {
    if (totals_[lower] == 0 || totals_[higher] == 0) return std::nullopt;
    return RocCurve({.genuine = cells_[higher], .impostor = cells_[lower]});
  }

  [[nodiscard]] std::optional<double> sum_of(const detail::AucTerms& terms) const {
    double sum = 0;
    for (const detail::AucTerm& term : terms) {
      if (totals_[term.lower] == 0 || totals_[term.higher] == 0) return std::nullopt;
      sum += term.weight * leads_[term.lower][term.higher];
    }
    return sum;
  }

  std::vector<detail::Tally> cells_;
  std::vector<double> totals_;
  std::vector<std::vector<double>> leads_;  ///< AUC(row's cell, column's cell) - 1/2.
};

namespace detail {

using CellScores = std::vector<std::vector<WeightedScore<double>>>;

/// Rows of weight 0 are left out.
template <NumberRange Scores>
CellScores scores_by_cell(std::string_view function, const Scores& scores, const GroupedLabels& labels,
                          std::span<const double> weights) {
  check_length(function, "scores", Index(std::size(scores)), "labels", labels.rows());
  check_scores(function, "scores", scores);
  const std::vector<double> all = weights_or_ones(function, weights, labels.rows());
  CellScores cells(2 * labels.groups());
  Index row = 0;
  for (const auto score : scores) {
    if (all[row] > 0) cells[labels.cells()[row]].push_back({double(score), all[row]});
    ++row;
  }
  return cells;
}

inline GroupedScores tally_cells(std::string_view function, CellScores cells) {
  std::vector<Tally> tallies;
  for (auto& cell : cells) tallies.push_back(tally_weighted<false>(function, std::move(cell)).tally);
  return GroupedScores(std::move(tallies));
}

}  // namespace detail

/// Sorts the scores, with optional sample weights, in O(n (log n + groups)) time.
/// @throws std::invalid_argument if a score is NaN or a length differs from that of `labels`.
template <NumberRange Scores>
[[nodiscard]] GroupedScores grouped_scores(const Scores& scores, const GroupedLabels& labels,
                                           std::span<const double> weights = {}) {
  return detail::tally_cells("grouped_scores", detail::scores_by_cell("grouped_scores", scores, labels, weights));
}

/// The `Gamma` of a named constraint between two groups. Most depend on the shares of the classes and groups.
/// @throws std::invalid_argument unless there are two groups, each with both classes.
[[nodiscard]] inline Gamma gamma_of(AucParity parity, const GroupedLabels& labels,
                                    std::span<const double> weights = {}) {
  if (labels.groups() != 2) reject("gamma_of", "there are ", labels.groups(), " groups", cure("pass the rows of two"));
  const auto totals = detail::cell_totals(labels, detail::weights_or_ones("gamma_of", weights, labels.rows()));
  for (Index cell = 0; cell < 4; ++cell) detail::check_cell("gamma_of", labels.names(), totals, cell);
  const auto place = [](Index cell) { return cell % 2 * 2 + cell / 2; };
  detail::MixtureWeights sums{};
  for (const detail::AucTerm& term : detail::auc_terms("gamma_of", parity, {}, totals))
    sums[place(term.lower)][place(term.higher)] += term.weight;
  return detail::gamma_of_weights(sums);
}

}  // namespace pairrank
