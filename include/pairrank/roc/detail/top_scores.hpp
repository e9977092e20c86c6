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
#include <pairrank/pairs/detail/scorer.hpp>
#include <pairrank/pairs/simd/dispatch.hpp>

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
  std::vector<std::vector<Score>> batches(walk.team.size());
  score_tiles(scorer, set, walk, [&](const Tile<Score>& tile, int thread) {
    std::vector<Score>& batch = batches[thread];
    batch.resize(std::max<std::size_t>(batch.size(), tile.rows.size() * tile.stride + simd::kCompressSlack));
    Index kept = 0;
    tile.for_each_run([&](Index, Index, std::span<const Score> run) {
      kept += simd::kernels<Score>().keep_at_least(run.data(), std::ssize(run), floor, &batch[kept]);
    });
    if (kept == 0) return;
    const std::scoped_lock lock(mutex);
    top.insert(top.end(), batch.begin(), batch.begin() + kept);
    if (std::ssize(top) >= 2 * count) trim();
  });
  if (std::ssize(top) > count) trim();
  sort_ascending(top);
  std::ranges::reverse(top);
  return top;
}

}  // namespace pairrank::detail
