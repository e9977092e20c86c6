#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/fairness/detail/group_rates.hpp>
#include <pairrank/fairness/grouped_labels.hpp>
#include <pairrank/learn/batch.hpp>
#include <pairrank/learn/detail/row_checks.hpp>
#include <pairrank/learn/splits.hpp>

namespace pairrank {

/// What a fair similarity equalises: the error rates of the pairs within each group, at the threshold that all share.
struct RateParity {
  bool fnr = false;     ///< Equalise the FNRs as well as the FPRs.
  double strength = 4;  ///< Bounds the multipliers. At 1, a change in a group's rate weighs as much as in the overall.
  double max_ratio = 1.5;  ///< The constraint is met if no group's rate is more than this many times another's.
};

/// The penalty that equalises them, for a pointwise-ROC solver such as `fit_proc`. Each group's smoothed rate has a
/// multiplier, which grows while that rate is above the groups' mean. A group with no pair in a batch sits that step
/// out. It learns from every call, so use one for each run. O(batch^2). Models `BatchLoss`.
class RateParityPenalty {
 public:
  /// `groups` has an entry for each row of the data.
  /// @throws std::invalid_argument for one group, more than 32, or an empty label.
  template <LabelRange Groups>
  explicit RateParityPenalty(const Groups& groups, const RateParity& parity = {})
      : groups_(detail::encode_groups(groups)),
        parity_(parity),
        accepts_(std::ssize(groups_.classes), parity.strength),
        rejects_(accepts_) {
    if (groups_.codes.empty()) reject(kName, option("groups"), " is empty", cure("pass one for each row"));
    detail::check_groups(kName, groups_);
    detail::check_several_groups(kName, groups_.classes);
    detail::check_zero_or_more(kName, "strength", parity.strength);
    if (!(parity.max_ratio >= 1)) reject(kName, option("max_ratio"), " is ", parity.max_ratio, cure("pass 1 or more"));
  }

  /// @throws std::invalid_argument if the solver shows no threshold, or the batch holds no scores of pairs.
  template <Real Scalar>
  double operator()(const Batch<Scalar>& batch, BatchGradient<Scalar>& gradient) {
    if (!batch.threshold || batch.identities.empty() || batch.scores.cols() != batch.scores.rows())
      reject(kName, "the loss shows no threshold on the scores of pairs", cure("train with ProcLoss"));
    detail::check_row_numbers(kName, "batch", batch.rows, std::ssize(groups_.codes));
    const detail::BatchErrors errors(batch, groups_.codes, std::ssize(groups_.classes));
    // Multipliers count in units of the FNR that a factor of e in FPR buys, which suits good and poor matchers alike.
    constexpr double kBandwidthsForE = 3;
    constexpr double kLeastPrice = 1e-3;
    const double price = std::max(kBandwidthsForE * crossing_.value(), kLeastPrice);
    double value = errors.false_accepts.add(accepts_.factors(errors.false_accepts, price), batch.bandwidth, gradient);
    accepts_.follow(errors.false_accepts);
    if (parity_.fnr) {
      value += errors.false_rejects.add(rejects_.factors(errors.false_rejects, price), batch.bandwidth, gradient);
      rejects_.follow(errors.false_rejects);
    }
    crossing_.add(errors.false_rejects.steepness());
    return value;
  }

 private:
  static constexpr std::string_view kName = "RateParityPenalty";

  EncodedLabels<std::string> groups_;
  RateParity parity_;
  detail::RateBalance accepts_;
  detail::RateBalance rejects_;
  detail::RecentMean crossing_;
};

}  // namespace pairrank
