#pragma once

#include <algorithm>
#include <cmath>

namespace pairrank::detail {

/// What a penalty multiplies one smoothed gap by: the thesis's lambda * c, from -lambda to lambda.
class Multiplier {
 public:
  explicit Multiplier(double strength) : strength_(strength) {}

  [[nodiscard]] double value() const { return value_; }
  /// Whether the bound has ever held it back. If not, any greater strength gives the same run.
  [[nodiscard]] bool was_bounded() const { return was_bounded_; }

  /// The thesis's rule: c moves by `step` in the gap's direction.
  void follow_sign(double gap, double step) {
    value_ = sum_ = bounded(sum_ + strength_ * (gap > 0 ? step : -step));
    was_bounded_ = true;  // the steps scale with the strength
  }

  /// Dual ascent, plus `damping` times the latest gap: the model lags behind the sum, which alone would oscillate.
  /// The gap is brought down to `slack` in size, and the multiplier returns to 0 if it stays under that by itself.
  void follow_gap(double gap, double gain, double damping, double slack = 0) {
    const auto toward_zero = [](double value, double by) { return value - std::clamp(value, -by, by); };
    sum_ = bounded(toward_zero(sum_ + gain * gap, gain * slack));
    value_ = bounded(toward_zero(sum_ + damping * gap, damping * slack));
  }

 private:
  double bounded(double value) {
    was_bounded_ = was_bounded_ || std::abs(value) > strength_;
    return std::clamp(value, -strength_, strength_);
  }

  double strength_;
  double sum_ = 0;
  double value_ = 0;
  bool was_bounded_ = false;
};

}  // namespace pairrank::detail
