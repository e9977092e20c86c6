#pragma once
// Draws people again and again, and counts how often each interval holds the truth.

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/compare_matchers.hpp>
#include <pairrank/roc/evaluate.hpp>

#include "world.hpp"

namespace pairrank::coverage {

enum Measure {
  kFpr,
  kFnr,
  kTprAtFpr,
  kTprDifference,
  kFprRatio,
  kAuc,
  kAucDifference,
  kFprAcrossGroups,
  kWeightedFpr,
  kWeightedFnr,
  kGuardFails,
  kGuardRefuses,
  kMeasures
};

inline constexpr std::array<std::string_view, kMeasures> kMeasureNames{
    "FPR at a threshold",    "FNR at a threshold", "TPR at an FPR",
    "difference of TPRs",    "ratio of FPRs",      "AUC",
    "difference of AUCs",    "FPR across groups",  "identity-weighted FPR",
    "identity-weighted FNR", "guard fails",        "guard refuses"};

/// A number of identities, with the places in `kFprs` that they can resolve.
struct Scale {
  int identities;
  int first_fpr;
  int fprs;
};

inline constexpr std::array kScales{Scale{100, 0, 3}, Scale{300, 1, 2}, Scale{1000, 1, 3}};

/// For one target FPR, the percentage of repeats in which each interval held, or the guard failed or refused.
using Cell = std::array<double, kMeasures>;

/// The first group is seen by A and the second by B, which makes more false accepts at the same threshold.
inline Evaluation two_groups(const People& first, const People& second, const std::vector<double>& thresholds) {
  RowMatrix<float> rows(first.rows.rows() + second.rows.rows(), first.rows.cols());
  rows << first.rows, second.as_b_sees_them();
  std::vector<int> identities = first.identities;
  for (const int identity : second.identities) identities.push_back(-1 - identity);
  std::vector<int> groups(first.identities.size(), 0);
  groups.resize(identities.size(), 1);
  return evaluate(rows, identities, groups, Cosine{},
                  {.fprs = {}, .thresholds = thresholds, .max_fpr = 0, .reference_group = "0", .threads = 1});
}

/// An interval that is not given counts as a miss.
inline std::vector<Cell> run_cells(const Setup& setup, const Scale& scale, int repeats) {
  const World& world = *setup.world;
  const auto chosen = [&](const AtEachFpr& all) {
    return std::vector(all.begin() + scale.first_fpr, all.begin() + scale.first_fpr + scale.fprs);
  };
  const EvaluateOptions options{
      .fprs = chosen(kFprs), .thresholds = chosen(world.thresholds), .guard = true, .threads = 1};
  std::vector<Cell> cells(scale.fprs);
  for (std::uint64_t repeat = 0; repeat < std::uint64_t(repeats); ++repeat) {
    const People people = draw_people(setup, scale.identities, 2 * repeat);
    std::vector<int> halves = people.identities;
    for (int& half : halves) half %= 2;
    const Evaluation a = evaluate(people.rows, people.identities, halves, Cosine{}, options);
    const MatcherComparison against_b = compare_matchers(
        a, evaluate(people.as_b_sees_them(), people.identities, Cosine{}, {.fprs = options.fprs, .threads = 1}));
    const Evaluation groups =
        two_groups(people, draw_people(setup, scale.identities, 2 * repeat + 1), options.thresholds);
    for (int k = 0, at = scale.first_fpr; k < scale.fprs; ++k, ++at) {
      const auto count = [&](Measure measure, bool happened) { cells[k][measure] += happened ? 100.0 / repeats : 0; };
      const auto check = [&](Measure measure, const std::optional<Interval>& interval, double truth) {
        count(measure, interval && interval->contains(truth));
      };
      const EvaluatedPoint& target = a.points[k];
      const EvaluatedPoint& fixed = a.points[scale.fprs + k];
      check(kFpr, fixed.fpr.interval, kFprs[at]);
      check(kFnr, fixed.fnr.interval, 1 - world.tpr_of_a[at]);
      check(kTprAtFpr, target.tpr_interval, world.tpr_of_a[at]);
      check(kTprDifference, against_b.points[k].tpr_difference.interval, world.tpr_of_a[at] - world.tpr_of_b[at]);
      check(kFprRatio, groups.points[k].groups[1].fpr_ratio.interval, world.fpr_of_b[at] / kFprs[at]);
      check(kAuc, a.auc.interval, world.auc_of_a);
      check(kAucDifference, against_b.auc_difference.interval, world.auc_of_a - world.auc_of_b);
      check(kFprAcrossGroups, fixed.fpr_matrix[0][1].interval, kFprs[at]);
      check(kWeightedFpr, fixed.identity_weighted_fpr.interval, kFprs[at]);
      check(kWeightedFnr, fixed.identity_weighted_fnr.interval, 1 - world.tpr_of_a[at]);
      count(kGuardFails, target.guard->threshold && *target.guard->threshold < world.thresholds[at]);
      count(kGuardRefuses, !target.guard->threshold);
    }
  }
  return cells;
}

}  // namespace pairrank::coverage
