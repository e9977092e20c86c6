#pragma once

#include <cstdint>
#include <iterator>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/fairness/detail/smoothed_cells.hpp>
#include <pairrank/learn/detail/row_checks.hpp>

namespace pairrank {

/// A smoothed AUC counts sigmoid((higher - lower) / bandwidth) for a pair, in place of a win.
struct SmoothedAucOptions {
  double bandwidth = 0.5;
  Index pairs = 0;  ///< If above 0, each AUC is estimated from this many pairs, drawn anew at each step, not from all.
  std::uint64_t seed = 0;
};

namespace detail {

inline void check_smoothing(std::string_view function, const SmoothedAucOptions& options) {
  check_above_zero(function, "bandwidth", options.bandwidth);
  check_at_least(function, "pairs", options.pairs, 0);
}

template <Real Scalar>
double add_auc_terms(SmoothedCells<Scalar>& cells, const AucTerms& terms, const SmoothedAucOptions& options,
                     Index step) {
  double sum = 0;
  for (const AucTerm& term : terms)
    if (cells.has(term.lower) && cells.has(term.higher))
      sum += cells.add_auc(term, options.bandwidth, options.pairs, options.seed, step);
  return sum;
}

/// `value(cells)` and its gradient, on all the rows as one batch.
template <NumberRange Scores>
LossAndGradient<double> on_all_rows(std::string_view function, const Scores& scores, const GroupedLabels& labels,
                                    std::span<const double> weights, CellSplit split, auto&& value) {
  check_length(function, "scores", Index(std::size(scores)), "labels", labels.rows());
  RowMatrix<double> column(labels.rows(), 1);
  Index row = 0;
  for (const auto score : scores) column(row++, 0) = double(score);
  check_finite<double>(function, "scores", column);
  const std::vector<double> all_weights = weights_or_ones(function, weights, labels.rows());
  const std::vector<Index> rows = all_rows(labels.rows());
  SmoothedCells cells(function, Batch<double>{0, rows, all_weights, column}, labels, split);
  LossAndGradient<double> result{.value = value(cells), .gradient = RowMatrix<double>::Zero(labels.rows(), 1)};
  cells.add_gradient(result.gradient);
  return result;
}

}  // namespace detail

/// 1 minus the smoothed AUC of a batch. A batch of one class has the loss 1/2 and no gradient. Models `BatchLoss`.
class AucLoss {
 public:
  /// `labels` has an entry for each row of the data.
  explicit AucLoss(GroupedLabels labels, const SmoothedAucOptions& options = {})
      : labels_(std::move(labels)), options_(options) {
    detail::check_smoothing("AucLoss", options);
  }

  template <Real Scalar>
  double operator()(const Batch<Scalar>& batch, BatchGradient<Scalar>& gradient) const {
    detail::SmoothedCells cells("AucLoss", batch, labels_, detail::CellSplit::sides);
    const double value = 0.5 + detail::add_auc_terms(cells, {{0, 1, -1}}, options_, batch.step);
    cells.add_gradient(gradient.scores);
    return value;
  }

 private:
  GroupedLabels labels_;
  SmoothedAucOptions options_;
};

/// 1 minus the smoothed AUC, and its gradient with respect to the scores, in O(positives * negatives) or O(pairs).
template <NumberRange Scores>
[[nodiscard]] LossAndGradient<double> smoothed_auc_loss(const Scores& scores, const GroupedLabels& labels,
                                                        std::span<const double> weights = {},
                                                        const SmoothedAucOptions& options = {}) {
  constexpr std::string_view kName = "smoothed_auc_loss";
  detail::check_smoothing(kName, options);
  return detail::on_all_rows(kName, scores, labels, weights, detail::CellSplit::sides, [&](auto& cells) {
    if (!cells.has(0) || !cells.has(1))
      reject(kName, "the rows of a class all have weight 0", cure("give some a weight above 0"));
    return 0.5 + detail::add_auc_terms(cells, {{0, 1, -1}}, options, 0);
  });
}

/// The smoothed, signed gap of an AUC constraint, and its gradient.
/// @throws std::invalid_argument if a group lacks a class that the constraint needs.
template <NumberRange Scores>
[[nodiscard]] LossAndGradient<double> smoothed_auc_gap(const Scores& scores, const GroupedLabels& labels,
                                                       const AucConstraint& constraint, GroupPair pair = {},
                                                       std::span<const double> weights = {},
                                                       const SmoothedAucOptions& options = {}) {
  constexpr std::string_view kName = "smoothed_auc_gap";
  detail::check_smoothing(kName, options);
  return detail::on_all_rows(kName, scores, labels, weights, detail::CellSplit::groups, [&](auto& cells) {
    const detail::AucTerms terms = detail::auc_terms(kName, constraint, pair, cells.totals());
    detail::check_term_cells(kName, labels.names(), cells.totals(), terms);
    return detail::add_auc_terms(cells, terms, options, 0);
  });
}

/// A row passes a smoothed threshold by sigmoid((score - threshold) / bandwidth).
struct SmoothedThreshold {
  double threshold = 0;
  double bandwidth = 1;
};

/// The smoothed share of the second group's side that passes a threshold, minus the first's, and its gradient. O(n).
/// @throws std::invalid_argument if a group lacks that side.
template <NumberRange Scores>
[[nodiscard]] LossAndGradient<double> smoothed_roc_gap(const Scores& scores, const GroupedLabels& labels,
                                                       ClassSide side, GroupPair pair = {},
                                                       const SmoothedThreshold& at = {},
                                                       std::span<const double> weights = {}) {
  constexpr std::string_view kName = "smoothed_roc_gap";
  detail::check_group_pair(kName, pair, labels.groups());
  detail::check_above_zero(kName, "bandwidth", at.bandwidth);
  if (std::isnan(at.threshold)) reject(kName, option("threshold"), " is NaN", cure("pass a score"));
  return detail::on_all_rows(kName, scores, labels, weights, detail::CellSplit::groups, [&](auto& cells) {
    const auto share = [&](Index group, double sign) {
      detail::check_cell(kName, labels.names(), cells.totals(), detail::cell_of(side, group));
      return cells.add_share_above(detail::cell_of(side, group), at.threshold, at.bandwidth, sign);
    };
    const double first = share(pair.first, -1);
    return first + share(pair.second, 1);
  });
}

}  // namespace pairrank
