#pragma once
// The limits of a rate whose pairs share identities: its quantiles when the identities are reweighed, with one more
// identity that has only errors for the upper limit, and none for the lower. That identity is *room* for what the
// sample lacks. For independent trials these are the binomial limits of Clopper and Pearson. Under any one set of
// weights an error less lowers the rate, and it never enlarges the room above, so fewer errors never give a worse
// limit.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/core/interval.hpp>
#include <pairrank/core/normal.hpp>
#include <pairrank/roc/error_rate.hpp>

namespace pairrank::detail {

inline double squared(double value) { return value * value; }

/// The normal score of the upper limit of an interval.
inline double score_of(double confidence) { return normal_quantile((1 + confidence) / 2); }

/// The least room among the genuine pairs of an identity: halfway between one error, and one for each pair of a bad
/// row.
inline double least_room_among(double pairs) { return (1 + std::sqrt(1 + 8 * pairs)) / 4; }

/// How far a ratio of sums over identities, sum(x) / sum(m), moves when each identity gets a random weight w from the
/// exponential law (Rubin's Bayesian bootstrap). No weight is ever drawn, so nothing depends on a seed or on an order.
///
/// The reweighed ratio is under t when sum(w a) is under 0, for a = x - t m. That sum's cumulant generating function is
/// K(s) = -sum(log(1 - s a)). Where K'(s) = 0, let r = sqrt(-2 K(s)) and u = s sqrt(K''(s)). The chance is then very
/// nearly that of a standard normal variable to be under r + log(u / r) / r (Barndorff-Nielsen's saddlepoint formula).
class Reweighing {
 public:
  /// Some identities that have the same x and m.
  struct Term {
    double value = 0;
    double size = 0;
    double count = 1;
  };

  Reweighing() = default;
  Reweighing(const std::vector<double>& values, const std::vector<double>& sizes) {
    std::map<std::pair<double, double>, double> counts;
    for (std::size_t i = 0; i < values.size(); ++i) ++counts[{values[i], sizes[i]}];
    for (const auto& [term, count] : counts) terms_.push_back({term.first, term.second, count});
  }

  /// The quantile of the ratio that has the normal score `z`, when `extra` is one more identity.
  [[nodiscard]] double quantile(double z, Term extra) const {
    std::vector<Term> terms = terms_;
    terms.push_back(extra);
    if (z > 0) return upper_quantile(terms, z);
    for (Term& term : terms) term.value = -term.value;
    return -upper_quantile(terms, -z);
  }

 private:
  static constexpr int kMostSteps = 200;

  /// A quantile that lies under the unweighed ratio, as one near the median may, is raised to it.
  static double upper_quantile(const std::vector<Term>& terms, double z) {
    double value = 0;
    double size = 0;
    double squares = 0;
    for (const Term& term : terms) {
      value += term.count * term.value;
      size += term.count * term.size;
    }
    const double centre = value / size;
    for (const Term& term : terms) squares += term.count * std::pow(term.value - centre * term.size, 2);
    const double deviation = std::sqrt(squares) / size;
    if (!(deviation > 1e-12 * std::abs(centre))) return centre;

    // Secants, kept between a point that is too low and one that is too high. The formula is 0 / 0 at the centre.
    double low = centre + 1e-3 * deviation;
    double high = HUGE_VAL;
    double last = centre;
    double last_score = 0;
    double at = centre + z * deviation;
    for (int step = 0; step < kMostSteps && high - low > 1e-12 * deviation; ++step) {
      const double score = normal_score(terms, at);
      if (std::abs(score - z) < 1e-9) break;
      (score < z ? low : high) = at;
      const double next = at + (z - score) * (at - last) / (score - last_score);
      last = at;
      last_score = score;
      at = next > low && next < high ? next : std::min((low + high) / 2, 2 * low - centre);
    }
    return at;
  }

  /// Of the chance that the ratio is under `t`, which lies above its unweighed value.
  static double normal_score(const std::vector<Term>& terms, double t) {
    double largest = 0;
    for (const Term& term : terms) largest = std::max(largest, term.value - t * term.size);
    if (largest == 0) return HUGE_VAL;
    // K' rises from under 0, at 0, to a pole. Newton's method finds its root, and bisection catches a step too far.
    double low = 0;
    double high = 1 / largest;
    double s = 0;
    double curvature = 0;
    for (int step = 0; step < kMostSteps; ++step) {
      double slope = 0;
      curvature = 0;
      for (const Term& term : terms) {
        const double a = term.value - t * term.size;
        const double tilted = a / (1 - s * a);
        slope += term.count * tilted;
        curvature += term.count * tilted * tilted;
      }
      if (slope * slope < 1e-20 * curvature) break;
      (slope < 0 ? low : high) = s;
      const double next = s - slope / curvature;
      s = next > low && next < high ? next : (low + high) / 2;
    }
    double logs = 0;
    for (const Term& term : terms) logs += term.count * std::log1p(-s * (term.value - t * term.size));
    const double r = std::sqrt(2 * logs);
    return r + std::log(s * std::sqrt(curvature) / r) / r;
  }

