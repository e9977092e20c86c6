#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <numeric>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/learn/margin_losses.hpp>
#include <pairrank/learn/minimise.hpp>
#include <pairrank/treerank/leafrank.hpp>
#include <pairrank/treerank/stumps.hpp>

namespace pairrank {

enum class SplitLoss {
  logistic,
  squared_hinge,  ///< A linear support vector machine.
};

namespace detail {

/// A cell's varying columns, centred and scaled under its costs, then a column of ones.
struct StandardisedCell {
  std::vector<int> columns;
  std::vector<double> deviations;
  RowMatrix<double> design;

  explicit StandardisedCell(const TreeCell& cell) {
    const Index examples = cell.features.rows();
    const double total = std::accumulate(cell.costs.begin(), cell.costs.end(), 0.0);
    std::vector<double> means;
    for (const int column : cell.columns) {
      double mean = 0;
      bool varies = false;
      for (Index i = 0; i < examples; ++i) {
        mean += cell.costs[i] / total * double(cell.features(i, column));
        varies = varies || cell.features(i, column) != cell.features(0, column);
      }
      double variance = 0;
      for (Index i = 0; i < examples; ++i) {
        const double gap = double(cell.features(i, column)) - mean;
        variance += cell.costs[i] / total * gap * gap;
      }
      if (!varies || variance == 0) continue;
      columns.push_back(column);
      means.push_back(mean);
      deviations.push_back(std::sqrt(variance));
    }
    design.resize(examples, std::ssize(columns) + 1);
    for (Index row = 0; row < examples; ++row) {
      design(row, std::ssize(columns)) = 1;
      for (Index k = 0; k < std::ssize(columns); ++k)
        design(row, k) = (double(cell.features(row, columns[k])) - means[k]) / deviations[k];
    }
  }
};

inline LossAndSlope split_loss(SplitLoss loss, double margin) {
  if (loss == SplitLoss::logistic) return LogisticLoss{}(margin);
  const double shortfall = std::max(0.0, 1 - margin);
  return {shortfall * shortfall, -2 * shortfall};
}

/// Sets the threshold that gains the most AUC along the rule's direction.
LinearRule with_best_threshold(LinearRule rule, const std::same_as<TreeCell> auto& cell) {
  std::vector<CutEvent<double>> events(cell.features.rows());
  for (Index i = 0; i < cell.features.rows(); ++i)
    events[i] = {rule.sum(feature_row(cell.features, i)), 1, signed_cost(cell, i)};
  const auto [threshold, balance] = best_exact_cut(events, cell);
  if (balance == 0) return {};
  const double sign = balance < 0 ? 1 : -1;
  for (LinearTerm& term : rule.terms) term.weight *= sign;
  rule.threshold = sign * threshold;
  return rule;
}

}  // namespace detail

/// An oblique split. The direction is a cost-weighted linear classifier's on the cell's standardised features; the
/// threshold is then the best one along it.
struct LinearLeafRank {
  SplitLoss loss = SplitLoss::logistic;
  double weight_decay = 1e-3;  ///< Half of it times the squared norm of the standardised weights is added.
  Index steps = 100;           ///< The most quasi-Newton steps for a cell.

  // A template so that only its users compile the optimiser.
  template <std::same_as<TreeCell> Cell = TreeCell>
  [[nodiscard]] LinearRule operator()(const Cell& cell) const {
    detail::check_zero_or_more("LinearLeafRank", "weight_decay", weight_decay);
    detail::check_at_least("LinearLeafRank", "steps", steps, 1);
    const detail::StandardisedCell standard(cell);
    const Index width = std::ssize(standard.columns);
    if (width == 0) return {};
    const auto objective = [&](const auto& point, auto& gradient) {
      double total = weight_decay / 2 * point.head(width).squaredNorm();
      gradient.head(width) = weight_decay * point.head(width);
      for (Index i = 0; i < standard.design.rows(); ++i) {
        const double sign = cell.positive[i] != 0 ? 1 : -1;
        const auto [value, slope] = detail::split_loss(loss, sign * standard.design.row(i).dot(point));
        total += cell.costs[i] / 2 * value;
        gradient += cell.costs[i] / 2 * sign * slope * standard.design.row(i).transpose();
      }
      return total;
    };
    const Eigen::VectorXd weights =
        minimise(Eigen::VectorXd::Zero(width + 1), objective, {.steps = steps, .tolerance = 1e-5}).point;
    LinearRule rule;
    for (Index k = 0; k < width; ++k)
      rule.terms.push_back({standard.columns[k], weights[k] / standard.deviations[k], float(std::abs(weights[k]))});
    return detail::with_best_threshold(std::move(rule), cell);
  }
};

}  // namespace pairrank
