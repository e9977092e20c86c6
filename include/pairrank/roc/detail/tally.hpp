#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/detail/bisect.hpp>
#include <pairrank/core/sort.hpp>
#include <pairrank/core/sum.hpp>
#include <pairrank/core/types.hpp>

namespace pairrank::detail {

/// Numbers that take half the room for as long as `Narrow` holds each of them exactly.
template <class Narrow>
class NarrowVector {
 public:
  NarrowVector() = default;
  explicit NarrowVector(std::vector<Narrow> values) : narrow_(std::move(values)) {}
  explicit NarrowVector(std::vector<double> values) : wide_(std::move(values)) {}

  [[nodiscard]] Index size() const { return std::ssize(narrow_) + std::ssize(wide_); }
  [[nodiscard]] bool empty() const { return narrow_.empty() && wide_.empty(); }
  [[nodiscard]] double operator[](Index place) const { return wide_.empty() ? double(narrow_[place]) : wide_[place]; }
  [[nodiscard]] std::vector<double> widened() const {
    return wide_.empty() ? std::vector<double>(narrow_.begin(), narrow_.end()) : wide_;
  }

  void reserve(Index count) { wide_.empty() ? narrow_.reserve(count) : wide_.reserve(count); }
  void pop_back() { wide_.empty() ? narrow_.pop_back() : wide_.pop_back(); }

  void push_back(double value) {
    if (wide_.empty()) {
      if (fits(value)) return narrow_.push_back(Narrow(value));
      wide_.reserve(narrow_.capacity());
      wide_.assign(narrow_.begin(), narrow_.end());
      narrow_ = std::vector<Narrow>();
    }
    wide_.push_back(value);
  }

 private:
  static bool fits(double value) {
    using Limits = std::numeric_limits<Narrow>;
    if (std::isinf(value)) return Limits::has_infinity;
    return value >= double(Limits::lowest()) && value <= double(Limits::max()) && double(Narrow(value)) == value;
  }

  std::vector<Narrow> narrow_;
  std::vector<double> wide_;
};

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
  static Tally of_ascending(std::vector<Score> scores) {
    for (const Score score : scores)
      if (std::isnan(score)) refuse_overwritten();
    std::reverse(scores.begin(), scores.end());
    Tally tally;
    tally.scores_ = NarrowVector<float>(std::move(scores));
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
    tally.scores_ = NarrowVector<float>(std::move(scores));
    tally.running_ = NarrowVector<std::uint32_t>(std::move(running));
    tally.sum_ += tally.total();
    return tally;
  }

  [[nodiscard]] std::vector<double> scores() const { return scores_.widened(); }
  [[nodiscard]] std::vector<double> running_weights() const { return running_.widened(); }

  void reserve_more(Index count) {
    scores_.reserve(size() + count);
    running_.reserve(size() + count);
  }

  /// Adds a score no higher than the last, to a tally that was not made by `of_ascending`.
  void append(double score, double weight) {
    if (std::isnan(score)) refuse_overwritten();
    if (weight <= 0) return;
    sum_ += weight;
    if (scores_.empty() || scores_[size() - 1] != score) {
      scores_.push_back(score);
    } else {
      running_.pop_back();
    }
    running_.push_back(sum_.value());
  }

  [[nodiscard]] Index size() const { return scores_.size(); }
  [[nodiscard]] double score(Index position) const { return scores_[position]; }
  [[nodiscard]] double weight(Index position) const {
    return weight_of_first(position + 1) - weight_of_first(position);
  }
  [[nodiscard]] double total() const { return weight_of_first(size()); }
  [[nodiscard]] double weight_of_first(Index count) const {
    return running_.empty() || count == 0 ? double(count) : running_[count - 1];
  }

  [[nodiscard]] Index entries_above(double threshold) const {
    return first_where(Index(0), size(), [&](Index entry) { return scores_[entry] <= threshold; });
  }
  [[nodiscard]] Index entries_at_least(double threshold) const {
    return first_where(Index(0), size(), [&](Index entry) { return scores_[entry] < threshold; });
  }
  [[nodiscard]] bool has(double score) const { return entries_above(score) < entries_at_least(score); }
  [[nodiscard]] double weight_above(double threshold) const { return weight_of_first(entries_above(threshold)); }
  [[nodiscard]] double weight_at_least(double threshold) const { return weight_of_first(entries_at_least(threshold)); }

  /// The most entries whose share of the total is at most `rate`. Shares are divided, never the rate multiplied:
  /// 29 / 100 <= 0.29 holds in doubles, but 0.29 * 100 is under 29.
  [[nodiscard]] Index entries_within(double rate) const {
    return last_where(size(),
                      [&](Index entries) { return entries == 0 || weight_of_first(entries) / total() <= rate; });
  }

 private:
  NarrowVector<float> scores_;
  NarrowVector<std::uint32_t> running_;  ///< Empty when each entry weighs 1.
  CompensatedSum sum_;
};

}  // namespace pairrank::detail
