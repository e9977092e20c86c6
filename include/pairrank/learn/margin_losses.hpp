#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>

#include <pairrank/core/detail/toolchain.hpp>

namespace pairrank {

/// A pair's loss, and its derivative with respect to the margin.
struct LossAndSlope {
  double value = 0;
  double slope = 0;
};

/// A stand-in for 1 - AUC: a function of the margin s(positive) - s(negative) of one pair.
/// Laws: `slope` is a derivative or subderivative of `value`, and concurrent calls are safe. A lambda is enough.
template <class L>
concept MarginLoss = requires(const L& loss, double margin) {
  { loss(margin) } -> std::convertible_to<LossAndSlope>;
};

/// max(0, 1 - margin).
struct HingeLoss {
  LossAndSlope operator()(double margin) const { return {std::max(1 - margin, 0.0), -double(margin < 1)}; }
};

/// log(1 + exp(-margin)).
struct LogisticLoss {
  LossAndSlope operator()(double margin) const {
    const double tail = std::exp(-std::abs(margin));
    return {std::max(-margin, 0.0) + std::log1p(tail), -(margin > 0 ? tail : 1) / (1 + tail)};
  }
};

}  // namespace pairrank
