#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/sort.hpp>
#include <pairrank/treerank/leafrank.hpp>

namespace pairrank {
namespace detail {

/// An example entering (count 1) or leaving (count -1) a region as a threshold rises past `value`.
template <Real Scalar>
struct CutEvent {
  Scalar value;
  int count;
  double balance;  ///< What the region's positive cost minus its negative cost changes by.
};

template <Real Scalar>
struct ExactCut {
  Scalar threshold = 0;
  double balance = 0;  ///< Above 0 if the region is the better side, below 0 if its complement is; 0 for no cut.
};

inline double signed_cost(const TreeCell& cell, Index example) {
  return cell.positive[example] != 0 ? cell.costs[example] : -cell.costs[example];
}

/// The threshold whose region, or its complement, gains the most AUC.
template <Real Scalar>
ExactCut<Scalar> best_exact_cut(std::vector<CutEvent<Scalar>>& events, const TreeCell& cell) {
  radix_sort(std::span(events), [](const CutEvent<Scalar>& event) { return event.value; });
  ExactCut<Scalar> best;
  double balance = 0;
  Index inside = 0;
  for (Index i = 0; i + 1 < std::ssize(events); ++i) {
    balance += events[i].balance;
    inside += events[i].count;
    if (events[i].value == events[i + 1].value || std::abs(balance) <= std::abs(best.balance)) continue;
    if (std::min(inside, cell.features.rows() - inside) < cell.min_leaf) continue;
    best = {threshold_between(events[i].value, events[i + 1].value), balance};
  }
  return best;
}

inline bool is_maxima_then_minima(const RowMatrix<float>& features) {
  const Index half = features.cols() / 2;
  for (Index row = 0; row < features.rows(); ++row)
    for (Index column = 0; column < half; ++column)
      if (features(row, column) < features(row, half + column)) return false;
  return features.cols() % 2 == 0;
}

inline int verdict(bool accept) { return accept ? ThresholdTest::kAccept : ThresholdTest::kReject; }

}  // namespace detail

/// The best single threshold on one feature, over every feature, every cut between two values and both directions.
/// After `StockMap::difference_sum` these are the thesis's regions C_diag.
struct StumpLeafRank {
  [[nodiscard]] ThresholdRule operator()(const TreeCell& cell) const {
    ThresholdRule rule;
    double best = 0;
    std::vector<detail::CutEvent<float>> events(cell.features.rows());
    for (const int column : cell.columns) {
      for (Index i = 0; i < cell.features.rows(); ++i)
        events[i] = {cell.features(i, column), 1, detail::signed_cost(cell, i)};
      const auto [threshold, balance] = detail::best_exact_cut(events, cell);
      if (std::abs(balance) <= best) continue;
      best = std::abs(balance);
      rule.tests = {{column, threshold, detail::verdict(balance > 0), detail::verdict(balance < 0)}};
    }
    return rule;
  }
};

/// The best of the thesis's regions C_sq, "both rows are on the same side of a threshold on one column", and of their
/// complements, by exhaustive search. It needs `StockMap::max_min`.
struct SquareLeafRank {
  [[nodiscard]] ThresholdRule operator()(const TreeCell& cell) const {
    const auto half = int(cell.features.cols() / 2);
    if (!detail::is_maxima_then_minima(cell.features))
      reject("SquareLeafRank", "the features are not maxima followed by minima", cure("use StockMap::max_min"));
    ThresholdRule rule;
    double best = 0;
    std::vector<bool> tried(half);
    std::vector<detail::CutEvent<float>> events(2 * cell.features.rows());
    for (const int drawn : cell.columns) {
      const int column = drawn % half;
      if (tried[column]) continue;
      tried[column] = true;
      // A pair straddles the threshold from its minimum up to its maximum.
      for (Index i = 0; i < cell.features.rows(); ++i) {
        events[2 * i] = {cell.features(i, half + column), 1, detail::signed_cost(cell, i)};
        events[2 * i + 1] = {cell.features(i, column), -1, -detail::signed_cost(cell, i)};
      }
      const auto [threshold, balance] = detail::best_exact_cut(events, cell);
      if (std::abs(balance) <= best) continue;
      best = std::abs(balance);
      const int across = detail::verdict(balance > 0);
      const int same_side = detail::verdict(balance < 0);
      rule.tests = {{column, threshold, same_side, 1}, {half + column, threshold, across, same_side}};
    }
    return rule;
  }
};

}  // namespace pairrank
