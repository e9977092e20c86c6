#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <pairrank/core/labels.hpp>
#include <pairrank/fairness/detail/auc_terms.hpp>
#include <pairrank/learn/batch.hpp>
#include <pairrank/learn/detail/row_checks.hpp>
#include <pairrank/learn/splits.hpp>
#include <pairrank/pairs/tuple_sampler.hpp>

namespace pairrank {

/// A smoothed AUC counts sigmoid((higher - lower) / bandwidth) for a pair, in place of a win.
struct SmoothedAucOptions {
  double bandwidth = 0.5;
  Index pairs = 0;  ///< If above 0, each AUC is estimated from this many pairs, drawn anew at each step, not from all.
  std::uint64_t seed = 0;
};

namespace detail {

// A batch's scores by cell, and the two smoothed quantities from which every fair loss is built.

/// Whether a batch's rows are told apart by class alone, or by class and group.
enum class CellSplit { sides, groups };

template <Real Scalar>
class SmoothedCells {
  using Array = Eigen::ArrayX<std::common_type_t<Scalar, double>>;

 public:
  SmoothedCells(std::string_view function, const Batch<Scalar>& batch, const GroupedLabels& labels, CellSplit split)
      : cells_(codes_of(function, batch.rows, batch.scores.cols(), labels, split), 2 * labels.groups()),
        totals_(cells_.classes()),
        scores_(batch.scores.rows()),
        weights_(scores_.size()),
        slopes_(Array::Zero(scores_.size())) {
    for (Index i = 0; i < scores_.size(); ++i) {
      scores_[i] = double(batch.scores(cells_.rows[i], 0));
      weights_[i] = batch.weights[cells_.rows[i]];
    }
    for (Index cell = 0; cell < cells_.classes(); ++cell) totals_[cell] = part(weights_, cell).sum();
  }

  [[nodiscard]] const std::vector<double>& totals() const { return totals_; }
  [[nodiscard]] bool has(Index cell) const { return totals_[cell] > 0; }
  [[nodiscard]] auto scores(Index cell) const { return scores_.segment(cells_.offsets[cell], size(cell)); }
  [[nodiscard]] auto weights(Index cell) const { return weights_.segment(cells_.offsets[cell], size(cell)); }

  /// To weighted mean 0 and deviation 1, before any term is added. The gradient passes through both.
  void standardise() {
    const double total = weights_.sum();
    if (total == 0) return;
    scores_ -= (weights_ * scores_).sum() / total;
    const double deviation = std::sqrt((weights_ * scores_.square()).sum() / total);
    if (deviation == 0) return;
    deviation_ = deviation;
    scores_ /= deviation;
  }

  /// `weight` times the mean of sigmoid((s - threshold) / bandwidth) over a cell. Keeps its gradient.
  double add_share_above(Index cell, double threshold, double bandwidth, double weight) {
    const Array passed = sigmoid((scores(cell) - threshold) / bandwidth);
    part(slopes_, cell) += weight / (bandwidth * totals_[cell]) * weights(cell) * passed * (1 - passed);
    return weight / totals_[cell] * (weights(cell) * passed).sum();
  }

