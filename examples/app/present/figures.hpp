#pragma once
// How one figure is written as text. A figure that is undefined is a dash.

#include <cstdint>
#include <optional>
#include <string>

#include <pairrank/core/interval.hpp>

namespace pairrank::app {

inline constexpr const char* kUndefinedText = "-";

/// 87307271 becomes 87,307,271.
std::string count_text(std::int64_t count);

std::string fixed_text(std::optional<double> value, int decimals = 4);

/// As printf's %g, whatever the locale.
std::string general_text(std::optional<double> value, int digits = 4);

/// The same, with the exponent kept short: 0.25, 1e-5.
std::string significant_text(double value, int digits);

/// Four decimals, or more where four would show 1 wrongly, or three digits for a small rate.
std::string rate_text(std::optional<double> rate);

/// A rate as it was asked for, such as 1e-5.
std::string target_text(double rate);

/// With the digits of a `float`.
std::string score_text(std::optional<double> score);

std::string difference_text(std::optional<double> difference);
std::string auc_text(std::optional<double> auc);
std::string percent_text(double share);

/// Writes a figure in one of the ways above.
using FigureText = std::string (*)(std::optional<double>);

std::string interval_text(const std::optional<Interval>& interval, FigureText text = rate_text);

/// For anything with a `value` and an `interval`.
std::string estimate_text(const auto& estimate, FigureText text = rate_text) {
  return text(estimate.value) + (estimate.interval ? " " + interval_text(estimate.interval, text) : "");
}

}  // namespace pairrank::app
