#pragma once

#include <algorithm>
#include <cmath>
#include <string_view>

#include <pairrank/core/checks.hpp>
#include <pairrank/roc/curve.hpp>

namespace pairrank::detail {

/// The false-positive rate aimed at, or the range of them.
struct TargetRates {
  double low;
  double high;

  TargetRates(std::string_view function, double fpr, double max_fpr) : low(fpr), high(std::max(fpr, max_fpr)) {
    check_level(function, "fpr", fpr);
    if (max_fpr == 0) return;
    check_level(function, "max_fpr", max_fpr);
    if (max_fpr < fpr) reject(function, "`max_fpr` is ", max_fpr, ", below `fpr`; pass the top of the range, or 0");
  }

  /// Refuses a rate at which `count` impostors cannot show even one false accept.
  void check_resolved(std::string_view function, double count, std::string_view what) const {
    if (low * count < 1)
      reject(function, "`fpr` is ", low, " but the validation rows hold ", Index(count), " ", what,
             ", so the smallest rate that they can show is ", 1 / count, "; raise `fpr`, or validate on more rows");
  }

  /// The highest FPR at which `validation_loss` reads a curve over `count` impostors.
  [[nodiscard]] double reach(double count) const { return rate_of(highest_odds(count)); }

  /// The mean FNR at rates in and just around the target: steadier than one point, which a few impostors decide.
  [[nodiscard]] double validation_loss(const RocCurve& curve, double count) const {
    constexpr int kLevels = 7;
    const double first = std::max(odds_of(low) / kMargin, kFewest / count);
    double sum = 0;
    for (int level = 0; level < kLevels; ++level) {
      const double odds = first * std::pow(highest_odds(count) / first, double(level) / (kLevels - 1));
      sum += curve.at_fpr(std::min(rate_of(odds), curve.max_fpr())).fnr;
    }
    return sum / kLevels;
  }

  static double odds_of(double rate) { return rate / (1 - rate); }
  static double rate_of(double odds) { return odds / (1 + odds); }

 private:
  static constexpr double kMargin = 1.5;
  static constexpr double kFewest = 10;

  [[nodiscard]] double highest_odds(double count) const {
    return kMargin * std::max(odds_of(high), kMargin * kFewest / count);
  }
};

/// Whether a rate of errors over `trials` independent ones has fallen by more than one standard error. The best of
/// many checkpoints beats the start by less than that from noise alone.
inline bool is_clear_gain(double before, double after, double trials) {
  const double mean = (before + after) / 2;
  return before - after > std::sqrt(mean * (1 - mean) / trials);
}

}  // namespace pairrank::detail
