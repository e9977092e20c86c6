#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <string_view>

#include <pairrank/core/checks.hpp>
#include <pairrank/roc/curve.hpp>

namespace pairrank::detail {

/// The false-positive rate aimed at, or the range of them.
struct TargetRates {
  using Rates = std::array<double, 7>;

  double low;
  double high;

  TargetRates(std::string_view function, double fpr, double max_fpr) : low(fpr), high(std::max(fpr, max_fpr)) {
    check_level(function, "fpr", fpr);
    if (max_fpr == 0) return;
    check_level(function, "max_fpr", max_fpr);
    if (max_fpr < fpr)
      reject(function, option("max_fpr"), " is ", max_fpr, ", below ", option("fpr"), cure("pass the top of the range"),
             cure("0"));
  }

  /// Up to ten times the target. Two models are compared there, since few impostor pairs decide the target alone.
  [[nodiscard]] TargetRates widened() const {
    constexpr double kWidening = 10;
    constexpr double kHighest = 0.1;  // above this a wider range would be another operating point altogether
    TargetRates wider = *this;
    wider.high = std::max(high, std::min(kWidening * low, kHighest));
    return wider;
  }

  /// Refuses a rate at which `count` impostors cannot show even one false accept.
  void check_resolved(std::string_view function, double count, std::string_view what) const {
    if (low * count < 1)
      reject(function, option("fpr"), " is ", low, " but the validation rows hold ", Index(count), " ", what,
             ", so the smallest rate that they can show is ", 1 / count, cure("raise ", option("fpr")),
             cure("validate on more rows"));
  }

  /// Where a model is judged on `count` impostors: in and just around the target, evenly spaced in log odds. The mean
  /// FNR there is steadier than one point, which a few impostors decide.
  [[nodiscard]] Rates rates(double count) const {
    constexpr double kMargin = 1.5;        // how far the rates reach on each side
    constexpr double kFewestAccepts = 10;  // at the lowest rate; fewer would place its threshold by chance
    const double first = std::max(odds_of(low) / kMargin, kFewestAccepts / count);
    const double last = kMargin * std::max(odds_of(high), kMargin * kFewestAccepts / count);
    Rates rates{};
    for (std::size_t level = 0; level < rates.size(); ++level)
      rates[level] = rate_of(first * std::pow(last / first, double(level) / double(rates.size() - 1)));
    return rates;
  }

  /// The mean FNR at those rates, for the scores of items.
  [[nodiscard]] double validation_loss(const RocCurve& curve, double count) const {
    const Rates levels = rates(count);
    double sum = 0;
    for (const double rate : levels) sum += curve.at_fpr(rate).fnr;
    return sum / double(levels.size());
  }

  static double odds_of(double rate) { return rate / (1 - rate); }
  static double rate_of(double odds) { return odds / (1 + odds); }
};

}  // namespace pairrank::detail
