#pragma once
// The error rates of held-out pairs at one threshold, with the intervals that `evaluate` gives a single model.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <span>
#include <string>
#include <vector>

#include <pairrank/core/labels.hpp>
#include <pairrank/learn/detail/holdout/held_out_curve.hpp>
#include <pairrank/roc/detail/groups.hpp>
#include <pairrank/roc/detail/infer/jackknife.hpp>
#include <pairrank/roc/evaluation.hpp>

namespace pairrank::detail {

inline constexpr double kHeldOutConfidence = 0.95;

/// The held-out pairs whose two rows are in one group. It refers to its arguments.
class PairsWithinGroups {
 public:
  /// `groups` has a code for each row of the data, or is empty for one group of them all.
  PairsWithinGroups(const HeldOutPairs& pairs, std::span<const int> groups) : pairs_(pairs), groups_(groups) {
    genuine_ = genuine_by_row(pairs);
    impostor_ = impostor_by_row(pairs);
    // Kish's size needs the squared number of pairs between each two units: the weight of those pairs, if each row
    // weighs as many rows as its unit has.
    std::vector<double> unit_rows(pairs.codes().size());
    for (Index row = 0; row < rows(); ++row) unit_rows[pairs.unit_of(row)] += double(pairs.impostor_by_row()[row] > 0);
    std::vector<double> weights(unit_rows.size());
    for (Index row = 0; row < rows(); ++row) weights[row] = unit_rows[pairs.unit_of(row)];
    impostor_squares_ = impostor_by_row(HeldOutPairs(pairs.folds(), pairs.codes(), weights, pairs.holdout()));
  }

  [[nodiscard]] Jackknife false_accepts(const HeldOutCurve& curve, double threshold, int group) const {
    IdentityCounts counts = by_unit(impostor_, group, 2);
    double pairs = 0;
    double squares = 0;
    for (Index row = 0; row < rows(); ++row) {
      if (group_of(row) != group) continue;
      pairs += impostor_[row] / 2;
      squares += impostor_squares_[row] / 2;
    }
    counts.kish_size = pairs > 0 ? pairs * pairs / squares : 0;
    for (const HeldOutScore& pair : curve.scores().impostors)
      if (pair.score >= threshold) add_error(counts, pair, group);
    return Jackknife(counts);
  }

  [[nodiscard]] Jackknife false_rejects(const HeldOutCurve& curve, double threshold, int group) const {
    IdentityCounts counts = by_unit(genuine_, group, pairs_.holdout() == Holdout::rows ? 2 : 1);
    double pairs = 0;
    double squares = 0;
    for (const double own : counts.pairs) {
      pairs += own;
      squares += own * own;
    }
    counts.kish_size = pairs > 0 ? pairs * pairs / squares : 0;
    for (const HeldOutScore& pair : curve.scores().genuine)
      if (pair.score < threshold) add_error(counts, pair, group);
    return Jackknife(counts);
  }

 private:
  [[nodiscard]] Index rows() const { return std::ssize(pairs_.codes()); }
  [[nodiscard]] int group_of(Index row) const { return groups_.empty() ? 0 : groups_[row]; }

  [[nodiscard]] std::vector<double> genuine_by_row(const HeldOutPairs& pairs) const {
    return pairs.pairs_by_row([&](Index row) { return std::int64_t(group_of(row)) * rows() + pairs.codes()[row]; });
  }

  [[nodiscard]] std::vector<double> impostor_by_row(const HeldOutPairs& pairs) const {
    std::vector<double> all = pairs.pairs_by_row([&](Index row) { return group_of(row); });
    const std::vector<double> genuine = genuine_by_row(pairs);
    for (Index row = 0; row < rows(); ++row) all[row] -= genuine[row];
    return all;
  }

  /// `sides` is the number of units that share a pair. Each of a pair's rows brings half of that.
  [[nodiscard]] IdentityCounts by_unit(const std::vector<double>& by_row, int group, int sides) const {
    IdentityCounts counts{std::vector<double>(by_row.size()), std::vector<double>(by_row.size()), sides};
    for (Index row = 0; row < rows(); ++row)
      if (group_of(row) == group) counts.pairs[pairs_.unit_of(row)] += by_row[row] * sides / 2;
    return counts;
  }

  void add_error(IdentityCounts& counts, const HeldOutScore& pair, int group) const {
    if (group_of(pair.first) != group || group_of(pair.second) != group) return;
    const double share = pairs_.weight(pair.first) * pairs_.weight(pair.second) * counts.sides / 2;
    counts.errors[pairs_.unit_of(pair.first)] += share;
    counts.errors[pairs_.unit_of(pair.second)] += share;
  }

  const HeldOutPairs& pairs_;
  std::span<const int> groups_;
  std::vector<double> genuine_;  ///< For each row, the pairs that it is in.
  std::vector<double> impostor_;
  std::vector<double> impostor_squares_;
};

/// Each group's rates at the threshold for `fpr`. Ratios are to the group with the most rows.
inline EvaluatedPoint rates_by_group(const HeldOutCurve& curve, double fpr, const PairsWithinGroups& within,
                                     const EncodedLabels<std::string>& groups) {
  const OperatingPoint pooled = curve.at_fpr(fpr);
  const double threshold = pooled.threshold.value_or(HUGE_VAL);
  std::vector<Index> sizes(groups.classes.size());
  for (const int group : groups.codes) ++sizes[group];
  const auto largest = int(std::ranges::max_element(sizes) - sizes.begin());
  const ErrorRate reference_fpr = within.false_accepts(curve, threshold, largest).error_rate(kHeldOutConfidence);
  const ErrorRate reference_fnr = within.false_rejects(curve, threshold, largest).error_rate(kHeldOutConfidence);
  EvaluatedPoint point{.target_fpr = fpr, .threshold = pooled.threshold, .tpr = pooled.tpr};
  for (int group = 0; group < std::ssize(sizes); ++group) {
    const Jackknife accepts = within.false_accepts(curve, threshold, group);
    const Jackknife rejects = within.false_rejects(curve, threshold, group);
    GroupErrors errors{accepts.error_rate(kHeldOutConfidence), rejects.error_rate(kHeldOutConfidence)};
    if (group != largest) {
      errors.fpr_ratio = rate_ratio(errors.fpr, reference_fpr);
      errors.fnr_ratio = rate_ratio(errors.fnr, reference_fnr);
    }
    point.groups.push_back(errors);
  }
  point.disparity = disparity_of(point.groups, {});
  return point;
}

}  // namespace pairrank::detail
