#pragma once

#include <deque>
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

}  // namespace pairrank::detail
