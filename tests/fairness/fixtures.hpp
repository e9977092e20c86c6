#pragma once
// Scored rows, and the fairness measures as their definitions read.

#include <cstdint>
#include <functional>
#include <iterator>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/fairness/constraints.hpp>
#include <pairrank/fairness/grouped_labels.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {

struct ScoredRows {
  std::vector<double> scores, weights;
  std::vector<int> classes, groups;

  [[nodiscard]] Index size() const { return std::ssize(scores); }
  [[nodiscard]] GroupedLabels labels() const { return {classes, 1, groups}; }
};

/// Normal scores, higher by 1 for a positive and by `shift` for each step in group. Every cell has a row.
inline ScoredRows scored_rows(Index count, int groups, double shift, std::uint64_t seed) {
  RandomStream random(seed);
  ScoredRows rows;
  for (int row = 0; row < count; ++row) {
    const int group = row < 2 * groups ? row / 2 : int(random.below(groups));
    const int positive = row < 2 * groups ? row % 2 : int(random.uniform() < 0.3 + 0.1 * group);
    rows.groups.push_back(group);
    rows.classes.push_back(positive);
    rows.scores.push_back(random.normal() + positive + shift * group);
    rows.weights.push_back(0.2 + random.uniform());
  }
  return rows;
}

inline constexpr int kAny = -1;

struct RowSet {
  int positive = kAny;
  int group = kAny;

  [[nodiscard]] bool holds(const ScoredRows& rows, Index row) const {
    return (positive == kAny || rows.classes[row] == positive) && (group == kAny || rows.groups[row] == group);
  }
};

/// What a pair earns for the lead of its second score.
using Win = std::function<double(double lead)>;

inline double exact_win(double lead) { return lead == 0 ? 0.5 : double(lead > 0); }

inline double auc_by_pairs(const ScoredRows& rows, RowSet lower, RowSet higher, const Win& win = exact_win) {
  double won = 0;
  double total = 0;
  for (Index i = 0; i < rows.size(); ++i)
    for (Index j = 0; j < rows.size(); ++j) {
      if (!lower.holds(rows, i) || !higher.holds(rows, j)) continue;
      won += rows.weights[i] * rows.weights[j] * win(rows.scores[j] - rows.scores[i]);
      total += rows.weights[i] * rows.weights[j];
    }
  return won / total;
}

inline double misranked_by_pairs(const ScoredRows& rows, int group, const Win& win) {
  double lost = 0;
  double total = 0;
  for (Index i = 0; i < rows.size(); ++i)
    for (Index j = 0; j < rows.size(); ++j) {
      if (rows.groups[i] != group || rows.classes[i] == rows.classes[j]) continue;
      const double lead = (rows.scores[i] - rows.scores[j]) * (rows.classes[i] - rows.classes[j]);
      lost += rows.weights[i] * rows.weights[j] * (1 - win(lead));
      total += rows.weights[i] * rows.weights[j];
    }
  return lost / total;
}

inline double gap_by_pairs(const ScoredRows& rows, AucParity parity, int a, int b, const Win& win = exact_win) {
  const auto auc = [&](RowSet lower, RowSet higher) { return auc_by_pairs(rows, lower, higher, win); };
  if (parity == AucParity::intra) return auc({0, a}, {1, a}) - auc({0, b}, {1, b});
  if (parity == AucParity::fnr) return auc({0, kAny}, {1, a}) - auc({0, kAny}, {1, b});
  if (parity == AucParity::fpr) return auc({0, a}, {1, kAny}) - auc({0, b}, {1, kAny});
  if (parity == AucParity::equality_gap) return auc({1, kAny}, {1, a}) - auc({1, kAny}, {1, b});
  if (parity == AucParity::xauc) return auc({0, a}, {1, b}) - auc({0, b}, {1, a});
  if (parity == AucParity::reference) return auc({kAny, a}, {1, a}) - auc({kAny, a}, {1, b});
  return misranked_by_pairs(rows, a, win) - misranked_by_pairs(rows, b, win);
}

}  // namespace pairrank::testing