  std::vector<Term> terms_;
};

/// Some pairs and their errors, by identity.
struct IdentityCounts {
  std::vector<double> errors{};
  std::vector<double> pairs{};
  int sides = 1;  ///< How many identities count each pair: 1 for genuine pairs and 2 for impostor pairs.
  double kish_size = 0;
  /// The fewest errors to leave room for. It must be given if the pairs are weighted.
  std::optional<double> least_room{};
  /// How many times harder than the sample's hard identities one that it lacks may be. The tails are heavy where
  /// nothing bounds an identity's part, as in false accepts.
  double hardness = sides == 2 ? 3 : 1;
  double weight_of_an_error = 1;  ///< The mean, if the pairs are weighted.
  /// For a figure that depends on the impostors too: the `shifts()` of their rate, in this figure's units.
  std::vector<double> shifts{};
  bool is_difference = false;  ///< Then `errors` are one matcher's less another's.
};

inline double total_of(const std::vector<double>& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

inline IdentityCounts genuine_counts(std::vector<double> errors, std::vector<double> pairs) {
  double sum = 0;
  double squares = 0;
  for (const double count : pairs) {
    sum += count;
    squares += squared(count);
  }
  return {std::move(errors), std::move(pairs), 1, sum > 0 ? squared(sum) / squares : 0};
}

inline IdentityCounts genuine_of_parts(std::span<const int> parts, const std::vector<double>& errors_by_part,
                                       const std::vector<double>& pairs_by_part) {
  std::vector<double> errors;
  std::vector<double> pairs;
  for (const int part : parts) {
    errors.push_back(errors_by_part[part]);
    pairs.push_back(pairs_by_part[part]);
  }
  return genuine_counts(std::move(errors), std::move(pairs));
}

/// The same genuine pairs, with those of each identity weighing 1 together, or its entry of `weights`.
inline IdentityCounts counted_equally(IdentityCounts counts, std::span<const double> weights = {}) {
  double identities = 0;
  double rooms = 0;
  for (std::size_t i = 0; i < counts.pairs.size(); ++i) {
    if (counts.pairs[i] == 0) continue;
    ++identities;
    rooms += least_room_among(counts.pairs[i]) / counts.pairs[i];
    const double weight = weights.empty() ? 1 : weights[i];
    counts.errors[i] = weight * (counts.errors[i] / std::exchange(counts.pairs[i], weight));
  }
  counts.kish_size = identities;
  counts.least_room = rooms / std::max(identities, 1.0);
  return counts;
}

/// That of the identity of a typical pair. For impostors, a row that looks like another person is accepted with each of
/// that person's rows.
inline double least_room_of(const IdentityCounts& counts) {
  if (counts.least_room) return *counts.least_room;
  const double pairs = total_of(counts.pairs);
  if (counts.sides == 2) return std::sqrt(pairs / 2 / counts.kish_size);
  double room = 0;
  for (const double own : counts.pairs) room += own * least_room_among(own);
  return pairs > 0 ? room / pairs : 0;
}

class ReweighedRate {
 public:
  explicit ReweighedRate(const IdentityCounts& counts)
      : sides_(counts.sides), kish_size_(counts.kish_size), floor_(counts.is_difference ? -1 : 0) {
    for (const double errors : counts.errors) errors_ += errors / sides_;
    for (const double pairs : counts.pairs) pairs_ += pairs / sides_;
    has_limits_ = pairs_ > 0 && greatest(counts.pairs) < pairs_;
    if (!has_limits_) return;
    find_shifts(counts);
    std::vector<double> values = counts.errors;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (sides_ == 2) values[i] = rate() * counts.pairs[i] + 2 * pairs_ * shifts_[i];
      if (!counts.shifts.empty()) values[i] += pairs_ * counts.shifts[i];
    }
    reweighing_ = Reweighing(values, counts.pairs);
    find_room(counts);
  }

  /// False if there is no pair, or if none is left without some identity. The members below `rate` need it true.
  [[nodiscard]] bool has_limits() const { return has_limits_; }
  [[nodiscard]] double pairs() const { return pairs_; }
  [[nodiscard]] double rate() const { return errors_ / pairs_; }

  /// How far the rate moves for each unit of weight that an identity gains.
  [[nodiscard]] const std::vector<double>& shifts() const { return shifts_; }
  /// The standard error that the shifts add up to.
  [[nodiscard]] double deviation() const { return deviation_; }
  /// As a share of the pairs.
  [[nodiscard]] double least_room() const { return least_room_ / pairs_; }

  /// The upper limit that has the normal score `z`, or for a negative score the lower limit.
  [[nodiscard]] double limit(double z) const {
    if (z > 0) return std::clamp(reweighing_.quantile(z, {room_above_, room_above_}), std::min(rate(), 1.0), 1.0);
    double low = reweighing_.quantile(z, {floor_ * room_below_, room_below_});
    if (power_ > 1) low = rate() * std::pow(std::max(1 + (low / rate() - 1) / power_, 0.0), power_);
    return std::clamp(low, floor_, std::max(rate(), floor_));
  }

  [[nodiscard]] IntervalEstimate estimate(double confidence) const {
    if (pairs_ == 0) return {};
    if (!has_limits_) return {rate()};
    return {rate(), Interval{limit(-score_of(confidence)), limit(score_of(confidence))}};
  }

  [[nodiscard]] ErrorRate error_rate(double confidence) const {
    const auto [value, interval] = estimate(confidence);
    return {std::llround(errors_), std::llround(pairs_), value, interval, kish_size_, degrees_of_freedom_};
  }

 private:
  void find_shifts(const IdentityCounts& counts) {
    double squares = 0;
    double fourths = 0;
    shifts_.resize(counts.pairs.size());
    for (std::size_t i = 0; i < shifts_.size(); ++i) {
      const double excess = counts.errors[i] - rate() * counts.pairs[i];
      if (std::abs(excess) <= 1e-9 * counts.errors[i]) continue;  // only rounding
      shifts_[i] = excess / pairs_;
      squares += squared(excess);
      fourths += squared(squared(excess));
    }
    if (fourths == 0) return;
    degrees_of_freedom_ = squared(squares) / fourths;
    deviation_ = std::sqrt(squares) / pairs_;
    if (sides_ == 1) return;
    // The noise of each pair has been counted for both its identities, so once is taken off (Fogliato, Patil and
    // Perona).
    const double share = counts.weight_of_an_error * errors_ * (1 - rate()) / squares;
    const double kept = std::sqrt(std::min(std::max(share, 1 - share), 1.0));
    for (double& shift : shifts_) shift *= kept;
    deviation_ *= kept;
    // A pair has the product of two weights, so what identities bring falls as a square, and a pair's own noise does
    // not.
    if (errors_ > 0) power_ = std::max(2 - 2 * share, 1.0);
  }

  /// A sample may lack a bad row, and it may lack a hard identity as large as that of its typical pair. How hard, the
  /// mean fourth power of the identities' rates tells, or with two sides of their excess over the pooled rate. A
  /// difference has up to half as much room on the side against which the sample speaks.
  void find_room(const IdentityCounts& counts) {
    double typical_pairs = 0;
    double weights = 0;
    double wrong = 0;
    double right = 0;
    for (std::size_t i = 0; i < counts.pairs.size(); ++i) {
      const double pairs = counts.pairs[i];
      if (pairs == 0) continue;
      const double own = counts.errors[i] / pairs;
      const double weight = std::sqrt(pairs);
      typical_pairs += squared(pairs) / (sides_ * pairs_);
      weights += weight;
      wrong += weight * squared(squared(std::max(sides_ == 2 ? own - rate() : own, 0.0)));
      right += weight * squared(squared(counts.is_difference ? std::min(own, 0.0) : 1 - own));
    }
    least_room_ = least_room_of(counts);
    const auto room_for = [&](double fourth_powers) {
      const double own_rate = std::min(counts.hardness * std::pow(fourth_powers / weights, 0.25), 1.0);
      const bool leans = counts.is_difference && wrong != right;
      const double share = leans ? (1 + fourth_powers / std::max(wrong, right)) / 2 : 1;
      return sides_ * std::max(share * least_room_, typical_pairs * own_rate);
    };
    room_above_ = room_for(wrong);
    room_below_ = room_for(right);
  }

  int sides_;
  double kish_size_;
  double floor_;  ///< The least value that the figure can have.
  double errors_ = 0;
  double pairs_ = 0;
  bool has_limits_ = false;
  std::optional<double> degrees_of_freedom_;
  std::vector<double> shifts_;
  double deviation_ = 0;
  double power_ = 1;  ///< The rate falls as this power of its linear part.
  Reweighing reweighing_;
  double least_room_ = 0;
  double room_above_ = 0;
  double room_below_ = 0;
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
