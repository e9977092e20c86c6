#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <pairrank/core/labels.hpp>
#include <pairrank/fairness/detail/multiplier.hpp>
#include <pairrank/fairness/grouped_labels.hpp>
#include <pairrank/learn/batch.hpp>
#include <pairrank/learn/detail/row_checks.hpp>
#include <pairrank/learn/splits.hpp>

namespace pairrank {
namespace detail {

// Each group's smoothed error rates on a batch of pairs, and the multipliers that pull them together.

/// A mean that forgets, over about 30 values.
class RecentMean {
 public:
  void add(double value) {
    constexpr double kWindow = 30;
    count_ = std::min(count_ + 1, kWindow);
    mean_ += (value - mean_) / count_;
  }
  [[nodiscard]] double value() const { return mean_; }

 private:
  double mean_ = 0;
  double count_ = 0;
};

/// One kind of error among the pairs within each group. A pair errs by sigmoid(direction * margin), where its margin
/// is (score - threshold) / bandwidth.
class GroupErrorSums {
 public:
  static constexpr double kFarthest = 12;  ///< Bandwidths on the safe side, beyond which a pair counts as no error.

  GroupErrorSums(Index groups, double direction) : direction_(direction), sums_(groups) {}

  void count(Index group, double weight) { sums_[group].weight += weight; }
  void offer(Index group, Index first, Index second, double weight, double margin) {
    if (direction_ * margin < -kFarthest) return;
    const double error = 1 / (1 + std::exp(-direction_ * margin));
    sums_[group].smoothed += weight * error;
    if ((margin >= 0) == (direction_ > 0)) sums_[group].counted += weight;
    near_.push_back({group, first, second, margin, weight * error * (1 - error)});
  }

  [[nodiscard]] bool has(Index group) const { return sums_[group].weight > 0; }
  [[nodiscard]] double smoothed(Index group) const { return sums_[group].smoothed / sums_[group].weight; }
  [[nodiscard]] double counted(Index group) const { return sums_[group].counted / sums_[group].weight; }

  /// The mean slope of the sigmoid: the share of all the pairs that one bandwidth holds at the threshold.
  [[nodiscard]] double steepness() const {
    double slopes = 0;
    double weight = 0;
    for (const NearPair& pair : near_) slopes += pair.slope;
    for (const Sums& sums : sums_) weight += sums.weight;
    return weight > 0 ? slopes / weight : 0;
  }

  /// The sum of each group's factor times its smoothed rate. Adds its gradient.
  template <Real Scalar>
  double add(std::span<const double> factors, double bandwidth, BatchGradient<Scalar>& gradient) const {
    for (const NearPair& pair : near_) {
      if (!has(pair.group)) continue;
      const double slope = direction_ * factors[pair.group] * pair.slope / (sums_[pair.group].weight * bandwidth);
      gradient.scores(pair.first, pair.second) += Scalar(slope);
      gradient.threshold -= slope;
      gradient.bandwidth -= slope * pair.margin;
    }
    double value = 0;
    for (Index group = 0; group < std::ssize(sums_); ++group)
      if (has(group)) value += factors[group] * smoothed(group);
    return value;
  }

 private:
  struct Sums {
    double weight = 0;
    double smoothed = 0;
    double counted = 0;
  };
  struct NearPair {
    Index group;
    Index first;
    Index second;
    double margin;
    double slope;
  };

  double direction_;
  std::vector<Sums> sums_;
  std::vector<NearPair> near_;
};

struct BatchErrors {
  GroupErrorSums false_accepts;
  GroupErrorSums false_rejects;

  /// `codes` gives the group of each row of the data. The batch's rows are listed by identity.
  template <Real Scalar>
  BatchErrors(const Batch<Scalar>& batch, std::span<const int> codes, Index groups)
      : false_accepts(groups, 1), false_rejects(groups, -1) {
    std::vector<int> own;
    for (const Index row : batch.rows) own.push_back(codes[row]);
    const RowsByClass members(own, groups);
    for (Index group = 0; group < groups; ++group) walk(batch, group, members.rows_of(group));
  }

 private:
  template <Real Scalar>
  void walk(const Batch<Scalar>& batch, Index group, std::span<const Index> members) {
    const auto floor = Scalar(*batch.threshold - GroupErrorSums::kFarthest * batch.bandwidth);
    const Index count = std::ssize(members);
    std::vector<double> weight_from(count + 1);
    for (Index k = count - 1; k >= 0; --k) weight_from[k] = weight_from[k + 1] + batch.weights[members[k]];
    for (Index k = 0; k < count; ++k) {
      const Index first = members[k];
      const Scalar* scores = batch.scores.row(first).data();
      const auto offer = [&](GroupErrorSums& sums, Index second, double weight) {
        sums.offer(group, first, second, batch.weights[first] * weight,
                   (double(scores[second]) - *batch.threshold) / batch.bandwidth);
      };
      Index next = k + 1;
      double mates = 0;
      for (; next < count && batch.identities[members[next]] == batch.identities[first]; ++next) {
        offer(false_rejects, members[next], batch.mate_weight(members[next]));
        mates += batch.mate_weight(members[next]);
      }
      false_rejects.count(group, batch.weights[first] * mates);
      false_accepts.count(group, batch.weights[first] * weight_from[next]);
      for (; next < count; ++next)
        if (scores[members[next]] >= floor) offer(false_accepts, members[next], batch.weights[members[next]]);
    }
  }
};

/// The multipliers of one kind of error. They answer the counted rates, so smoothing leaves no bias in the outcome.
class RateBalance {
 public:
  RateBalance(Index groups, double strength) : multipliers_(groups, Multiplier(strength)), excesses_(groups) {}

  /// What each group's smoothed rate is to be multiplied by. They add up to 0 over the groups in the batch.
  [[nodiscard]] std::vector<double> factors(const GroupErrorSums& errors, double price) const {
    std::vector<double> values(multipliers_.size());
    if (smoothed_.value() == 0) return values;
    const double centre = mean_of(errors, [&](Index group) { return multipliers_[group].value(); });
    for (Index group = 0; group < std::ssize(values); ++group)
      values[group] = price * (multipliers_[group].value() - centre) / smoothed_.value() * 2 / double(values.size());
    return values;
  }

  void follow(const GroupErrorSums& errors) {
    constexpr double kGain = 0.02;
    constexpr double kDamping = 1;
    const double mean = mean_of(errors, [&](Index group) { return errors.counted(group); });
    counted_.add(mean);
    smoothed_.add(mean_of(errors, [&](Index group) { return errors.smoothed(group); }));
    if (counted_.value() == 0) return;
    for (Index group = 0; group < std::ssize(multipliers_); ++group) {
      if (!errors.has(group)) continue;
      excesses_[group].add((errors.counted(group) - mean) / counted_.value());
      multipliers_[group].follow_gap(excesses_[group].value(), kGain, kDamping);
    }
  }

 private:
  [[nodiscard]] double mean_of(const GroupErrorSums& errors, auto&& value_of) const {
    double sum = 0;
    double present = 0;
    for (Index group = 0; group < std::ssize(multipliers_); ++group) {
      if (!errors.has(group)) continue;
      sum += value_of(group);
      ++present;
    }
    return present > 0 ? sum / present : 0;
  }

  std::vector<Multiplier> multipliers_;
  std::vector<RecentMean> excesses_;
  RecentMean counted_;
  RecentMean smoothed_;
};

}  // namespace detail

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
