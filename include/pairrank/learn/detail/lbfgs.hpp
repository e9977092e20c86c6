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

/// Limited-memory BFGS (Nocedal, 1980), with a bracketing search for a step that meets the weak Wolfe conditions.
template <Real Scalar>
class Lbfgs {
  using Vector = Eigen::VectorX<Scalar>;

 public:
  /// Writes the gradient at the current parameters and returns the value there.
  using Evaluate = std::function<double(Vector& gradient)>;

  explicit Lbfgs(Index memory) : memory_(memory) {}

  void forget() { corrections_.clear(); }

  /// Moves to a lower point, updating `value` and `gradient`. False, with nothing moved, if none can be found.
  bool update(Vector& parameters, double& value, Vector& gradient, const Evaluate& evaluate) {
    if (search(parameters, value, gradient, evaluate)) return true;
    if (corrections_.empty()) return false;
    forget();
    return search(parameters, value, gradient, evaluate);
  }

 private:
  struct Correction {
    Vector move;
    Vector change;  ///< Of the gradient along `move`.
    Scalar curvature;
  };

  [[nodiscard]] Vector direction_from(const Vector& gradient) const {
    if (corrections_.empty()) return -gradient.stableNormalized();
    Vector direction = -gradient;
    std::vector<Scalar> shares(corrections_.size());
    for (Index k = std::ssize(corrections_) - 1; k >= 0; --k) {
      shares[k] = corrections_[k].move.dot(direction) / corrections_[k].curvature;
      direction -= shares[k] * corrections_[k].change;
    }
    direction *= corrections_.back().curvature / corrections_.back().change.squaredNorm();
    for (Index k = 0; k < std::ssize(corrections_); ++k) {
      const Correction& past = corrections_[k];
      direction += (shares[k] - past.change.dot(direction) / past.curvature) * past.move;
    }
    return direction;
  }

  bool search(Vector& parameters, double& value, Vector& gradient, const Evaluate& evaluate) {
    constexpr int kTrials = 40;
    constexpr double kDecrease = 1e-4;
    constexpr double kFlattening = 0.9;
    const Vector start = parameters;
    const Vector direction = direction_from(gradient);
    const auto slope = double(gradient.dot(direction));
    const double rounding = std::abs(value) * double(std::numeric_limits<Scalar>::epsilon());
    double low = 0;
    double high = std::numeric_limits<double>::infinity();
    double length = 1;
    double low_value = value;
    Vector low_gradient;
    Vector trial_gradient(gradient.size());
    for (int trial = 0; trial < kTrials && -slope * length > rounding; ++trial) {
      parameters = start + Scalar(length) * direction;
      const double reached = evaluate(trial_gradient);
      if (!std::isfinite(reached) || !trial_gradient.allFinite() || reached >= low_value ||
          reached > value + kDecrease * length * slope) {
        high = length;
      } else {
        low = length;
        low_value = reached;
        low_gradient = trial_gradient;
        if (double(trial_gradient.dot(direction)) >= kFlattening * slope) break;
      }
      if (low > 0) {
        length = std::isinf(high) ? 4 * low : (low + high) / 2;
      } else {  // the least of the parabola through what is known, kept well inside the bracket
        const double least = -slope * length / (2 * (reached - value - slope * length));
        length *= least > 0.1 ? std::min(least, 0.5) : 0.1;
      }
    }
    if (low == 0) {
      parameters = start;
      return false;
    }
    parameters = start + Scalar(low) * direction;
    remember(parameters - start, low_gradient - gradient);
    value = low_value;
    gradient = std::move(low_gradient);
    return true;
  }

  void remember(Vector move, Vector change) {
    const Scalar curvature = move.dot(change);
    if (!(curvature > std::numeric_limits<Scalar>::epsilon() * move.norm() * change.norm())) return;
    if (std::ssize(corrections_) == memory_) corrections_.pop_front();
    corrections_.push_back({std::move(move), std::move(change), curvature});
  }

  Index memory_;
  std::deque<Correction> corrections_;
};

}  // namespace pairrank::detail
