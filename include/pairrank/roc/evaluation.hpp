#pragma once
// What `evaluate` returns. Intervals are about new identities; they are approximate.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <pairrank/core/interval.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/roc/curve.hpp>
#include <pairrank/roc/disparity.hpp>
#include <pairrank/roc/error_rate.hpp>
#include <pairrank/roc/guarded_threshold.hpp>

namespace pairrank {

namespace detail {

/// What a paired comparison needs of one figure: each identity's part in its errors.
struct Influence {
  std::vector<double> by_identity{};  ///< Through its genuine pairs.
  std::vector<double> shifts{};       ///< Through its impostor pairs, unless the threshold is fixed.
  std::vector<double> by_part{};      ///< Through its genuine pairs within each group, if there are groups.
  bool has_limits = true;
  double room_of_threshold = 0;  ///< How far one more bad row among the impostors may move a difference.
  double guard_margin = 0;       ///< Of the square root of the FPR, at a target.
};

struct Pairing {
  std::uint64_t rows_digest = 0;  ///< Of the rows that were used and their identities.
  std::vector<double> pairs_by_identity{};
  std::vector<double> pairs_by_part{};
  std::vector<std::vector<int>> parts_in_group{};
  bool is_dominated = false;  ///< Then the TPRs of two matchers are compared with each identity counted once.
  Influence auc{};
  std::vector<double> identity_weights{};  ///< What each counts for in that case. Empty unless the rows have weights.
};

}  // namespace detail

/// The pairs with both rows in one group, at the threshold that all groups share.
struct GroupErrors {
  ErrorRate fpr{};
  ErrorRate fnr{};
  IntervalEstimate fpr_ratio{};  ///< Over the reference group's, whose own is empty. Its limit may be infinite.
  IntervalEstimate fnr_ratio{};
};

/// All that is measured at one threshold.
struct EvaluatedPoint {
  std::optional<double> target_fpr{};  ///< None for a fixed threshold.
  std::optional<double> threshold{};   ///< None when every pair is rejected.
  double tpr = 0;
  /// For a target FPR this includes the uncertainty of the threshold; the intervals below take the threshold as fixed.
  std::optional<Interval> tpr_interval{};
  ErrorRate fpr{};
  ErrorRate fnr{};
  IntervalEstimate identity_weighted_fpr{};          ///< Each pair of identities counts once, whatever its rows.
  IntervalEstimate identity_weighted_fnr{};          ///< Each identity with two rows or more counts once.
  bool below_resolution = false;                     ///< As in `OperatingPoint`.
  std::optional<GuardedThreshold> guard{};           ///< If asked for, at a target FPR.
  std::vector<GroupErrors> groups{};                 ///< In the order of `Evaluation::groups`.
  std::vector<std::vector<ErrorRate>> fpr_matrix{};  ///< [g][h]: one row from each of the two groups. Symmetric.
  Disparity disparity{};
  /// If the pairs were sampled: where the TPR of all the pairs of these same rows lies.
  std::optional<Interval> tpr_sampling_interval{};
  /// At a target FPR, under `identity_weighting`: the TPR when each identity, and each pair of them, counts once. It
  /// has a threshold of its own.
  IntervalEstimate identity_weighted_tpr{};
  detail::Influence influence{};  ///< For `compare_at` and `judge` alone.
};

struct EvaluatedGroup {
  std::string name{};
  Index rows = 0;
  Index identities = 0;
  std::optional<RocCurve> curve{};  ///< Of the pairs within the group; none if it lacks genuine or impostor pairs.
};

/// The interval of the TPR at one FPR. A band of them holds at each FPR, not at all at once.
struct BandPoint {
  double fpr = 0;
  double tpr = 0;
  Interval tpr_interval{};
};

/// Where the intervals are known to be weak.
enum class Caveat {
  few_identities,     ///< Under 100, where coverage was not measured, or few with a genuine pair.
  dominant_identity,  ///< The genuine pairs are worth under 50 identities, since a few have most of them.
  few_false_accepts,  ///< Under 10 at a point.
  few_false_rejects,  ///< 15 or fewer at a point.
  approximate_auc,    ///< Identities differ in size, and then the AUC's interval is wide and unsteady.
  small_groups,       ///< Some groups have under 100 identities.
  shared_identities,  ///< Some identities lie in several groups, which the ratios' intervals take as independent.
};

struct EvaluationWarning {
  Caveat kind{};
  Warning message{};  ///< One sentence for a reader, with the cure if there is one.
};

struct Evaluation {
  RocCurve curve;  ///< Of all the pairs, as from `pair_roc`.
  Index rows = 0;  ///< Those used, after any cap.
  Index identities = 0;
  double confidence = 0;
  IntervalEstimate auc{};  ///< Empty unless `max_fpr` is 1.
  std::vector<EvaluatedPoint> points{};
  std::vector<BandPoint> band{};         ///< At FPRs of 1 and 3 times the powers of ten, up to 0.1 or `max_fpr`.
  std::vector<EvaluatedGroup> groups{};  ///< In ascending order of their labels.
  Index reference_group = 0;             ///< A position in `groups`.
  Index ungrouped_rows = 0;              ///< Rows whose group is the empty string. They count in the pooled figures.
  std::vector<ScoredPair> highest_impostors{};  ///< The worst first.
  std::vector<ScoredPair> lowest_genuine{};
  std::vector<EvaluationWarning> warnings{};
  detail::Pairing pairing{};                 ///< For `compare_matchers` alone.
  IntervalEstimate eer{};                    ///< Empty unless `max_fpr` is 1.
  std::vector<IntervalEstimate> min_dcfs{};  ///< For each of the `costs` of the options.
  /// With `guard`, for each target FPR: the point at its guarded threshold, taken as fixed. None if that was refused.
  std::vector<std::optional<EvaluatedPoint>> guarded{};
};

}  // namespace pairrank
