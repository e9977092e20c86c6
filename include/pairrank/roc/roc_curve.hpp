#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/ranges.hpp>
#include <pairrank/core/sort.hpp>
#include <pairrank/roc/curve.hpp>

namespace pairrank {
namespace detail {

/// Sorting is twice as fast in `float`, so scores that come as `float` stay so.
template <NumberRange R>
using ScoreOf = std::conditional_t<std::same_as<ElementOf<R>, float>, float, double>;

struct ClassScores {
  Tally tally;
  std::int64_t count = 0;
};

template <Real Score>
ClassScores tally_scores(std::vector<Score> scores) {
  sort_ascending(scores);
  const Index count = std::ssize(scores);
  return {Tally::of_ascending(std::move(scores)), count};
}

/// With `Counts`, a weight is a number of equal scores.
template <bool Counts, Real Score>
ClassScores tally_weighted(std::string_view function, std::vector<WeightedScore<Score>> scores) {
  const auto weighed = std::ranges::count_if(scores, [](const auto& entry) { return entry.weight > 0; });
  Tally tally = Tally::of_weighted(std::move(scores));
  if (!(tally.total() < (Counts ? 0x1p53 : 0x1p1000)) || (weighed > 0 && tally.total() < 0x1p-1000))
    reject(function,
           Counts ? "the counts of a class add up to 2^53 or more"
                  : "the weights of a class add up to more than 2^1000 or under 2^-1000",
           cure(Counts ? "pass them as floating-point weights" : "rescale them"));
  const std::int64_t count = Counts ? std::int64_t(tally.total()) : weighed;
  return {std::move(tally), count};
}

template <NumberRange R>
ClassScores tally_range(std::string_view name, const R& scores) {
  check_scores("roc_curve", name, scores);
  return tally_scores(std::vector<ScoreOf<R>>(std::begin(scores), std::end(scores)));
}

template <NumberRange R, NumberRange W>
std::vector<WeightedScore<ScoreOf<R>>> weigh(std::string_view function, std::string_view name, const R& scores,
                                             std::string_view weights_name, const W& weights) {
  check_length(function, weights_name, std::ssize(weights), name, std::ssize(scores));
  check_scores(function, name, scores);
  check_weights(function, weights_name, weights);
  std::vector<WeightedScore<ScoreOf<R>>> entries;
  entries.reserve(std::size(scores));
  auto weight = std::begin(weights);
  for (const auto score : scores) entries.push_back({ScoreOf<R>(score), double(*weight++)});
  return entries;
}

inline RocCurve curve_of(std::string_view function, ClassScores genuine, ClassScores impostor) {
  if (genuine.count == 0 || impostor.count == 0)
    reject(function, "there is no ", genuine.count == 0 ? "genuine" : "impostor", " score, so the curve is undefined",
           cure("pass at least one of each class, of weight above 0"));
  return RocCurve({std::move(genuine.tally), std::move(impostor.tally), genuine.count, impostor.count});
}

/// The entries whose label is `positive`, then the others.
template <class Entry, LabelRange L>
std::pair<std::vector<Entry>, std::vector<Entry>> split_by_label(const std::vector<Entry>& entries, const L& labels,
                                                                 const LabelOf<L>& positive) {
  check_length("labelled_roc_curve", "labels", std::ssize(labels), "scores", std::ssize(entries));
  std::pair<std::vector<Entry>, std::vector<Entry>> sides;
  auto entry = entries.begin();
  for (const auto& label : labels) (positive == label ? sides.first : sides.second).push_back(*entry++);
  if (sides.first.empty() || sides.second.empty())
    reject("labelled_roc_curve", sides.first.empty() ? "no" : "every", " label equals ", option("positive"),
           ", which is ", positive, cure("pass scores of both classes, and the positive one's label"));
  return sides;
}

}  // namespace detail

/// The ROC curve of the scores of genuine pairs (or positives) and of impostor pairs (or negatives), in linear time.
/// Higher means more alike: negate distances first. Infinite scores are ranked, and equal ones tie.
/// @throws std::invalid_argument if a class is empty or holds a NaN.
template <NumberRange G, NumberRange I>
[[nodiscard]] RocCurve roc_curve(const G& genuine, const I& impostor) {
  auto genuine_scores = detail::tally_range("genuine", genuine);
  return detail::curve_of("roc_curve", std::move(genuine_scores), detail::tally_range("impostor", impostor));
}

/// The same with a weight of 0 or more for each score; a score of weight 0 is left out. Weights of an integer type are
/// counts of equal scores, and add up to `genuine_pairs()` and `impostor_pairs()`.
template <NumberRange G, NumberRange I, NumberRange GW, NumberRange IW>
[[nodiscard]] RocCurve roc_curve(const G& genuine, const I& impostor, const GW& genuine_weights,
                                 const IW& impostor_weights) {
  auto genuine_scores = detail::tally_weighted<std::integral<detail::ElementOf<GW>>>(
      "roc_curve", detail::weigh("roc_curve", "genuine", genuine, "genuine_weights", genuine_weights));
  auto impostor_scores = detail::tally_weighted<std::integral<detail::ElementOf<IW>>>(
      "roc_curve", detail::weigh("roc_curve", "impostor", impostor, "impostor_weights", impostor_weights));
  return detail::curve_of("roc_curve", std::move(genuine_scores), std::move(impostor_scores));
}

/// The ROC curve of the scores whose label is `positive` against all the others.
template <NumberRange R, LabelRange L>
[[nodiscard]] RocCurve labelled_roc_curve(const R& scores, const L& labels, const LabelOf<L>& positive) {
  detail::check_scores("labelled_roc_curve", "scores", scores);
  auto [genuine, impostor] =
      detail::split_by_label(std::vector<detail::ScoreOf<R>>(std::begin(scores), std::end(scores)), labels, positive);
  return detail::curve_of("labelled_roc_curve", detail::tally_scores(std::move(genuine)),
                          detail::tally_scores(std::move(impostor)));
}

/// The same with a weight or a count for each score, as in `roc_curve`.
template <NumberRange R, LabelRange L, NumberRange W>
[[nodiscard]] RocCurve labelled_roc_curve(const R& scores, const L& labels, const LabelOf<L>& positive,
                                          const W& weights) {
  constexpr std::string_view kFunction = "labelled_roc_curve";
  constexpr bool kCounts = std::integral<detail::ElementOf<W>>;
  auto [genuine, impostor] =
      detail::split_by_label(detail::weigh(kFunction, "scores", scores, "weights", weights), labels, positive);
  return detail::curve_of(kFunction, detail::tally_weighted<kCounts>(kFunction, std::move(genuine)),
                          detail::tally_weighted<kCounts>(kFunction, std::move(impostor)));
}

}  // namespace pairrank
