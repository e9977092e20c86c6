#pragma once
// The genuine scores, in order.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/detail/cluster.hpp>
#include <pairrank/core/sort.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/labelled_pairs.hpp>
#include <pairrank/roc/detail/count/edge_index.hpp>
#include <pairrank/roc/detail/tally.hpp>

namespace pairrank::detail {

/// Edges that cut `scores` into bins of about `size`, judged from a sample of them.
template <Real Score>
std::vector<Score> splitting_edges(const std::vector<Score>& scores, Index size) {
  constexpr Index kDrawsPerBin = 8;
  std::vector<Score> sample;
  for (Index place = 0; place < std::ssize(scores); place += size / kDrawsPerBin) {
    if (std::isnan(scores[place])) refuse_overwritten();
    sample.push_back(scores[place]);
  }
  sort_ascending(sample);
  std::vector<Score> edges;
  for (Index place = 0; place < std::ssize(sample); place += kDrawsPerBin)
    if (edges.empty() || sample[place] > edges.back()) edges.push_back(sample[place]);
  return edges;
}

/// Many scores are first dealt into bins by value, each of which one thread then sorts within its cache.
template <Real Score>
std::vector<Score> ascending_on(ThreadTeam& team, std::vector<Score> scores) {
  constexpr Index kBinSize = Index(1) << 16;
  if (std::ssize(scores) < 16 * kBinSize) {
    sort_ascending(scores);
    return scores;
  }
  const EdgeIndex<Score> index(splitting_edges(scores, kBinSize));
  std::vector<std::vector<Index>> next_places(team.size(), std::vector<Index>(index.bins()));
  const auto for_each_score = [&](auto visit) {
    team.for_each(team.size(), [&](Index chunk, int) {
      const Span own = even_share(std::ssize(scores), team.size(), chunk);
      const auto part = std::span<const Score>(scores).subspan(own.begin, own.size());
      Index* next = next_places[chunk].data();
      index.for_each_bin(part, [&](Index k, std::uint32_t bin) { visit(part[k], next[bin]); });
    });
  };
  for_each_score([](Score, Index& count) { ++count; });
  std::vector<Index> starts{0};
  for (Index bin = 0, placed = 0; bin < index.bins(); ++bin) {
    for (std::vector<Index>& next : next_places) placed += std::exchange(next[bin], placed);
    starts.push_back(placed);
  }
  std::vector<Score> sorted(scores.size());
  for_each_score([&](Score score, Index& place) {
    if (std::isnan(score)) refuse_overwritten();
    sorted[place++] = score;
  });
  team.for_each(index.bins(), [&](Index bin, int) {
    radix_sort(std::span(sorted).subspan(starts[bin], starts[bin + 1] - starts[bin]),
               [](Score score) { return score; });
  });
  return sorted;
}

/// `weights` is null if each pair weighs 1.
template <Real Score>
Tally tally_of(GenuinePairs<Score> genuine, const PairWeights* weights, ThreadTeam& team) {
  if (weights == nullptr) return Tally::of_ascending(ascending_on(team, std::move(genuine).without_holes()));
  std::vector<WeightedScore<Score>> weighted;
  weighted.reserve(genuine.scores.size());
  genuine.for_each_run([&](const Run<Score>& run) {
    for (Index k = 0; k < std::ssize(run.scores); ++k)
      weighted.push_back({run.scores[k], weights->of_genuine(genuine.set, run.row, run.column + k)});
  });
  return Tally::of_weighted(std::move(weighted));
}

}  // namespace pairrank::detail
