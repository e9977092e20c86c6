#include <cmath>
#include <cstdint>

#include "app/render/points.hpp"

namespace pairrank::app {
namespace {

/// A count of errors, which weights can make a fraction.
Json json_count(double errors) {
  if (errors == std::floor(errors)) return std::llround(errors);
  return errors;
}

struct Odds {
  std::int64_t count = 1;
  std::int64_t among = 1;
};

/// A rate above 0 as so many in so many, to two digits: "21 in 100", "1 in 10,000".
Odds odds_of(double rate) {
  constexpr double kLeastInHundreds = 0.1;   // below this, whole hundredths would give a single digit
  constexpr double kMostInHundreds = 0.995;  // above this, they would claim that it always happens
  if (rate >= kLeastInHundreds) {
    const bool is_near_one = rate >= kMostInHundreds && rate < 1;
    const double among = is_near_one ? std::pow(10.0, std::ceil(-std::log10(1 - rate))) : 100;
    return {std::llround(rate * among), std::llround(among)};
  }
  const double inverse = 1 / rate;
  const double second_digit = std::pow(10.0, std::floor(std::log10(inverse)) - 1);
  return {1, std::llround(std::round(inverse / second_digit) * second_digit)};
}

}  // namespace

std::string point_name(const ReportedPoints& points, std::size_t k) {
  if (k < points.rates.size()) {
    const bool is_estimate = points.rates[k] >= points.sampled_from.value_or(HUGE_VAL);
    return "FPR " + target_text(points.rates[k]) + (is_estimate ? " (sampled)" : "");
  }
  return "threshold " + json_number(points.thresholds.at(k - points.rates.size())).dump();
}

Json point_json(const OperatingPoint& point, const ReportedPoints& points) {
  Json json{{"fpr", point.fpr},
            {"tpr", point.tpr},
            {"fnr", point.fnr},
            {"threshold", json_number(points.shown(point.threshold))},
            {"false_accepts", json_count(point.false_accepts)},
            {"false_rejects", json_count(point.false_rejects)}};
  if (point.is_estimate) json["estimated"] = true;
  return json;
}

Json left_out_json(const LeftOut& left_out) {
  return {{"failed_genuine", left_out.failed_genuine},
          {"failed_impostor", left_out.failed_impostor},
          {"spoofs", left_out.spoofs}};
}

std::string marked(const std::string& figure, bool is_estimate) { return is_estimate ? "~" + figure : figure; }

std::string ratio_text(std::optional<double> ratio) { return general_text(ratio, 3); }

std::string share_text(double share) { return significant_text(100 * share, 3) + "%"; }

std::string false_accepts_in_words(double fpr) {
  if (fpr <= 0) return "no stranger was accepted in these pairs";
  const Odds odds = odds_of(fpr);
  if (odds.count == 1) return "1 stranger in " + count_text(odds.among) + " is accepted";
  return count_text(odds.count) + " strangers in " + count_text(odds.among) + " are accepted";
}

std::string false_rejects_in_words(double fnr) {
  if (fnr <= 0) return "no genuine attempt was rejected in these pairs";
  const Odds odds = odds_of(fnr);
  return count_text(odds.count) + " in " + count_text(odds.among) + " genuine attempts " +
         (odds.count == 1 ? "is" : "are") + " rejected";
}

}  // namespace pairrank::app
