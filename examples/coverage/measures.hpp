#pragma once
// The figures whose intervals are studied, and how each is taken from one draw of people.

#include <array>
#include <string_view>
#include <vector>

#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/compare_matchers.hpp>
#include <pairrank/roc/evaluate.hpp>
#include <pairrank/roc/identify.hpp>
#include <pairrank/roc/search_intervals.hpp>

#include "people.hpp"

namespace pairrank::coverage {

enum Measure {
  kFpr,
  kFnr,
  kTprAtFpr,
  kTprDifference,
  kFprRatio,
  kFnrRatio,
  kFprAcrossGroups,
  kWeightedFpr,
  kWeightedFnr,
  kWeightedTpr,
  kAuc,
  kAucDifference,
  kEer,
  kMinDcf,
  kRankOne,
  kFnir,
  kMap,
  kMeasures
};

inline constexpr std::array<std::string_view, kMeasures> kMeasureNames{"FPR at a threshold",
                                                                       "FNR at a threshold",
                                                                       "TPR at an FPR",
                                                                       "Difference of TPRs",
                                                                       "Ratio of FPRs",
                                                                       "Ratio of FNRs",
                                                                       "FPR across groups",
                                                                       "Identity-weighted FPR",
                                                                       "Identity-weighted FNR",
                                                                       "Identity-weighted TPR",
                                                                       "AUC",
                                                                       "Difference of AUCs",
                                                                       "EER",
                                                                       "minDCF",
                                                                       "Rank-1 rate",
                                                                       "FNIR at an FPIR",
                                                                       "mAP"};

inline constexpr DetectionCostOptions kCosts{.target_prior = 0.05};
inline constexpr double kFpir = 0.1;

/// A target FPR, with the threshold at which matcher A truly has it.
struct Target {
  double fpr;
  double threshold;
};

/// What one draw gives at one target.
struct Figures {
  std::array<IntervalEstimate, kMeasures> of{};
  GuardedThreshold guard{};
  bool difference_counts_equally = false;
  std::array<double, 2> tpr_differences{};  ///< Pooled, and with each identity counted once.
};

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

/// All but the figures of a search, for each target. `others` are the second group of the ratios.
inline std::vector<Figures> verify(const People& people, const People& others, const std::vector<Target>& targets) {
  EvaluateOptions options{
      .fprs = {}, .guard = true, .threads = 1, .costs = {kCosts}, .identity_weighting = IdentityWeighting::always};
  for (const Target& target : targets) {
    options.fprs.push_back(target.fpr);
    options.thresholds.push_back(target.threshold);
  }
  std::vector<int> halves = people.identities;
  for (int& half : halves) half %= 2;
  const Evaluation a = evaluate(people.rows, people.identities, halves, Cosine{}, options);
  const Evaluation b =
      evaluate(people.as_b_sees_them(), people.identities, Cosine{}, {.fprs = options.fprs, .threads = 1});
  const MatcherComparison against_b = compare_matchers(a, b);
  const Evaluation groups = two_groups(people, others, options.thresholds);
  std::vector<Figures> figures(targets.size());
  for (std::size_t k = 0; k < targets.size(); ++k) {
    const EvaluatedPoint& at_fpr = a.points[k];
    const EvaluatedPoint& fixed = a.points[targets.size() + k];
    auto& of = figures[k].of;
    of[kFpr] = {fixed.fpr.value, fixed.fpr.interval};
    of[kFnr] = {fixed.fnr.value, fixed.fnr.interval};
    of[kTprAtFpr] = {at_fpr.tpr, at_fpr.tpr_interval};
    of[kTprDifference] = against_b.points[k].tpr_difference;
    of[kFprRatio] = groups.points[k].groups[1].fpr_ratio;
    of[kFnrRatio] = groups.points[k].groups[1].fnr_ratio;
    of[kFprAcrossGroups] = {fixed.fpr_matrix[0][1].value, fixed.fpr_matrix[0][1].interval};
    of[kWeightedFpr] = fixed.identity_weighted_fpr;
    of[kWeightedFnr] = fixed.identity_weighted_fnr;
    of[kWeightedTpr] = at_fpr.identity_weighted_tpr;
    of[kAuc] = a.auc;
    of[kAucDifference] = against_b.auc_difference;
    of[kEer] = a.eer;
    of[kMinDcf] = a.min_dcfs[0];
    figures[k].guard = *at_fpr.guard;
    figures[k].difference_counts_equally = against_b.points[k].identities_count_equally;
    figures[k].tpr_differences = {at_fpr.tpr - b.points[k].tpr,
                                  *b.points[k].identity_weighted_fnr.value - *at_fpr.identity_weighted_fnr.value};
  }
  return figures;
}

struct Search {
  Identification found;
  std::vector<int> probe_identities;
};

/// A quarter of the people are strangers. The rows of each of the others go in turn to the gallery and to the probes.
inline Search search(const People& people) {
  std::array<std::vector<Index>, 2> rows;
  std::array<std::vector<int>, 2> identities;
  std::vector<int> rows_seen(people.identities.size());
  for (Index row = 0; row < people.rows.rows(); ++row) {
    const int identity = people.identities[row];
    const int side = identity % 4 == 0 ? 1 : rows_seen[identity]++ % 2;
    rows[side].push_back(row);
    identities[side].push_back(identity);
  }
  const RowMatrix<float> gallery = people.rows(rows[0], Eigen::indexing::all);
  const RowMatrix<float> probes = people.rows(rows[1], Eigen::indexing::all);
  return {identify(probes, identities[1], gallery, identities[0], Cosine{}, {.threads = 1, .retrieval = true}),
          identities[1]};
}

inline void add_search_figures(const Search& done, Figures& figures) {
  const SearchIntervals limits = search_intervals(done.found, done.probe_identities, {.fpirs = {kFpir}});
  figures.of[kRankOne] = limits.cmc[0];
  figures.of[kFnir] = limits.fnirs[0];
  figures.of[kMap] = limits.map;
}

}  // namespace pairrank::coverage
