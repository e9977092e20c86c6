#pragma once

#include <algorithm>
#include <cmath>

namespace pairrank::detail {

/// The first two derivatives of a loss with respect to the score.
struct LossSlopes {
  double first = 0;
  double second = 0;
};

/// A convex loss of one score. The target is 1 or -1, or any number for `squared`.
struct ScalarLoss {
  enum class Kind { logistic, squared_hinge, rounded_hinge, squared };
  Kind kind = Kind::logistic;
  double rounding = 1;  ///< The hinge's corner is a parabola over this width.

  [[nodiscard]] double value(double score, double target) const {
    if (kind == Kind::squared) return (score - target) * (score - target) / 2;
    const double margin = score * target;
    if (kind == Kind::logistic) {
      const double odds = std::exp(-std::abs(margin));
      // As exact as log1p, and faster: the second term puts back what rounding took from the sum.
      const double sum = 1 + odds;
      return std::log(sum) + (odds - (sum - 1)) + std::max(-margin, 0.0);
    }
    const double shortfall = std::max(1 - margin, 0.0);
    if (kind == Kind::squared_hinge) return shortfall * shortfall;
    return shortfall < rounding ? shortfall * shortfall / (2 * rounding) : shortfall - rounding / 2;
  }

  [[nodiscard]] LossSlopes slopes(double score, double target) const {
    if (kind == Kind::squared) return {score - target, 1};
    const double margin = score * target;
    if (kind == Kind::logistic) {
      const double odds = std::exp(-std::abs(margin));
      const double likelier = 1 / (1 + odds);
      return {-target * (margin > 0 ? odds * likelier : likelier), odds * likelier * likelier};
    }
    const double shortfall = 1 - margin;
    if (shortfall <= 0) return {};
    if (kind == Kind::squared_hinge) return {-2 * target * shortfall, 2};
    return shortfall <= rounding ? LossSlopes{-target * shortfall / rounding, 1 / rounding} : LossSlopes{-target, 0};
  }
};

}  // namespace pairrank::detail
