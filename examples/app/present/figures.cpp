#include <array>
#include <charconv>
#include <cmath>
#include <iterator>

#include "app/present/figures.hpp"

namespace pairrank::app {
namespace {

std::string formatted_text(std::optional<double> value, std::chars_format format, int precision) {
  if (!value) return kUndefinedText;
  std::array<char, 400> text;  // the largest `double` has 309 digits before its point
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), *value, format, precision).ptr};
}

}  // namespace

std::string count_text(std::int64_t count) {
  std::string text = std::to_string(count);
  const int sign_length = count < 0 ? 1 : 0;
  for (auto at = std::ssize(text) - 3; at > sign_length; at -= 3) text.insert(at, 1, ',');
  return text;
}

std::string fixed_text(std::optional<double> value, int decimals) {
  return formatted_text(value, std::chars_format::fixed, decimals);
}

std::string general_text(std::optional<double> value, int digits) {
  return formatted_text(value, std::chars_format::general, digits);
}

std::string significant_text(double value, int digits) {
  std::string text = general_text(value, digits);
  if (const auto at = text.find("e+"); at != std::string::npos) text.erase(at + 1, text[at + 2] == '0' ? 2 : 1);
  if (const auto at = text.find("e-0"); at != std::string::npos) text.erase(at + 2, 1);
  return text;
}

std::string rate_text(std::optional<double> rate) {
  if (!rate) return kUndefinedText;
  if (*rate > 0 && *rate < 0.01) return significant_text(*rate, 3);
  const bool rounds_to_one = *rate < 1 && *rate > 0.9999;
  if (!rounds_to_one) return fixed_text(rate);
  const int first_decimal_of_shortfall = -int(std::floor(std::log10(1 - *rate)));
  return fixed_text(rate, first_decimal_of_shortfall + 1);
}

std::string target_text(double rate) { return significant_text(rate, 6); }

std::string score_text(std::optional<double> score) { return general_text(score, 7); }

std::string difference_text(std::optional<double> difference) { return fixed_text(difference); }

std::string auc_text(std::optional<double> auc) { return fixed_text(auc, 6); }

std::string percent_text(double share) { return general_text(100 * share) + "%"; }

std::string interval_text(const std::optional<Interval>& interval, FigureText text) {
  return interval ? "[" + text(interval->low) + ", " + text(interval->high) + "]" : kUndefinedText;
}

}  // namespace pairrank::app
