#pragma once
// Error rates for a reader who does not know the field's abbreviations.

#include <cmath>
#include <cstdint>
#include <string>

#include <pairrank/io/report_text.hpp>

namespace pairrank::detail {

/// A rate above 0 as so many in so many, to two digits: "21 in 100", "1 in 10,000".
struct Odds {
  std::int64_t count = 1;
  std::int64_t among = 1;

  explicit Odds(double rate) {
    constexpr double kLeastInHundreds = 0.1;   // below this, whole hundredths would give a single digit
    constexpr double kMostInHundreds = 0.995;  // above this, they would claim that it always happens
    if (rate >= kLeastInHundreds) {
      among = 100;
      if (rate >= kMostInHundreds && rate < 1) among = std::llround(std::pow(10.0, std::ceil(-std::log10(1 - rate))));
      count = std::llround(rate * double(among));
      return;
    }
    const double inverse = 1 / rate;
    const double second_digit = std::pow(10.0, std::floor(std::log10(inverse)) - 1);
    among = std::llround(std::round(inverse / second_digit) * second_digit);
  }
};

/// "1 stranger in 10,000 is accepted"
inline std::string false_accepts_in_words(double fpr) {
  if (fpr <= 0) return "no stranger was accepted in these pairs";
  const Odds odds(fpr);
  if (odds.count == 1) return "1 stranger in " + count_text(odds.among) + " is accepted";
  return count_text(odds.count) + " strangers in " + count_text(odds.among) + " are accepted";
}

/// "21 in 100 genuine attempts are rejected"
inline std::string false_rejects_in_words(double fnr) {
  if (fnr <= 0) return "no genuine attempt was rejected in these pairs";
  const Odds odds(fnr);
  return count_text(odds.count) + " in " + count_text(odds.among) + " genuine attempts " +
         (odds.count == 1 ? "is" : "are") + " rejected";
}

}  // namespace pairrank::detail
