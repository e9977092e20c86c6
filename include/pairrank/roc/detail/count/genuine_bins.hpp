#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <iterator>
#include <span>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/find_pairs.hpp>
#include <pairrank/pairs/simd/dispatch.hpp>
#include <pairrank/roc/detail/count/edge_index.hpp>
#include <pairrank/roc/detail/tally.hpp>

namespace pairrank::detail {

/// Calls `visit(score, count)` for each distinct score, from the lowest up.
void for_each_tie(const Tally& scores, auto&& visit) {
  for (Index end = scores.size(), begin = end; end > 0; end = begin) {
    while (begin > 0 && scores.score(begin - 1) == scores.score(end - 1)) --begin;
    visit(scores.score(begin), Index(scores.weight_of_first(end) - scores.weight_of_first(begin)));
  }
}

/// The edges that place a score among the genuine ones: bin 2e is just under the e-th lowest, and bin 2e + 1 is on it.
template <Real Score>
std::vector<Score> distinct_scores(const Tally& scores) {
  std::vector<Score> edges;
  for_each_tie(scores, [&](double score, Index) { edges.push_back(Score(score)); });
  return edges;
}

/// Calls `visit(hit, bin)` for each hit. Bins are found many at a time, which hides the misses of the cache.
template <Real Score>
void for_each_bin_of(const EdgeIndex<Score>& index, std::span<const Hit<Score>> hits, auto&& visit) {
  std::array<Score, simd::kMaxBinsAtOnce> scores;
  for (Index first = 0; first < std::ssize(hits); first += std::ssize(scores)) {
    const Index count = std::min(std::ssize(scores), std::ssize(hits) - first);
    for (Index k = 0; k < count; ++k) scores[k] = hits[first + k].score;
    index.for_each_bin(std::span(scores).first(count),
                       [&](Index k, std::uint32_t bin) { visit(hits[first + k], bin); });
  }
}

}  // namespace pairrank::detail
