#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/detail/bisect.hpp>
#include <pairrank/core/sort.hpp>
#include <pairrank/core/sum.hpp>
#include <pairrank/core/types.hpp>

namespace pairrank::detail {

template <Real Score>
struct WeightedScore {
  Score score;
  double weight;
};

/// The scores of one class, from the highest down, with their running weight. Whole counts are exact below 2^53.
class Tally {
 public:
  Tally() = default;

  /// Each of weight 1.
  template <Real Score>
  static Tally of_ascending(const std::vector<Score>& scores) {
    Tally tally;
    tally.scores_.assign(scores.rbegin(), scores.rend());
    return tally;
  }

  template <Real Score>
  static Tally of_weighted(std::vector<WeightedScore<Score>> scores) {
    radix_sort(std::span(scores), [](const WeightedScore<Score>& entry) { return entry.score; });
    Tally tally;
    for (auto entry = scores.rbegin(); entry != scores.rend(); ++entry) tally.append(entry->score, entry->weight);
    return tally;
  }

  /// `scores` descend, and `running` has the weight up to each, or is empty if each weighs 1.
  static Tally of_running(std::vector<double> scores, std::vector<double> running) {
    Tally tally;
    tally.scores_ = std::move(scores);
    tally.running_ = std::move(running);
    tally.sum_ += tally.total();
    return tally;
  }

  [[nodiscard]] const std::vector<double>& scores() const { return scores_; }
  [[nodiscard]] const std::vector<double>& running_weights() const { return running_; }

  void reserve_more(Index count) {
    scores_.reserve(scores_.size() + count);
    running_.reserve(running_.size() + count);
  }

  /// Adds a score no higher than the last, to a tally that was not made by `of_ascending`.
  void append(double score, double weight) {
    if (weight <= 0) return;
    sum_ += weight;
    if (scores_.empty() || scores_.back() != score) {
      scores_.push_back(score);
      running_.push_back(0);
    }
    running_.back() = sum_.value();
  }

  [[nodiscard]] Index size() const { return std::ssize(scores_); }
  [[nodiscard]] double score(Index position) const { return scores_[position]; }
  [[nodiscard]] double total() const { return weight_of_first(size()); }
  [[nodiscard]] double weight_of_first(Index count) const {
    return running_.empty() || count == 0 ? double(count) : running_[count - 1];
  }

  [[nodiscard]] Index entries_above(double threshold) const {
    return std::ranges::partition_point(scores_, [&](double score) { return score > threshold; }) - scores_.begin();
  }
  [[nodiscard]] Index entries_at_least(double threshold) const {
    return std::ranges::partition_point(scores_, [&](double score) { return score >= threshold; }) - scores_.begin();
  }
  [[nodiscard]] double weight_above(double threshold) const { return weight_of_first(entries_above(threshold)); }
  [[nodiscard]] double weight_at_least(double threshold) const { return weight_of_first(entries_at_least(threshold)); }

  /// The most entries whose share of the total is at most `rate`. Shares are divided, never the rate multiplied:
  /// 29 / 100 <= 0.29 holds in doubles, but 0.29 * 100 is under 29.
  [[nodiscard]] Index entries_within(double rate) const {
    return last_where(size(),
                      [&](Index entries) { return entries == 0 || weight_of_first(entries) / total() <= rate; });
  }

 private:
  std::vector<double> scores_;
  std::vector<double> running_;  ///< Empty when each entry weighs 1.
  CompensatedSum sum_;
};

}  // namespace pairrank::detail
