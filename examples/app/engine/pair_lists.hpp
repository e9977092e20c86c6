#pragma once
// The loops of `verify` and `scores` over rows and over listed pairs.

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <pairrank/io/pair_list.hpp>
#include <pairrank/io/trials.hpp>

#include "app/inputs/samples.hpp"
#include "app/measurement.hpp"

namespace pairrank::app {

/// All of them, unless each identity has a `cap` above 0.
std::vector<Index> rows_in_use(const Samples& samples, Index cap, std::uint64_t seed);

double impostor_pairs_of(const Samples& samples, const std::vector<Index>& rows);

/// A count over all pairs keeps no scores, so the plot of their distributions comes from random pairs of `rows`.
RocCurve curve_of_random_pairs(const Samples& samples, const std::vector<Index>& rows, std::uint64_t seed, int threads);

bool has_both_labels(const PairList& list);

RocCurve curve_of_list(const PairList& list, const Eigen::VectorXd& scores);

/// Nothing unless the list has several folds.
std::optional<FoldAccuracy> accuracy_over_folds(const PairList& list, const Eigen::VectorXd& scores);

/// The Neyman-Pearson threshold for each target. `impostor` holds the impostor scores of `curve`.
std::vector<GuardedThreshold> independent_guards(std::span<const double> impostor, const RocCurve& curve,
                                                 const ReportedPoints& points);

/// With no threshold, every trial is rejected.
TrialGroups groups_at(const Trials& trials, std::optional<double> threshold);

}  // namespace pairrank::app
