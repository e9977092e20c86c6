#pragma once
// How one figure is written, as text and as JSON.

#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>

#include <nlohmann/json.hpp>

#include <pairrank/core/interval.hpp>
#include <pairrank/io/detail/markup.hpp>
#include <pairrank/io/report_text.hpp>

namespace pairrank::detail {

inline constexpr const char* kUndefinedText = "-";

inline std::string formatted_text(std::optional<double> value, std::chars_format format, int precision) {
  if (!value) return kUndefinedText;
  std::array<char, 400> text{};  // the largest `double` has 309 digits before its point
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), *value, format, precision).ptr};
}

inline std::string fixed_text(std::optional<double> value, int decimals = 4) {
  return formatted_text(value, std::chars_format::fixed, decimals);
}

/// As printf's %g.
inline std::string general_text(std::optional<double> value, int digits = 4) {
  return formatted_text(value, std::chars_format::general, digits);
}

/// Four decimals, or more where four would show 1 wrongly, or three digits for a small rate.
inline std::string rate_text(std::optional<double> rate) {
  if (!rate) return kUndefinedText;
  if (*rate > 0 && *rate < 0.01) return significant_text(*rate, 3);
  const bool rounds_to_one = *rate < 1 && *rate > 0.9999;
  if (!rounds_to_one) return fixed_text(rate);
  const int first_decimal_of_shortfall = -int(std::floor(std::log10(1 - *rate)));
  return fixed_text(rate, first_decimal_of_shortfall + 1);
}

/// A rate as it was asked for, such as 1e-5.
inline std::string target_text(double rate) { return significant_text(rate, 6); }

/// With the digits of a `float`.
inline std::string score_text(std::optional<double> score) { return general_text(score, 7); }

inline std::string difference_text(std::optional<double> difference) { return fixed_text(difference); }

inline std::string auc_text(std::optional<double> auc) { return fixed_text(auc, 6); }

inline std::string percent_text(double share) { return general_text(100 * share) + "%"; }

/// Writes a figure in one of the ways above.
using FigureText = std::string (*)(std::optional<double>);

inline std::string interval_text(const std::optional<Interval>& interval, FigureText text = rate_text) {
  return interval ? "[" + text(interval->low) + ", " + text(interval->high) + "]" : kUndefinedText;
}

/// For anything with a `value` and an `interval`.
std::string estimate_text(const auto& estimate, FigureText text = rate_text) {
  return text(estimate.value) + (estimate.interval ? " " + interval_text(estimate.interval, text) : "");
}

/// JSON has no infinity, and null is kept for what is undefined.
inline nlohmann::json json_number(std::optional<double> value) {
  if (!value) return nullptr;
  if (std::isinf(*value)) return *value > 0 ? "inf" : "-inf";
  return *value;
}

inline nlohmann::json json_interval(const std::optional<Interval>& interval) {
  if (!interval) return nullptr;
  return nlohmann::json::array({json_number(interval->low), json_number(interval->high)});
}

/// For anything with a `value` and an `interval`.
nlohmann::json estimate_json(const auto& estimate) {
  return {{"value", json_number(estimate.value)}, {"interval", json_interval(estimate.interval)}};
}

}  // namespace pairrank::detail
