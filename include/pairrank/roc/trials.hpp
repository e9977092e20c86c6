#pragma once
// Measures of a list of trials, each with its score and a flag that is true or 1 if it is genuine, false or 0 if not.

#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/ranges.hpp>
#include <pairrank/core/sort.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/roc/detail/groups.hpp>
#include <pairrank/roc/detail/trials.hpp>
#include <pairrank/roc/disparity.hpp>
#include <pairrank/roc/error_rate.hpp>

namespace pairrank {

struct FoldResult {
  std::optional<double> threshold{};  ///< The most accurate on the other folds; none if that is to reject all.
  double accuracy = 0;                ///< On this fold.
};

struct FoldAccuracy {
  double mean = 0;
  double standard_error = 0;        ///< The folds' sample deviation over the root of their number.
  std::vector<FoldResult> folds{};  ///< In ascending order of their labels.
};

struct TrialGroup {
  std::string name{};
  ErrorRate fpr{};  ///< Without an interval, since the list does not say which trials share an identity.
  ErrorRate fnr{};
};

struct TrialGroups {
  std::vector<TrialGroup> groups{};  ///< In ascending order of their labels.
  TrialGroup pooled{};               ///< All the trials, with a group or not.
  Index ungrouped_trials = 0;        ///< Those whose group is the empty string.
  Disparity disparity{};
};

namespace detail {

/// The highest threshold with the fewest errors outside `fold`, halfway between two scores. `trials` are ascending.
inline std::optional<double> most_accurate_threshold(std::span<const Trial> trials, int fold) {
  std::optional<double> best;
  std::optional<double> previous;
  std::int64_t gain = 0;  // over rejecting all
  std::int64_t best_gain = 0;
  const auto cut_above = [&](double score) {
    if (gain <= best_gain) return;
    best_gain = gain;
    best = threshold_between(score, *previous);
  };
  for (Index k = std::ssize(trials) - 1; k >= 0; --k) {
    const Trial& trial = trials[k];
    if (trial.code == fold) continue;
    if (trial.score != previous) cut_above(trial.score);
    gain += trial.genuine ? 1 : -1;
    previous = trial.score;
  }
  return gain > best_gain ? std::optional(-HUGE_VAL) : best;
}

inline FoldAccuracy cross_validate(std::vector<Trial> trials, Index folds) {
  constexpr Index kMaxFolds = 1000;  // each fold costs a pass over all the trials
  if (folds < 2 || folds > kMaxFolds)
    reject("fold_accuracy", option("folds"), " takes ", folds, " values", cure("pass from 2 to ", kMaxFolds, " folds"));
  radix_sort(std::span(trials), [](const Trial& trial) { return trial.score; });
  FoldAccuracy result;
  for (int fold = 0; fold < folds; ++fold) result.folds.push_back({most_accurate_threshold(trials, fold)});
  std::vector<double> sizes(folds);
  std::vector<double> right(folds);
  for (const Trial& trial : trials) {
    const std::optional<double> threshold = result.folds[trial.code].threshold;
    const bool accepted = threshold && trial.score >= *threshold;
    if (accepted == trial.genuine) ++right[trial.code];
    ++sizes[trial.code];
  }
  for (Index fold = 0; fold < folds; ++fold) {
    result.folds[fold].accuracy = right[fold] / sizes[fold];
    result.mean += result.folds[fold].accuracy;
  }
  result.mean /= double(folds);
  double squares = 0;
  for (const FoldResult& fold : result.folds) squares += std::pow(fold.accuracy - result.mean, 2);
  result.standard_error = std::sqrt(squares / double(folds * (folds - 1)));
  return result;
}

inline TrialGroups count_by_group(std::span<const Trial> trials, std::span<const std::string> names, double threshold,
                                  const DisparityOptions& options) {
  if (std::isnan(threshold)) reject("errors_by_group", option("threshold"), " is NaN", cure("pass a score"));
  TrialGroups result;
  for (const std::string& name : names) result.groups.push_back({name});
  for (const Trial& trial : trials) {
    const auto count_in = [&](TrialGroup& group) {
      ErrorRate& rate = trial.genuine ? group.fnr : group.fpr;
      const bool accepted = trial.score >= threshold;
      if (accepted != trial.genuine) ++rate.errors;
      ++rate.pairs;
      rate.value = double(rate.errors) / double(rate.pairs);
    };
    count_in(result.pooled);
    if (trial.code == kNoGroup) {
      ++result.ungrouped_trials;
    } else {
      count_in(result.groups[trial.code]);
    }
  }
  result.disparity = disparity_of(result.groups, options);
  return result;
}

}  // namespace detail

/// Accuracy as in LFW's protocol: each fold is judged at the threshold that is most accurate on the other folds.
/// Memory is linear in the trials, and time in trials times folds.
/// @throws std::invalid_argument for a NaN score, a flag other than 0 or 1, or not 2 to 1,000 folds.
template <NumberRange R, NumberRange G, LabelRange F>
[[nodiscard]] FoldAccuracy fold_accuracy(const R& scores, const G& is_genuine, const F& folds) {
  const auto encoded = encode_labels(folds);
  return detail::cross_validate(
      detail::list_trials("fold_accuracy", scores, "is_genuine", is_genuine, "folds", encoded.codes),
      std::ssize(encoded.classes));
}

/// The FPR and the FNR of each group of trials at one shared threshold. Linear time.
/// @throws std::invalid_argument for a NaN score or threshold, a flag other than 0 or 1, or lengths that differ.
template <NumberRange R, NumberRange G, LabelRange L>
[[nodiscard]] TrialGroups errors_by_group(const R& scores, const G& is_genuine, const L& groups, double threshold,
                                          const DisparityOptions& options = {}) {
  const auto encoded = detail::encode_groups(groups);
  return detail::count_by_group(
      detail::list_trials("errors_by_group", scores, "is_genuine", is_genuine, "groups", encoded.codes),
      encoded.classes, threshold, options);
}

}  // namespace pairrank
