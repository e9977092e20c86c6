#pragma once

#include <cmath>
#include <span>
#include <utility>

#include <pairrank/learn/detail/row_checks.hpp>

namespace pairrank {

/// Maps a row x to coefficients . x + intercept. Models `BinaryClassifier`.
class LinearScore {
 public:
  /// @throws std::invalid_argument unless there is a coefficient and all is finite.
  LinearScore(Eigen::VectorXd coefficients, double intercept)
      : coefficients_(std::move(coefficients)), intercept_(intercept) {
    bool sound = coefficients_.size() > 0 && std::isfinite(intercept);
    for (const double value : std::span(coefficients_.data(), coefficients_.size()))
      sound = sound && std::isfinite(value);
    if (!sound) reject("LinearScore", "there is no coefficient, or one is not finite", cure("pass finite numbers"));
  }

  [[nodiscard]] const Eigen::VectorXd& coefficients() const { return coefficients_; }
  [[nodiscard]] double intercept() const { return intercept_; }

  template <Real Scalar>
  [[nodiscard]] double operator()(const Row<Scalar>& row) const {
    detail::check_model_width("LinearScore", row.size(), coefficients_.size());
    return coefficients_.dot(row.template cast<double>()) + intercept_;
  }

 private:
  Eigen::VectorXd coefficients_;
  double intercept_;
};

}  // namespace pairrank
