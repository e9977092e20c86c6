#pragma once

#include <algorithm>
#include <cmath>
#include <deque>
#include <functional>
#include <iterator>
#include <limits>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>

namespace pairrank::detail {

/// Past steps, and how the gradient changed along each. BFGS corrects a first guess at the inverse Hessian by them.
template <Real Scalar>
class BfgsMemory {
  using Vector = Eigen::VectorX<Scalar>;

 public:
  explicit BfgsMemory(Index capacity = std::numeric_limits<Index>::max()) : capacity_(capacity) {}

  [[nodiscard]] bool empty() const { return corrections_.empty(); }
  void clear() { corrections_.clear(); }

  /// Passes over a step along which the function does not curve upwards by more than `least_curvature`.
  void remember(Vector step, Vector gradient_change, Scalar least_curvature = 0) {
    const Scalar curvature = step.dot(gradient_change);
    if (!(curvature > least_curvature)) return;
    if (std::ssize(corrections_) == capacity_) corrections_.pop_front();
    corrections_.push_back({std::move(step), std::move(gradient_change), curvature});
  }

  /// The multiple of the identity that best fits the last step: the first guess when there is no other.
  [[nodiscard]] Scalar last_scale() const {
    return corrections_.back().curvature / corrections_.back().gradient_change.squaredNorm();
  }

  /// The corrected inverse times `vector`, by Nocedal's two loops. `apply_guess(v)` multiplies v by the first guess.
  [[nodiscard]] Vector times(Vector vector, auto&& apply_guess) const {
    std::vector<Scalar> shares(corrections_.size());
    for (Index k = std::ssize(corrections_) - 1; k >= 0; --k) {
      const Correction& past = corrections_[k];
      shares[k] = past.step.dot(vector) / past.curvature;
      vector -= shares[k] * past.gradient_change;
    }
    apply_guess(vector);
    for (Index k = 0; k < std::ssize(corrections_); ++k) {
      const Correction& past = corrections_[k];
      vector += (shares[k] - past.gradient_change.dot(vector) / past.curvature) * past.step;
    }
    return vector;
  }

 private:
  struct Correction {
    Vector step;
    Vector gradient_change;
    Scalar curvature;
  };

  Index capacity_;
  std::deque<Correction> corrections_;
};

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
