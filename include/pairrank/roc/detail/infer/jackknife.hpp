#pragma once
// Limits for a rate whose pairs share identities. The jackknife over identities gives a variance, the variance gives
// an effective number of independent pairs, and the binomial limits at that number follow (Korn and Graubard).

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/core/detail/beta.hpp>
#include <pairrank/core/interval.hpp>
#include <pairrank/core/normal.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/roc/error_rate.hpp>

namespace pairrank::detail {

inline double squared(double value) { return value * value; }

/// Clopper and Pearson's limits for `rate` of `size` trials, where neither count need be whole.
inline Interval clopper_pearson(double rate, double size, double confidence) {
  const double tail = (1 - confidence) / 2;
  const double hits = rate * size;
  const double misses = (1 - rate) * size;
  return {hits > 0 ? beta_quantile(tail, hits, misses + 1) : 0,
          misses > 0 ? beta_quantile(1 - tail, hits + 1, misses) : 1};
}

/// The limits of a `rate` that has two independent errors, from its limits under each (Newcombe).
inline Interval add_in_squares(double rate, Interval first, Interval second) {
  return {std::max(rate - std::hypot(rate - first.low, rate - second.low), 0.0),
          std::min(rate + std::hypot(first.high - rate, second.high - rate), 1.0)};
}

/// The variance that some jackknife residuals give.
struct ResidualVariance {
  double value = 0;
  std::optional<double> degrees_of_freedom{};  ///< After Satterthwaite; none if the variance is 0.

  static ResidualVariance of(std::span<const double> residuals) {
    double squares = 0;
    double fourths = 0;
    for (const double residual : residuals) {
      squares += squared(residual);
      fourths += squared(squared(residual));
    }
    return fourths > 0 ? ResidualVariance{squares, squared(squares) / fourths} : ResidualVariance{};
  }

  /// How much wider limits must be because few identities carry the variance: Student's quantile over the normal one.
  [[nodiscard]] double widening(double confidence) const {
    if (!degrees_of_freedom) return 1;
    const double level = (1 + confidence) / 2;
    return student_quantile(level, *degrees_of_freedom) / normal_quantile(level);
  }
};

/// Some pairs and their errors, by identity.
struct IdentityCounts {
  std::vector<double> errors{};
  std::vector<double> pairs{};
  int sides = 1;  ///< How many identities count each pair: 1 for genuine pairs and 2 for impostor pairs.
  double kish_size = 0;
  std::optional<double> most_independent{};  ///< The real number of pairs, where `pairs` are weighted.
};

class Jackknife {
 public:
  Jackknife() = default;

  explicit Jackknife(const IdentityCounts& counts) : kish_size_(counts.kish_size), residuals_(counts.pairs.size()) {
    for (const double errors : counts.errors) errors_ += errors / counts.sides;
    for (const double pairs : counts.pairs) pairs_ += pairs / counts.sides;
    most_independent_ = counts.most_independent.value_or(pairs_);
    has_limits_ = pairs_ > 0 && greatest(counts.pairs) < pairs_;
    if (!has_limits_) return;
    for (Index i = 0; i < std::ssize(residuals_); ++i) {
      const double excess = counts.errors[i] - rate() * counts.pairs[i];
      // Rounding must not pass for a tiny variance, which would give the narrowest limits where the widest are due.
      if (std::abs(excess) <= 1e-9 * counts.errors[i]) continue;
      squared_excess_ += squared(excess);
      residuals_[i] = excess / (pairs_ - counts.pairs[i]);
    }
    variance_ = ResidualVariance::of(residuals_);
  }

  /// False if there is no pair, or if none is left without some identity. The members below `rate` need it true.
  [[nodiscard]] bool has_limits() const { return has_limits_; }
  [[nodiscard]] double pairs() const { return pairs_; }
  [[nodiscard]] double kish_size() const { return kish_size_; }
  [[nodiscard]] double rate() const { return errors_ / pairs_; }
  [[nodiscard]] const std::vector<double>& residuals() const { return residuals_; }
  /// The sum over identities of their errors less those expected, squared.
  [[nodiscard]] double squared_excess() const { return squared_excess_; }

  /// How many independent pairs would give the rate this `variance`. Without a variance, Kish's size stands in.
  [[nodiscard]] double size_at(double variance) const {
    const double binomial = rate() * (1 - rate());
    return variance > 0 && binomial > 0 ? std::min(most_independent_, binomial / variance) : kish_size_;
  }
  [[nodiscard]] double variance() const { return variance_.value; }
  [[nodiscard]] double size() const { return size_at(variance_.value); }

  /// Smaller than `size()`, as far as few identities carry the variance.
  [[nodiscard]] double cautious_size(double confidence) const {
    return size() / squared(variance_.widening(confidence));
  }

  [[nodiscard]] IntervalEstimate estimate(double confidence) const {
    if (pairs_ == 0) return {};
    if (!has_limits_) return {rate()};
    return {rate(), clopper_pearson(rate(), cautious_size(confidence), confidence)};
  }

  [[nodiscard]] ErrorRate error_rate(double confidence) const {
    const auto [value, interval] = estimate(confidence);
    return {std::llround(errors_), std::llround(pairs_), value, interval, kish_size_, variance_.degrees_of_freedom};
  }

 private:
  double errors_ = 0;
  double pairs_ = 0;
  double kish_size_ = 0;
  double most_independent_ = 0;
  double squared_excess_ = 0;
  bool has_limits_ = false;
  std::vector<double> residuals_;
  ResidualVariance variance_;
};

/// The ratio of the rates of two sets of identities. Its limits are made of theirs, on the log scale, so that a ratio
/// never looks better known than its two terms.
inline IntervalEstimate rate_ratio(const ErrorRate& top, const ErrorRate& bottom) {
  if (!top.value || !bottom.value) return {};
  IntervalEstimate ratio;
  if (*bottom.value > 0) ratio.value = *top.value / *bottom.value;
  if (!top.interval || !bottom.interval) return ratio;
  const Interval above = *top.interval;
  const Interval below = *bottom.interval;
  if (*top.value == 0 || *bottom.value == 0) {
    ratio.interval = {above.low / below.high, below.low > 0 ? above.high / below.low : HUGE_VAL};
  } else {
    const double down = std::hypot(std::log(*top.value / above.low), std::log(below.high / *bottom.value));
    const double up = std::hypot(std::log(above.high / *top.value), std::log(*bottom.value / below.low));
    ratio.interval = {*ratio.value * std::exp(-down), *ratio.value * std::exp(up)};
  }
  return ratio;
}

}  // namespace pairrank::detail
