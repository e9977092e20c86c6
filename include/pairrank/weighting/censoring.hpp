#pragma once
// Right-censored durations (thesis 9.3.4). `observed` is 1 or true where the time is that of the event, and 0 where
// the row was lost before it. At a tied time, events come before losses.

#include <algorithm>
#include <cmath>
#include <span>
#include <string_view>
#include <vector>

#include <pairrank/learn/binary_learner.hpp>
#include <pairrank/learn/splits.hpp>
#include <pairrank/weighting/shares.hpp>

namespace pairrank {

/// A step function that starts at 1.
struct SurvivalCurve {
  std::vector<double> times{};     ///< The distinct times of events, ascending.
  std::vector<double> survival{};  ///< The probability of outlasting each.

  /// The probability that the event comes strictly after `time`. @throws std::invalid_argument for a NaN.
  [[nodiscard]] double at(double time) const {
    if (std::isnan(time)) reject("SurvivalCurve::at", option("time"), " is NaN", cure("pass a number"));
    const auto passed = std::ranges::upper_bound(times, time) - times.begin();
    return passed == 0 ? 1 : survival.at(passed - 1);
  }
};

namespace detail {

struct Durations {
  std::vector<double> times;
  std::vector<int> observed;

  Durations(std::string_view function, const NumberRange auto& given_times, const NumberRange auto& flags)
      : times(as_doubles(given_times)), observed(as_flags(function, "observed", flags)) {
    if (times.empty()) reject(function, option("times"), " is empty", cure("pass at least one"));
    check_length(function, "observed", std::ssize(observed), "times", std::ssize(times));
    check_scores(function, "times", times);
  }

  /// Calls `visit(tied rows, events among them, rows at risk)` for each distinct time of `rows`, ascending.
  void for_each_time(std::vector<Index> rows, auto&& visit) const {
    std::ranges::sort(rows, {}, [&](Index row) { return times[row]; });
    for (std::span<const Index> left = rows; !left.empty();) {
      Index tied = 0;
      Index events = 0;
      while (tied < std::ssize(left) && times[left[tied]] == times[left[0]]) events += observed[left[tied++]];
      visit(left.first(tied), events, std::ssize(left));
      left = left.subspan(tied);
    }
  }

  /// Fills in the weights of `rows`. False if none of them is observed.
  bool weigh(std::span<const Index> rows, std::vector<double>& weights) const {
    double followed = 1;  // the chance of not being lost before this time
    bool any = false;
    for_each_time({rows.begin(), rows.end()}, [&](std::span<const Index> tied, Index events, Index at_risk) {
      for (const Index row : tied) weights[row] = observed[row] / followed;
      if (at_risk > events) followed *= double(at_risk - std::ssize(tied)) / double(at_risk - events);
      any = any || events > 0;
    });
    return any;
  }
};

}  // namespace detail

/// The Kaplan-Meier estimate of the time to the event, in O(n log n) time.
/// @throws std::invalid_argument if there is no row or a time is NaN.
template <NumberRange T, NumberRange O>
[[nodiscard]] SurvivalCurve kaplan_meier(const T& times, const O& observed) {
  const detail::Durations durations("kaplan_meier", times, observed);
  SurvivalCurve curve;
  double survival = 1;
  durations.for_each_time(detail::all_rows(std::ssize(times)),
                          [&](std::span<const Index> tied, Index events, Index at_risk) {
                            if (events == 0) return;
                            survival *= double(at_risk - events) / double(at_risk);
                            curve.times.push_back(durations.times[tied[0]]);
                            curve.survival.push_back(survival);
                          });
  return curve;
}

/// Inverse probability of censoring weights: 0 for a lost row, and for an event 1 over the Kaplan-Meier chance of not
/// being lost before its time. Assumes that losses are independent of the event and of the features. The mean is 1,
/// less the survival that is left at the last time.
/// @throws std::invalid_argument if no event is observed or a time is NaN.
template <NumberRange T, NumberRange O>
[[nodiscard]] std::vector<double> censoring_weights(const T& times, const O& observed) {
  const detail::Durations durations("censoring_weights", times, observed);
  std::vector<double> weights(durations.times.size());
  if (!durations.weigh(detail::all_rows(std::ssize(times)), weights))
    reject("censoring_weights", "no event is observed", cure("check that ", option("observed"), " is 1 for an event"));
  return weights;
}

/// The same within each stratum, for losses that depend on the stratum.
/// @throws std::invalid_argument also for a stratum without an event, which no weight could stand for.
template <NumberRange T, NumberRange O, LabelRange S>
[[nodiscard]] std::vector<double> censoring_weights(const T& times, const O& observed, const S& strata) {
  const detail::Durations durations("censoring_weights", times, observed);
  detail::check_length("censoring_weights", "strata", std::ssize(strata), "times", std::ssize(times));
  const auto encoded = encode_labels(strata);
  const detail::RowsByClass members(encoded.codes, std::ssize(encoded.classes));
  std::vector<double> weights(durations.times.size());
  for (Index code = 0; code < members.classes(); ++code)
    if (!durations.weigh(members.rows_of(code), weights))
      reject("censoring_weights", "no event is observed in stratum ",
             detail::key_text<LabelOf<S>>(encoded.classes[code]), cure("merge it with another"));
  return weights;
}

}  // namespace pairrank
