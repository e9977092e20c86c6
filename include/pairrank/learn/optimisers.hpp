#pragma once

#include <cmath>

#include <pairrank/core/types.hpp>

namespace pairrank {

/// SGD with momentum: v = momentum * v + gradient, then parameters -= rate * v.
template <Real Scalar>
class Sgd {
 public:
  explicit Sgd(double momentum = 0.9) : momentum_(Scalar(momentum)) {}

  void update(Eigen::Ref<Eigen::VectorX<Scalar>> parameters, const Eigen::Ref<const Eigen::VectorX<Scalar>>& gradient,
              double rate) {
    if (velocity_.size() != parameters.size()) velocity_.setZero(parameters.size());
    velocity_ = momentum_ * velocity_ + gradient;
    parameters -= Scalar(rate) * velocity_;
  }

 private:
  Scalar momentum_;
  Eigen::VectorX<Scalar> velocity_;
};

/// Adam (Kingma and Ba, 2015), with 0.999 for the second moment's decay and 1e-8 for epsilon.
template <Real Scalar>
class Adam {
 public:
  explicit Adam(double momentum = 0.9) : momentum_(momentum) {}

  void update(Eigen::Ref<Eigen::VectorX<Scalar>> parameters, const Eigen::Ref<const Eigen::VectorX<Scalar>>& gradient,
              double rate) {
    constexpr double kSquareDecay = 0.999;
    constexpr double kEpsilon = 1e-8;
    if (mean_.size() != parameters.size()) {
      mean_.setZero(parameters.size());
      square_.setZero(parameters.size());
    }
    mean_bias_ *= momentum_;
    square_bias_ *= kSquareDecay;
    mean_ = Scalar(momentum_) * mean_ + Scalar(1 - momentum_) * gradient.array();
    square_ = Scalar(kSquareDecay) * square_ + Scalar(1 - kSquareDecay) * gradient.array().square();
    const double correction = std::sqrt(1 - square_bias_);
    parameters.array() -=
        Scalar(rate * correction / (1 - mean_bias_)) * mean_ / (square_.sqrt() + Scalar(kEpsilon * correction));
  }

 private:
  double momentum_;
  double mean_bias_ = 1;
  double square_bias_ = 1;
  Eigen::ArrayX<Scalar> mean_;
  Eigen::ArrayX<Scalar> square_;
};

}  // namespace pairrank
