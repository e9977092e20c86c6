#pragma once
// The ROC measures by their definitions, from every score.

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/roc/curve.hpp>

#include "support/catch.hpp"
#include "support/random_data.hpp"
#include "support/score_oracle.hpp"

namespace pairrank::testing {

class OracleRoc {
 public:
  std::vector<double> genuine;  ///< Ascending, as are the impostors.
  std::vector<double> impostor;

  OracleRoc(std::vector<double> genuine_scores, std::vector<double> impostor_scores)
      : genuine(std::move(genuine_scores)), impostor(std::move(impostor_scores)) {
    std::ranges::sort(genuine);
    std::ranges::sort(impostor);
  }

  /// From a score matrix: its upper triangle, or all of it when the columns have their own identities. A NaN marks
  /// a pair that does not count.
  static OracleRoc of(const RowMatrix<double>& scores, const std::vector<int>& identities,
                      const std::vector<int>& column_identities = {}) {
    std::vector<double> same;
    std::vector<double> different;
    const auto& columns = column_identities.empty() ? identities : column_identities;
    for (Index i = 0; i < scores.rows(); ++i)
      for (Index j = column_identities.empty() ? i + 1 : 0; j < scores.cols(); ++j)
        if (!std::isnan(scores(i, j))) (identities[i] == columns[j] ? same : different).push_back(scores(i, j));
    return {same, different};
  }

  static double reaching(const std::vector<double>& scores, double threshold) {
    return double(scores.end() - std::ranges::lower_bound(scores, threshold));
  }
  [[nodiscard]] double fpr(double threshold) const { return reaching(impostor, threshold) / double(impostor.size()); }

  [[nodiscard]] std::optional<double> threshold_at(double target) const {
    for (const double score : genuine)
      if (fpr(score) <= target) return score;
    return std::nullopt;
  }

  [[nodiscard]] double auc() const {
    double won = 0;
    for (const double score : genuine) {
      const auto [first, last] = std::ranges::equal_range(impostor, score);
      won += double(first - impostor.begin()) + double(last - first) / 2;
    }
    return won / (double(genuine.size()) * double(impostor.size()));
  }

  [[nodiscard]] bool agrees(const OperatingPoint& point, double threshold) const {
    return point.threshold == threshold && point.false_accepts == reaching(impostor, threshold) &&
           point.false_rejects == double(genuine.size()) - reaching(genuine, threshold) &&
           point.fpr == fpr(threshold) && point.tpr == reaching(genuine, threshold) / double(genuine.size());
  }

  /// Equal counts at every genuine score that the curve covers, and equal summaries: no tolerance.
  void check(const RocCurve& curve) const {
    REQUIRE(curve.genuine_pairs() == std::ssize(genuine));
    REQUIRE(curve.impostor_pairs() == std::ssize(impostor));
    CHECK(std::ranges::all_of(genuine, [&](double score) {
      return fpr(score) > curve.max_fpr() || agrees(curve.at_threshold(score), score);
    }));
    for (const double share : {0.0, 0.013, 0.3, 1.0})
      CHECK(curve.at_fpr(share * curve.max_fpr()).threshold == threshold_at(share * curve.max_fpr()));
    if (curve.max_fpr() == 1) CHECK(curve.auc() == auc());
  }
};

/// Rows around their identities' centres, on a grid where the oracle's scores are the engine's.
template <Real T>
RowMatrix<T> clustered_rows(const std::vector<int>& identities, Index depth, double noise, std::uint64_t seed) {
  const auto centres = normal_rows<T>(std::ranges::max(identities) + 1, depth, seed);
  RowMatrix<T> rows = normal_rows<T>(std::ssize(identities), depth, seed + 1) * T(noise);
  for (Index row = 0; row < rows.rows(); ++row) rows.row(row) += centres.row(identities[row]);
  return on_fine_grid(rows);
}

inline std::vector<int> random_labels(Index rows, int classes, std::uint64_t seed) {
  RandomStream random(seed, 1);
  std::vector<int> labels(rows);
  for (int& label : labels) label = int(random.below(classes));
  return labels;
}

}  // namespace pairrank::testing
