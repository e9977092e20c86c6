#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>

#include <pairrank/core/types.hpp>
#include <pairrank/learn/detail/optimise/bfgs_memory.hpp>

namespace pairrank::detail {

/// How a search for a lower point ended. Only the first moves the parameters.
enum class LineSearch {
  moved,
  lost_in_rounding,  ///< The gradient promises no fall that the precision could show, so this is a minimum.
  failed,            ///< It promises one that is not there: it is wrong, or the function has a kink here.
};

/// Limited-memory BFGS (Nocedal, 1980), with a bracketing search for a step that meets the weak Wolfe conditions.
template <Real Scalar>
class Lbfgs {
  using Vector = Eigen::VectorX<Scalar>;

 public:
  /// Writes the gradient at the current parameters and returns the value there.
  using Evaluate = std::function<double(Vector& gradient)>;

  explicit Lbfgs(Index memory) : memory_(memory) {}

  void forget() { memory_.clear(); }

  /// Moves to a lower point, updating `value` and `gradient`.
  LineSearch update(Vector& parameters, double& value, Vector& gradient, const Evaluate& evaluate) {
    const LineSearch ending = search(parameters, value, gradient, evaluate);
    if (ending == LineSearch::moved || memory_.empty()) return ending;
    forget();
    return search(parameters, value, gradient, evaluate);
  }

 private:
  static constexpr double kEpsilon = std::numeric_limits<Scalar>::epsilon();
  static constexpr int kTrials = 40;
  // Wolfe's two constants, at the values usual for quasi-Newton methods.
  static constexpr double kDecrease = 1e-4;
  static constexpr double kFlattening = 0.9;
  // A step that is too short grows by this factor. One that is too long shrinks to between these shares of itself.
  static constexpr double kGrowth = 4;
  static constexpr double kLeastShrunk = 0.1;
  static constexpr double kMostShrunk = 0.5;

  [[nodiscard]] Vector direction_from(const Vector& gradient) const {
    if (memory_.empty()) return -gradient.stableNormalized();
    return memory_.times(-gradient, [&](Vector& vector) { vector *= memory_.last_scale(); });
  }

  /// Near a minimum, a function and its argument are known to about half their digits.
  static bool is_beyond_rounding(double change, double size) { return change > std::sqrt(kEpsilon) * size; }

  LineSearch search(Vector& parameters, double& value, Vector& gradient, const Evaluate& evaluate) {
    const Vector start = parameters;
    const Vector direction = direction_from(gradient);
    const auto slope = double(gradient.dot(direction));
    double low = 0;
    double high = std::numeric_limits<double>::infinity();
    double length = 1;
    double low_value = value;
    Vector low_gradient;
    Vector trial_gradient(gradient.size());
    double promising_length = 0;  // the longest step that a trial suggested
    for (int trial = 0; trial < kTrials && -slope * length > kEpsilon * std::abs(value); ++trial) {
      parameters = start + Scalar(length) * direction;
      const double reached = evaluate(trial_gradient);
      const bool sound = std::isfinite(reached) && trial_gradient.allFinite();
      if (sound && reached < low_value && reached <= value + kDecrease * length * slope) {
        low = length;
        low_value = reached;
        low_gradient = trial_gradient;
        if (double(trial_gradient.dot(direction)) >= kFlattening * slope) break;
      } else {
        high = length;
      }
      if (low > 0) {
        length = std::isinf(high) ? kGrowth * low : (low + high) / 2;
      } else {
        // Where the parabola through what is known is least, as a share of this step.
        const double least = -slope * length / (2 * (reached - value - slope * length));
        promising_length = std::max(promising_length, sound ? least * length : length);
        length *= least > kLeastShrunk ? std::min(least, kMostShrunk) : kLeastShrunk;
      }
    }
    if (low == 0) {
      parameters = start;
      const bool promised = is_beyond_rounding(-slope * promising_length, std::abs(value)) &&
                            is_beyond_rounding(promising_length * double(direction.norm()), double(start.norm()));
      return promised ? LineSearch::failed : LineSearch::lost_in_rounding;
    }
    parameters = start + Scalar(low) * direction;
    remember(parameters - start, low_gradient - gradient);
    value = low_value;
    gradient = std::move(low_gradient);
    return LineSearch::moved;
  }

  void remember(Vector step, Vector gradient_change) {
    const Scalar rounding = Scalar(kEpsilon) * step.norm() * gradient_change.norm();
    memory_.remember(std::move(step), std::move(gradient_change), rounding);
  }

  BfgsMemory<Scalar> memory_;
};

}  // namespace pairrank::detail
