#pragma once

#include <algorithm>
#include <limits>
#include <type_traits>
#include <utility>

#include <Eigen/Cholesky>

#include <pairrank/core/types.hpp>
#include <pairrank/learn/detail/optimise/bfgs_memory.hpp>

namespace pairrank::detail {

/// The inverse of an estimate of a Hessian, which BFGS corrects by the steps taken since it was made.
template <Real Scalar>
class InverseHessian {
 public:
  /// Reads the lower triangle. Damps it by as little as lets it be factored, so that collinear features do no harm.
  void reset(Eigen::MatrixXd hessian) {
    corrections_.clear();
    for (double& entry : hessian.diagonal()) entry = entry > 0 ? entry : 1;
    const double least = std::max<double>(std::numeric_limits<Scalar>::epsilon(), kLeastDamping);
    for (double damping = least; damping < kMostDamping; damping *= kDampingGrowth) {
      hessian.diagonal() *= 1 + damping;
      if (factor_.compute(hessian).info() == Eigen::Success) return;
    }
  }

  void correct(Eigen::VectorXd step, Eigen::VectorXd gradient_change) {
    corrections_.remember(std::move(step), std::move(gradient_change));
  }

  [[nodiscard]] Eigen::VectorXd times(Eigen::VectorXd gradient) const {
    return corrections_.times(std::move(gradient), [&](Eigen::VectorXd& vector) {
      if (factor_.info() == Eigen::Success) factor_.solveInPlace(vector);
    });
  }

 private:
  // Shares of the diagonal: from just above its rounding, in about ten tries, to where nothing else is left.
  static constexpr double kLeastDamping = 1e-13;
  static constexpr double kMostDamping = 1e3;
  static constexpr double kDampingGrowth = 30;
  using Square = std::conditional_t<Real<Scalar>, Eigen::MatrixXd, void>;  // dependent, so compiled only when used

  Eigen::LLT<Square> factor_;
  BfgsMemory<double> corrections_;
};

}  // namespace pairrank::detail
