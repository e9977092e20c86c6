#pragma once
// How far a ratio of sums over identities, sum(x) / sum(m), moves when each identity gets a random weight w from the
// exponential law (Rubin's Bayesian bootstrap). No weight is ever drawn, so nothing depends on a seed or on an order.
//
// The reweighed ratio is under t when sum(w a) is under 0, for a = x - t m. That sum's cumulant generating function is
// K(s) = -sum(log(1 - s a)). Where K'(s) = 0, let r = sqrt(-2 K(s)) and u = s sqrt(K''(s)). The chance is then very
// nearly that of a standard normal variable to be under r + log(u / r) / r (Barndorff-Nielsen's saddlepoint formula).

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <utility>
#include <vector>

#include <pairrank/core/detail/toolchain.hpp>

namespace pairrank::detail {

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

}  // namespace pairrank::detail
