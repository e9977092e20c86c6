#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/labelrank/detail/classifier_bank.hpp>
#include <pairrank/pairs/product.hpp>

namespace pairrank::detail {

constexpr Index duel_count(Index classes) { return classes * (classes - 1) / 2; }

/// The classes of the duels in their order: (0, 1), (0, 2), (1, 2), (0, 3), ...
struct DuelCursor {
  Index low = 0;
  Index high = 1;

  explicit DuelCursor(Index position) {
    while (duel_count(high + 1) <= position) ++high;
    low = position - duel_count(high);
  }
};

/// Linear duels. A ranking needs only the sign of each margin, and each class's sum of margins, which is itself linear.
/// So for a few rows, whose time goes to reading the coefficients, a copy in 16 bits decides all but the close duels.
///
/// A vector is rounded after scaling it to length L, which moves it by at most sqrt(d) / 2. So by Cauchy and Schwarz
/// the product of two rounded vectors is off by under (L + sqrt(d)) sqrt(d), and fits in 32 bits.
class ScreenedDuels : public ClassifierBank<LinearScore> {
 public:
  ScreenedDuels(std::string_view function, Index features, std::vector<LinearScore>&& duels)
      : ClassifierBank(function, features, std::move(duels)),
        width_(round_up(features, kLanes)),
        scales_(features, std::numeric_limits<double>::min()),
        rounded_(size() * width_),
        sums_(size() == 0 ? 0 : (DuelCursor(size() - 1).high + 1) * (features + 1)) {
    for (Index high = 1, duel = 0; duel < size(); ++high)
      for (Index low = 0; low < high && duel < size(); ++low) add_to_sums(duel++, low, high);
    std::vector<double> scaled(features);
    units_.reserve(size());
    for (Index duel = 0; duel < size(); ++duel) {
      for (Index k = 0; k < features; ++k) scaled[k] = coefficients_of(duel)[k] / scales_[k];
      units_.push_back(round_into(scaled, &rounded_[duel * width_]));
    }
  }

  /// Margins, or numbers of the same signs.
  template <Real Scalar>
  void margins(const RowsRef<Scalar>& rows, Span chosen, RowMatrix<double>& out) const {
    constexpr Index kFewRows = 8;
    if (rows.rows() > kFewRows) return ClassifierBank::margins<Scalar>(rows, chosen, out);
    out.resize(rows.rows(), chosen.size());
    std::vector<double> scaled(rows.cols());
    RowMatrix<double> exact;
    for (Index row = 0; row < rows.rows(); ++row) {
      for (Index k = 0; k < rows.cols(); ++k) scaled[k] = double(rows(row, k)) * scales_[k];
      for (const Index duel : estimate(scaled, chosen, &out(row, 0))) {
        ClassifierBank::margins<Scalar>(rows.middleRows(row, 1), {duel, duel + 1}, exact);
        out(row, duel - chosen.begin) = exact(0, 0);
      }
    }
  }

  /// For each row and class, the sum of its margins against the others.
  template <Real Scalar>
  [[nodiscard]] RowMatrix<double> summed_margins(const RowsRef<Scalar>& rows) const {
    const Index length = rows.cols() + 1;
    RowMatrix<double> extended(rows.rows(), length);
    for (Index row = 0; row < rows.rows(); ++row)
      for (Index k = 0; k < length; ++k) extended(row, k) = k < rows.cols() ? double(rows(row, k)) : 1;
    RowMatrix<double> out(rows.rows(), std::ssize(sums_) / length);
    multiply_strided(strided(extended), {sums_.data(), length, out.cols(), 1, length}, out.data(), out.cols(),
                     Into::overwrite);
    return out;
  }

 private:
  static constexpr double kLength = 30'000;
  static constexpr Index kLanes = 8;

  /// Returns what one unit of `out` stands for, which is infinite if the length overflows.
  static double round_into(std::span<const double> values, std::int16_t* out) {
    constexpr double kLeastSquare = 1e-200;  // so that no product of two units underflows
    double square = kLeastSquare;
    for (const double value : values) square += value * value;
    const double unit = std::sqrt(square) / kLength;
    if (std::isfinite(unit))
      for (const double value : values) *out++ = std::int16_t(value / unit + std::copysign(0.5, value));
    return unit;
  }

  void add_to_sums(Index duel, Index low, Index high) {
    const Index features = std::ssize(scales_);
    for (Index k = 0; k <= features; ++k) {
      const double value = k < features ? coefficients_of(duel)[k] : intercept_of(duel);
      sums_[high * (features + 1) + k] += value;
      sums_[low * (features + 1) + k] -= value;
      if (k < features) scales_[k] = std::max(scales_[k], std::abs(value));
    }
  }

  /// Writes the estimated margins, and returns the duels whose signs they leave in doubt.
  std::vector<Index> estimate(std::span<const double> scaled, Span chosen, double* margins) const {
    constexpr Index kDuelsAhead = 32;
    constexpr Index kInCacheLine = 32;
    std::vector<std::int16_t> row(width_);
    const double row_unit = round_into(scaled, row.data());
    const double root = std::sqrt(double(scaled.size()));
    const Index width = width_ / kLanes * kLanes;  // a visible multiple, or GCC would not vectorise at -O2
    std::vector<Index> close;
    for (Index duel = chosen.begin; duel < chosen.end; ++duel, ++margins) {
      const std::int16_t* coefficients = &rounded_[duel * width];
      const std::int16_t* ahead = &rounded_[std::min(duel + kDuelsAhead, size() - 1) * width];
      for (Index k = 0; k < width; k += kInCacheLine) __builtin_prefetch(ahead + k);
      std::int32_t sum = 0;
      for (Index k = 0; k < width; ++k) sum += row[k] * coefficients[k];
      const double unit = row_unit * units_[duel];
      *margins = unit * sum + intercept_of(duel);
      if (!(std::abs(*margins) > unit * (kLength + root) * root)) close.push_back(duel);
    }
    return close;
  }

  Index width_;
  std::vector<double> scales_;  // each feature's largest coefficient, so that the features' units do not matter
  std::vector<std::int16_t> rounded_;
  std::vector<double> units_;
  std::vector<double> sums_;  // for each class, coefficients and an intercept
};

}  // namespace pairrank::detail
