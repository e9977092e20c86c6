#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <type_traits>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/scorer.hpp>
#include <pairrank/pairs/simd/dispatch.hpp>

namespace pairrank::detail {

/// A pair, by its place in a `PairSet`, with its score.
template <Real Score>
struct Hit {
  Index row;
  Index column;
  Score score;
};

/// The least score of interest in a row of a `PairSet`. Threads ask anew for each block, so it may rise meanwhile.
template <Real Score>
using RowFloor = std::function<Score(Index row)>;

/// Calls `reduce(hits, thread)`, a batch at a time and in no promised order, with each pair of the walk's share of
/// `set` that reaches its row's floor.
template <Real Score>
void find_pairs(const Scorer<Score>& scorer, const PairSet& set, const std::type_identity_t<RowFloor<Score>>& floor_of,
                const Walk& walk,
                const std::type_identity_t<std::function<void(std::span<const Hit<Score>>, int)>>& reduce) {
  std::vector<std::vector<std::int32_t>> places(walk.team.size());
  std::vector<std::vector<Hit<Score>>> hits(walk.team.size());
  score_tiles(scorer, set, walk, [&](const Tile<Score>& tile, int thread) {
    places[thread].resize(tile.stride + simd::kCompressSlack);
    hits[thread].clear();
    tile.for_each_run([&](Index row, Index column, std::span<const Score> run) {
      const Index found =
          simd::kernels<Score>().find_at_least(run.data(), std::ssize(run), floor_of(row), places[thread].data());
      for (const Index place : std::span(places[thread]).first(found))
        hits[thread].push_back({row, column + place, run[place]});
    });
    if (!hits[thread].empty()) reduce(hits[thread], thread);
  });
}

}  // namespace pairrank::detail
