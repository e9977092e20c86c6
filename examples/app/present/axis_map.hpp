#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include <pairrank/core/error.hpp>
#include <pairrank/core/normal.hpp>

#include "app/present/plot.hpp"

namespace pairrank::app {

/// Places values along one axis of a plot, and chooses its ticks.
class AxisMap {
 public:
  AxisMap(const PlotAxis& axis, std::span<const double> values) : scale_(axis.scale) {
    for (const double value : values) {
      const double place = warp(value);
      if (!std::isfinite(place)) continue;
      low_ = std::min(low_, place);
      high_ = std::max(high_, place);
    }
    if (low_ > high_) low_ = high_ = 0;
    const double margin = high_ > low_ ? 0.03 * high_ - 0.03 * low_ : std::max(0.5, 0.1 * std::abs(low_));
    low_ = axis.low ? warp(*axis.low) : low_ - margin;
    high_ = axis.high ? warp(*axis.high) : high_ + margin;
    if (high_ <= low_ && !axis.high) high_ = low_ + 1;
    if (high_ <= low_ && !axis.low) low_ = high_ - 1;
    if (!std::isfinite(high_ - low_) || high_ <= low_)
      reject("to_svg", "the limits of the axis '", axis.label, "' do not suit its scale",
             cure("pass finite ones with low < high, above 0 on a log axis, and between 0 and 1 on a probit axis"));
  }

  /// 0 at the low end and 1 at the high end.
  [[nodiscard]] double share(double value) const {
    return std::clamp((warp(value) - low_) / (high_ - low_), -20.0, 20.0);
  }

  /// Round values, at least `gap` apart as shares of the axis; rounder ones are placed first.
  [[nodiscard]] std::vector<double> ticks(double gap) const {
    std::vector<double> kept;
    for (const double tick : candidates(gap)) {
      const double at = share(tick);
      const auto crowds = [&](double other) { return std::abs(share(other) - at) < gap * 0.999; };
      if (at > -1e-9 && at < 1 + 1e-9 && std::ranges::none_of(kept, crowds)) kept.push_back(tick);
    }
    return kept;
  }

 private:
  static constexpr double kInfinity = std::numeric_limits<double>::infinity();

  [[nodiscard]] double warp(double value) const {
    if (scale_ == AxisScale::linear || std::isnan(value)) return value;
    if (value <= 0) return -kInfinity;
    if (scale_ == AxisScale::log) return std::log10(value);
    return value >= 1 ? kInfinity : normal_quantile(value);
  }

  [[nodiscard]] std::vector<double> candidates(double gap) const {
    std::vector<double> values;
    if (scale_ == AxisScale::linear) {
      const double least = gap * (high_ - low_);
      double step = std::pow(10.0, std::floor(std::log10(least)));
      for (const double factor : {2.0, 2.5, 2.0}) step *= step < least ? factor : 1;
      for (int k = 0; k * gap <= 1; ++k) values.push_back((std::ceil(low_ / step - 1e-9) + k) * step + 0.0);
    } else if (scale_ == AxisScale::log) {
      for (const double lead : {1.0, 2.0, 5.0})
        for (int power = int(std::floor(low_)); power <= high_ && (lead == 1 || high_ - low_ < 2.5); ++power)
          values.push_back(lead * std::pow(10.0, power));
    } else {
      values.push_back(0.5);
      for (int power = -1; power >= -12; --power)
        values.insert(values.end(), {std::pow(10.0, power), 1 - std::pow(10.0, power)});
      values.insert(values.end(), {0.03, 0.97, 0.25, 0.75});
    }
    return values;
  }

  AxisScale scale_;
  double low_ = kInfinity;
  double high_ = -kInfinity;
};

}  // namespace pairrank::app
