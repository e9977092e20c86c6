#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <string_view>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/ustat/detail/ranks.hpp>

namespace pairrank {

/// The items 0 to K - 1, listed from best to worst. The thesis's permutation is its inverse, `places_of`.
using Ranking = std::vector<int>;

namespace detail {

/// `places_of`, for a ranking that must have `items` items.
inline std::vector<int> checked_places(std::string_view function, const Ranking& ranking, Index items) {
  if (std::ssize(ranking) != items)
    reject(function, "a ranking has ", ranking.size(), " items and ", items, " are expected",
           cure("pass whole rankings of the same items"));
  std::vector<int> places(items, -1);
  for (int place = 0; place < items; ++place) {
    const int item = ranking[place];
    if (item < 0 || item >= items || places[item] >= 0)
      reject(function, "a ranking has item ", item, " at place ", place,
             cure("list each of 0 to ", items - 1, " once"));
    places[item] = place;
  }
  return places;
}

/// For each item of `a`, in order, its place in `b`. Every distance here depends on this alone.
inline std::vector<int> relative_places(std::string_view function, const Ranking& a, const Ranking& b) {
  const std::vector<int> in_a = checked_places(function, a, std::ssize(a));
  const std::vector<int> in_b = checked_places(function, b, std::ssize(a));
  std::vector<int> relative(a.size());
  for (Index item = 0; item < std::ssize(a); ++item) relative[in_a[item]] = in_b[item];
  return relative;
}

inline std::int64_t sum_over_shifts(std::string_view function, const Ranking& a, const Ranking& b, auto cost) {
  std::int64_t sum = 0;
  std::int64_t place = 0;
  for (const int other : relative_places(function, a, b)) sum += cost(std::abs(other - place++));
  return sum;
}

/// The `top` items of highest `key(item)`, the lower item first among equals.
Ranking best_first(Index items, Index top, auto key) {
  Ranking ranking(items);
  std::iota(ranking.begin(), ranking.end(), 0);
  const auto before = [&](int a, int b) { return key(a) != key(b) ? key(a) > key(b) : a < b; };
  std::partial_sort(ranking.begin(), ranking.begin() + top, ranking.end(), before);
  return {ranking.begin(), ranking.begin() + top};
}

}  // namespace detail

// Each function below throws std::invalid_argument unless its rankings list the same items 0 to K - 1, once each.

/// Each item's place, counting from 0.
[[nodiscard]] inline std::vector<int> places_of(const Ranking& ranking) {
  return detail::checked_places("places_of", ranking, std::ssize(ranking));
}

/// The number of pairs of items that the two rankings order differently, in O(K log K) time.
[[nodiscard]] inline std::int64_t kendall_distance(const Ranking& a, const Ranking& b) {
  const std::vector<int> places = detail::relative_places("kendall_distance", a, b);
  detail::LevelCounter earlier(std::ssize(places));
  std::int64_t discordant = 0;
  for (const int place : places) {
    discordant += earlier.standing(place).above;
    earlier.insert(place);
  }
  return discordant;
}

/// The sum over items of the difference between their two places.
[[nodiscard]] inline std::int64_t footrule_distance(const Ranking& a, const Ranking& b) {
  return detail::sum_over_shifts("footrule_distance", a, b, [](std::int64_t shift) { return shift; });
}

/// The sum over items of the squared difference between their two places, for up to 3 million items.
[[nodiscard]] inline std::int64_t spearman_distance(const Ranking& a, const Ranking& b) {
  if (a.size() > 3'000'000) reject("spearman_distance", "the sum could overflow", cure("pass at most 3 million items"));
  return detail::sum_over_shifts("spearman_distance", a, b, [](std::int64_t shift) { return shift * shift; });
}

/// The number of items whose two places differ.
[[nodiscard]] inline std::int64_t hamming_distance(const Ranking& a, const Ranking& b) {
  return detail::sum_over_shifts("hamming_distance", a, b, [](std::int64_t shift) { return int(shift != 0); });
}

/// The items from the highest score to the lowest, the lower item first among equals.
/// @throws std::invalid_argument for a NaN.
template <NumberRange Scores>
[[nodiscard]] Ranking ranking_by_score(const Scores& scores) {
  const std::vector<double> values = detail::ranked_values("ranking_by_score", "scores", scores);
  return detail::best_first(std::ssize(values), std::ssize(values), [&](int item) { return values[item]; });
}

}  // namespace pairrank
