#pragma once

#include <algorithm>
#include <iterator>
#include <limits>
#include <type_traits>
#include <utility>
#include <vector>

#include <Eigen/Cholesky>

#include <pairrank/core/types.hpp>

namespace pairrank::detail {

/// The inverse of an estimate of a Hessian, which BFGS corrects by the steps taken since it was made.
template <Real Scalar>
class InverseHessian {
 public:
  /// Reads the lower triangle. Damps it by as little as lets it be factored, so that collinear features do no harm.
  void reset(Eigen::MatrixXd hessian) {
    corrections_.clear();
    for (double& entry : hessian.diagonal()) entry = entry > 0 ? entry : 1;
    for (double damping = std::max<double>(std::numeric_limits<Scalar>::epsilon(), 1e-13); damping < 1e3;
         damping *= 30) {
      hessian.diagonal() *= 1 + damping;
      if (factor_.compute(hessian).info() == Eigen::Success) return;
    }
  }

  void correct(Eigen::VectorXd step, Eigen::VectorXd gradient_change) {
    const double curvature = step.dot(gradient_change);
    if (curvature > 0) corrections_.push_back({std::move(step), std::move(gradient_change), curvature});
  }

  [[nodiscard]] Eigen::VectorXd times(Eigen::VectorXd gradient) const {
    std::vector<double> shares(corrections_.size());
    for (Index k = std::ssize(corrections_) - 1; k >= 0; --k) {
      shares[k] = corrections_[k].step.dot(gradient) / corrections_[k].curvature;
      gradient -= shares[k] * corrections_[k].gradient_change;
    }
    if (factor_.info() == Eigen::Success) factor_.solveInPlace(gradient);
    for (Index k = 0; const Correction& past : corrections_)
      gradient += (shares[k++] - past.gradient_change.dot(gradient) / past.curvature) * past.step;
    return gradient;
  }

 private:
  struct Correction {
    Eigen::VectorXd step;
    Eigen::VectorXd gradient_change;
    double curvature;
  };
  using Square = std::conditional_t<Real<Scalar>, Eigen::MatrixXd, void>;  // dependent, so compiled only when used

  Eigen::LLT<Square> factor_;
  std::vector<Correction> corrections_;
};

}  // namespace pairrank::detail