  /// The term with sigmoid((higher - lower) / bandwidth) for a win, over all its pairs. Keeps its gradient.
  double add_auc(const AucTerm& term, double bandwidth) {
    if (term.lower == term.higher) return 0;
    // The longer cell is the one to vectorise over.
    if (size(term.lower) < size(term.higher)) return add_auc({term.higher, term.lower, -term.weight}, bandwidth);
    // Within this span the exponentials can be taken once a row, which leaves one division a pair.
    constexpr double kWidestSpan = 600;
    const double top = scores_.maxCoeff();
    const bool narrow = top - scores_.minCoeff() < kWidestSpan * bandwidth;
    const Array lower = (scores(term.lower) - top) / bandwidth;
    const Array lower_powers = lower.exp();
    const double scale = term.weight / (totals_[term.lower] * totals_[term.higher]);
    Array wins(lower.size());
    Array lower_slopes = Array::Zero(lower.size());
    double sum = 0;
    for (Index i = cells_.offsets[term.higher]; i < cells_.offsets[term.higher + 1]; ++i) {
      const double higher = (scores_[i] - top) / bandwidth;
      if (narrow) {
        const double power = std::exp(higher);
        wins = power / (power + lower_powers);
      } else {
        wins = sigmoid(higher - lower);
      }
      sum += weights_[i] * (weights(term.lower) * wins).sum();
      wins *= weights_[i] * weights(term.lower) * (1 - wins);
      lower_slopes += wins;
      slopes_[i] += scale / bandwidth * wins.sum();
    }
    part(slopes_, term.lower) -= scale / bandwidth * lower_slopes;
    return scale * sum - term.weight / 2;
  }

  /// The same from `pairs` pairs drawn with replacement, without bias; from all of them if that is 0.
  double add_auc(const AucTerm& term, double bandwidth, Index pairs, std::uint64_t seed, std::uint64_t step) {
    if (pairs == 0 || term.lower == term.higher) return add_auc(term, bandwidth);
    const std::uint64_t key = RandomStream(seed, term.lower, term.higher).bits();
    const TupleSampler sampler({{size(term.lower), 1}, {size(term.higher), 1}}, {.seed = key, .step = step});
    const double scale = term.weight * double(size(term.lower)) / totals_[term.lower] * double(size(term.higher)) /
                         totals_[term.higher] / double(pairs);
    double sum = 0;
    for (Index k = 0; k < pairs; ++k) {
      std::array<Index, 2> drawn{};
      sampler.draw(k, drawn);
      const Index lower = cells_.offsets[term.lower] + drawn[0];
      const Index higher = cells_.offsets[term.higher] + drawn[1];
      const double win = 1 / (1 + std::exp((scores_[lower] - scores_[higher]) / bandwidth));
      const double weight = scale * weights_[lower] * weights_[higher];
      sum += weight * (win - 0.5);
      slopes_[higher] += weight * win * (1 - win) / bandwidth;
      slopes_[lower] -= weight * win * (1 - win) / bandwidth;
    }
    return sum;
  }

  /// Adds the gradient of the terms so far, with respect to the batch's own scores.
  void add_gradient(RowMatrix<Scalar>& gradient) const {
    Array slopes = slopes_;
    if (deviation_ > 0)
      slopes =
          (slopes_ - weights_ / weights_.sum() * (slopes_.sum() + (slopes_ * scores_).sum() * scores_)) / deviation_;
    for (Index i = 0; i < slopes.size(); ++i) gradient(cells_.rows[i], 0) += Scalar(slopes[i]);
  }

 private:
  static std::vector<int> codes_of(std::string_view function, std::span<const Index> rows, Index columns,
                                   const GroupedLabels& labels, CellSplit split) {
    if (columns != 1) reject(function, "there are ", columns, " scores for each row", cure("give one"));
    check_row_numbers(function, "batch", rows, labels.rows());
    std::vector<int> codes;
    codes.reserve(rows.size());
    for (const Index row : rows)
      codes.push_back(split == CellSplit::sides ? labels.cells()[row] % 2 : labels.cells()[row]);
    return codes;
  }

  static Array sigmoid(const Array& margins) {
    constexpr double kSaturated = 60;
    return (1 + (-margins).max(-kSaturated).min(kSaturated).exp()).inverse();
  }

  [[nodiscard]] Index size(Index cell) const { return cells_.positions(cell).size(); }
  Eigen::VectorBlock<Array> part(Array& values, Index cell) const {
    return values.segment(cells_.offsets[cell], size(cell));
  }

  RowsByClass cells_;
  std::vector<double> totals_;
  Array scores_;
  Array weights_;
  Array slopes_;
  double deviation_ = 0;  ///< Above 0 once standardised.
};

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
