#pragma once

#include <optional>
#include <string>
#include <vector>

#include <pairrank/pairs/scores.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/evaluate.hpp>

#include "roc/evaluation_oracle.hpp"

namespace pairrank::testing {

/// Shuffled rows of 60 uneven identities. Some lie in two groups, and some rows in none.
struct Crowd {
  std::vector<int> identities;
  std::vector<std::string> groups;
  RowMatrix<float> rows;

  explicit Crowd(double noise, int largest = 12, bool coarse = false) {
    RandomStream random(5);
    for (int identity = 0; identity < 60; ++identity)
      identities.insert(identities.end(), identity == 40 ? largest : 1 + random.below(8), identity);
    random.shuffle(identities);
    for (const int identity : identities)
      groups.emplace_back(random.below(12) == 0 ? ""
                                                : std::string(1, "abc"[(identity + int(random.below(8) == 0)) % 3]));
    rows = clustered_rows<float>(identities, 12, noise, 3);
    if (coarse) rows = rows.array().round();
  }

  [[nodiscard]] Evaluation evaluated(const EvaluateOptions& options) const {
    return evaluate(rows, identities, groups, Dot{}, options);
  }
  [[nodiscard]] OracleEvaluation oracle() const { return {score_matrix(rows, rows, Dot{}), identities, groups}; }
};

/// Every figure that a thread count, a memory limit or a kernel could touch.
inline std::vector<double> figures_of(const Evaluation& evaluation) {
  std::vector<double> figures;
  const auto add = [&](const std::optional<Interval>& interval) {
    figures.insert(figures.end(), {interval.value().low, interval.value().high});
  };
  if (evaluation.auc.value) add(evaluation.auc.interval);
  for (const EvaluatedPoint& point : evaluation.points) {
    for (const auto& interval : {point.tpr_interval, point.fpr.interval, point.identity_weighted_fpr.interval,
                                 point.fpr_matrix[0][2].interval})
      add(interval);
  }
  for (const EvaluatedGroup& group : evaluation.groups)
    for (const RocPoint& point : group.curve->points()) figures.insert(figures.end(), {point.fpr, point.tpr});
  for (const ScoredPair& pair : evaluation.highest_impostors) figures.push_back(double(pair.first));
  return figures;
}

/// Checks the errors and the pairs that each rate of a point counts, whichever pairs the oracle has.
inline void check_counts(const EvaluatedPoint& point, const OracleEvaluation& oracle) {
  const double threshold = point.threshold.value_or(HUGE_VAL);
  CAPTURE(threshold);
  const auto check = [](const ErrorRate& found, const OracleRate& expected) {
    CHECK(double(found.errors) == expected.errors.sum());
    CHECK(double(found.pairs) == expected.pairs.sum());
    // Kish's size of the impostors is only bounded where some pairs are missing.
    detail::IdentityCounts counts = expected.counts();
    counts.kish_size = found.kish_size;
    check_limits(found.interval, detail::ReweighedRate(counts).estimate(0.95).interval.value());
  };
  check(point.fpr, oracle.fpr(threshold));
  check(point.fnr, oracle.fnr(threshold));
  const std::vector<std::string> names{"a", "b", "c"};
  for (int g = 0; g < 3; ++g) {
    check(point.groups[g].fnr, oracle.fnr(threshold, names[g]));
    for (int h = g; h < 3; ++h) check(point.fpr_matrix[h][g], oracle.fpr(threshold, names[g], names[h]));
  }
}

/// Checks the curves, every point's counts, the AUC's limits if there are some, and the worst pairs.
inline void check_evaluation(const Evaluation& found, const OracleEvaluation& oracle, Index worst_pairs) {
  oracle.roc.check(found.curve);
  for (const EvaluatedPoint& point : found.points) check_counts(point, oracle);
  if (found.auc.value) check_limits(found.auc.interval, oracle.auc_limits(*found.eer.value));
  for (const EvaluatedGroup& group : found.groups) {
    RowMatrix<double> own = oracle.scores;
    for (Index row = 0; row < own.rows(); ++row) {
      if (oracle.groups[row] == group.name) continue;
      own.row(row).setConstant(NAN);
      own.col(row).setConstant(NAN);
    }
    OracleRoc::of(own, oracle.identities).check(group.curve.value());
  }
  if (worst_pairs == 0) return;
  CHECK(found.highest_impostors == oracle.worst(false, worst_pairs));
  CHECK(found.lowest_genuine == oracle.worst(true, worst_pairs));
}

}  // namespace pairrank::testing
