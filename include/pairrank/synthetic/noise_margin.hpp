#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/synthetic/labelled_sample.hpp>

namespace pairrank::synthetic {

/// Thesis 5.3.3: two classes on [0, 1] whose pairs have a chosen noise exponent. Among the sets of pairs
/// S_t = [0, t]^2 + [1 - t, 1]^2, the best at an FPR of `kLevel` is S_1/2, with a TPR of 1 - `kLevel`.
class NoiseMargin {
 public:
  static constexpr double kLevel = 0.26;

  /// A larger `exponent`, the thesis's a, leaves fewer pairs in doubt. @throws std::invalid_argument outside 0.1 to
  /// 0.9.
  explicit NoiseMargin(double exponent) : exponent_(exponent) {
    if (std::isnan(exponent) || exponent < 0.1 || exponent > 0.9)
      reject("NoiseMargin", option("exponent"), " is ", exponent, cure("pass a value from 0.1 to 0.9"));
    floor_ = 0.5 - (std::sqrt(1 - 2 * kLevel) - exponent * std::pow(1 - 2 * kFlat, 1 / exponent)) / (4 * kFlat);
  }

  /// The chance that a point is of class 1.
  [[nodiscard]] double posterior(double x) const {
    const double near = std::min(x, 1 - x);
    const double low = near <= kFlat ? floor_ : (1 - std::pow(1 - 2 * near, 1 / exponent_ - 1)) / 2;
    return x <= 0.5 ? low : 1 - low;
  }

  /// The least t whose set holds the pair.
  [[nodiscard]] static double entry(double x, double y) { return std::min(std::max(x, y), 1 - std::min(x, y)); }

  /// The rates of S_t, for t from 0 to 1.
  [[nodiscard]] double tpr(double t) const { return area(t) + contrast(t); }
  [[nodiscard]] double fpr(double t) const { return area(t) - contrast(t); }

  /// @throws std::invalid_argument if `count` is negative.
  [[nodiscard]] LabelledSample sample(Index count, std::uint64_t seed) const {
    detail::check_at_least("NoiseMargin::sample", "count", count, 0);
    LabelledSample drawn{RowMatrix<double>(count, 1), std::vector<int>(count)};
    for (Index row = 0; row < count; ++row) {
      RandomStream random(seed, 0x6e6f6973, row);
      drawn.rows(row, 0) = random.uniform();
      drawn.labels[row] = int(random.uniform() < posterior(drawn.rows(row, 0)));
    }
    return drawn;
  }

 private:
  static constexpr double kFlat = 0.35;  // the thesis's m

  static double area(double t) { return t <= 0.5 ? 2 * t * t : 1 - 2 * (1 - t) * (1 - t); }

  [[nodiscard]] double contrast(double t) const {
    const double near = std::min(t, 1 - t);
    const auto beyond = [&](double x) { return exponent_ / 2 * std::pow(1 - 2 * x, 1 / exponent_); };
    const double excess = (1 - 2 * floor_) * std::min(near, kFlat) + beyond(kFlat) - beyond(std::max(near, kFlat));
    return 2 * excess * excess;
  }

  double exponent_;
  double floor_ = 0;
};

}  // namespace pairrank::synthetic
