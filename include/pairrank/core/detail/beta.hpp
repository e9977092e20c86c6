#pragma once
// The beta and Student distributions, with real parameters.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <string_view>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/normal.hpp>

namespace pairrank::detail {

inline void check_beta_shape(std::string_view function, std::string_view name, double value) {
  if (std::isnan(value) || value <= 0 || value > 1e18)
    reject(function, option(name), " is ", value, cure("pass a value above 0, up to 1e18"));
}

/// log Gamma(z) less Stirling's approximation of it. (`std::lgamma` writes a global, so threads cannot share it.)
inline double stirling_remainder(double z) {
  if (z < 15) return std::log(std::tgamma(z + 1) * std::pow(z, -z) * std::exp(z) / std::sqrt(2 * std::numbers::pi * z));
  const double w = 1 / (z * z);
  return (1.0 / 12 - w * (1.0 / 360 - w * (1.0 / 1260 - w * (1.0 / 1680 - w / 1188)))) / z;
}

/// x^a y^b / B(a, b), where y = 1 - x. It is taken relative to the mean, so that large shapes do not cancel.
inline double beta_kernel(double x, double y, double a, double b) {
  const double excess = x * b - y * a;
  const auto log_ratio = [&](double share, double shape, double shift) {
    return std::abs(shift) < shape / 2 ? std::log1p(shift / shape) : std::log(share * ((a + b) / shape));
  };
  const double exponent = a * log_ratio(x, a, excess) + b * log_ratio(y, b, -excess) + stirling_remainder(a + b) -
                          stirling_remainder(a) - stirling_remainder(b);
  return std::exp(exponent) * std::sqrt(a / (a + b) * b / (2 * std::numbers::pi));
}

/// The lower tail over `beta_kernel`, for x up to the mean or a little more: the even part of the continued fraction,
/// by Lentz's method. Written with the distance to the mean, its terms do not cancel when x is close to 1.
inline double beta_fraction(double x, double y, double a, double b) {
  const double gap = a * y - b * x + 1;
  double fraction = a * gap / (a + 1);
  double upper = fraction;
  double lower = 0;
  for (std::int64_t term = 1;; ++term) {
    const auto m = double(term);
    const double middle = a + (2 * m - 1);
    const double numerator = (a + (m - 1)) * (a + b + (m - 1)) * m * (b - m) * x * x / (middle * middle);
    const double denominator = m + m * (b - m) * x / middle + (a + m) * (gap + m * (1 + y)) / (middle + 2);
    lower = 1 / (denominator + numerator * lower);
    upper = denominator + numerator / upper;
    fraction *= upper * lower;
    if (!(std::abs(upper * lower - 1) > 1e-15)) return 1 / fraction;
  }
}

inline double beta_lower_tail(double x, double y, double a, double b) {
  if (x <= 0 || y <= 0) return x <= 0 ? 0 : 1;
  const double kernel = beta_kernel(x, y, a, b);
  return x * (b + 1) <= y * (a + 1) ? kernel * beta_fraction(x, y, a, b) : 1 - kernel * beta_fraction(y, x, b, a);
}

inline double inverse_logit(double logit) { return 1 / (1 + std::exp(-logit)); }

/// The logit of a quantile, from which both x and 1 - x follow with small relative error.
inline double beta_quantile_logit(double probability, double a, double b) {
  if (probability > 0.5) return -beta_quantile_logit(1 - probability, b, a);
  constexpr double kLargest = 708;  // the inverse logit of more than this is not a normal number
  double low = -kLargest;
  double high = kLargest;
  if (probability == 0 || beta_lower_tail(inverse_logit(low), 1, a, b) >= probability) return -HUGE_VAL;
  const double spread = std::sqrt(1 / a + 1 / b);
  double logit = std::clamp(std::log(a / b) + normal_quantile(probability) * spread, low, high);
  // The log of the tail is concave in the logit, which suits Newton's method; bisection catches underflow.
  for (int step = 0; step < 200; ++step) {
    const double x = inverse_logit(logit);
    const double y = inverse_logit(-logit);
    const double tail = beta_lower_tail(x, y, a, b);
    (tail < probability ? low : high) = logit;
    const double move = std::log(probability / tail) * tail / beta_kernel(x, y, a, b);
    if (std::abs(move) < 1e-7 * std::min(spread, 1.0)) return logit + move;
    logit = logit + move > low && logit + move < high ? logit + move : (low + high) / 2;
  }
  return logit;
}

/// P(X <= x) for X of law Beta(a, b): the regularised incomplete beta function.
/// @throws std::invalid_argument if `x` is outside [0, 1], or a shape outside (0, 1e18].
[[nodiscard]] inline double beta_cdf(double x, double a, double b) {
  check_rate("beta_cdf", "x", x);
  check_beta_shape("beta_cdf", "a", a);
  check_beta_shape("beta_cdf", "b", b);
  return beta_lower_tail(x, 1 - x, a, b);
}

/// The inverse of `beta_cdf`, which throws likewise.
[[nodiscard]] inline double beta_quantile(double probability, double a, double b) {
  check_rate("beta_quantile", "probability", probability);
  check_beta_shape("beta_quantile", "a", a);
  check_beta_shape("beta_quantile", "b", b);
  return inverse_logit(beta_quantile_logit(probability, a, b));
}

/// A quantile of Student's t, whose degrees of freedom need not be whole; infinite at 0 and 1.
/// @throws std::invalid_argument if `probability` is outside [0, 1], or `degrees_of_freedom` outside (0, 1e18].
[[nodiscard]] inline double student_quantile(double probability, double degrees_of_freedom) {
  check_rate("student_quantile", "probability", probability);
  check_beta_shape("student_quantile", "degrees_of_freedom", degrees_of_freedom);
  // v / (v + t^2) has the law Beta(v / 2, 1 / 2), so its logit is log(v / t^2).
  const double logit = beta_quantile_logit(2 * std::min(probability, 1 - probability), degrees_of_freedom / 2, 0.5);
  return std::copysign(std::sqrt(degrees_of_freedom) * std::exp(-logit / 2), probability - 0.5);
}

}  // namespace pairrank::detail
