#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/ranges.hpp>
#include <pairrank/ustat/detail/inference.hpp>
#include <pairrank/ustat/detail/ranks.hpp>
#include <pairrank/ustat/estimate.hpp>

namespace pairrank {

struct Concordance {
  UStatistic index{};  ///< (concordant + tied / 2) / comparable. Its standard error is by the delta method.
  std::int64_t comparable = 0;
  std::int64_t concordant = 0;  ///< Comparable pairs in which the earlier event has the higher risk.
  std::int64_t tied = 0;        ///< Comparable pairs of equal risk.
};

namespace detail {

inline Concordance count_concordance(const Levels& times, std::span<const double> events, const Levels& risks) {
  const Index n = std::ssize(events);
  Concordance result;
  std::vector<double> credit(n);
  std::vector<double> compared(n);
  const auto add = [&](Index row, std::int64_t concordant, const Standing& others) {
    credit[row] += double(concordant) + double(others.equal) / 2;
    compared[row] += double(others.below + others.equal + others.above);
  };
  const auto for_rows = [&](Index level, bool with_event, auto&& visit) {
    for (const Index row : times.rows(level))
      if ((events[row] != 0) == with_event) visit(row);
  };

  LevelCounter later(risks.size());
  for (Index level = times.size() - 1; level >= 0; --level) {
    for_rows(level, false, [&](Index row) { later.insert(risks.of(row)); });
    for_rows(level, true, [&](Index row) {
      const Standing others = later.standing(risks.of(row));
      add(row, others.below, others);
      result.comparable += others.below + others.equal + others.above;
      result.concordant += others.below;
      result.tied += others.equal;
    });
    for_rows(level, true, [&](Index row) { later.insert(risks.of(row)); });
  }
  if (result.comparable == 0)
    reject("concordance_index", "there are no comparable pairs",
           cure("pass an event that some other row is known to outlast"));

  LevelCounter earlier_events(risks.size());
  const auto look_back = [&](Index row) {
    const Standing others = earlier_events.standing(risks.of(row));
    add(row, others.above, others);
  };
  for (Index level = 0; level < times.size(); ++level) {
    for_rows(level, true, look_back);
    for_rows(level, true, [&](Index row) { earlier_events.insert(risks.of(row)); });
    for_rows(level, false, look_back);
  }

  const auto comparable = double(result.comparable);
  const double value = (double(result.concordant) + double(result.tied) / 2) / comparable;
  const double squares = comparable * value * (1 - value) - double(result.tied) / 4;
  for (Index row = 0; row < n; ++row) credit[row] -= value * compared[row];
  result.index = infer_from_some_pairs(value, comparable, credit, squares);
  result.index.range = {0, 1};
  return result;
}

}  // namespace detail

/// Harrell's concordance of `risks` with right-censored `times`, in O(n log n) time; a higher risk predicts an earlier
/// event. `events` is 1 for an event and 0 for a censoring. A pair is comparable if its earlier time is an event. At
/// equal times an event precedes a censoring, and two events are not comparable.
/// @throws std::invalid_argument for unequal lengths, a NaN, another code in `events`, or no comparable pair.
template <NumberRange Times, NumberRange Events, NumberRange Risks>
[[nodiscard]] Concordance concordance_index(const Times& times, const Events& events, const Risks& risks) {
  constexpr std::string_view kName = "concordance_index";
  detail::check_length(kName, "events", Index(std::size(events)), "times", Index(std::size(times)));
  detail::check_length(kName, "risks", Index(std::size(risks)), "times", Index(std::size(times)));
  const std::vector<double> codes(std::begin(events), std::end(events));
  for (Index row = 0; row < std::ssize(codes); ++row)
    if (codes[row] != 0 && codes[row] != 1)
      reject(kName, option("events"), " is ", codes[row], " ", detail::at_row(row),
             cure("pass 1 for an event and 0 for a censoring"));
  const detail::Levels time_levels(detail::ranked_values(kName, "times", times));
  return detail::count_concordance(time_levels, codes, detail::Levels(detail::ranked_values(kName, "risks", risks)));
}

}  // namespace pairrank
