#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <functional>
#include <limits>
#include <mutex>
#include <span>
#include <vector>

#include <pairrank/core/sort.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/find_pairs.hpp>
#include <pairrank/pairs/detail/scorer.hpp>

namespace pairrank::detail {

/// The `count` highest scores of a set (all of them if it has fewer), highest first, in room for twice as many.
template <Real Score>
std::vector<Score> top_scores(const Scorer<Score>& scorer, const PairSet& set, Index count, const Walk& walk) {
  constexpr Score kInfinity = std::numeric_limits<Score>::infinity();
  std::vector<Score> top;
  std::mutex mutex;
  std::atomic<Score> floor = -kInfinity;
  const auto trim = [&] {
    std::nth_element(top.begin(), top.begin() + (count - 1), top.end(), std::greater{});
    top.resize(count);
    floor = std::nextafter(top.back(), kInfinity);  // a further tie with the last changes nothing
  };
  const auto keep = [&](std::span<const Hit<Score>> hits, int) {
    const std::scoped_lock lock(mutex);
    for (const Hit<Score>& hit : hits) top.push_back(hit.score);
    if (std::ssize(top) >= 2 * count) trim();
  };
  find_pairs(scorer, set, [&](Index) { return floor.load(); }, walk, keep);
  if (std::ssize(top) > count) trim();
  sort_ascending(top);
  std::ranges::reverse(top);
  return top;
}

}  // namespace pairrank::detail
