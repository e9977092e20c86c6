#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <iterator>
#include <span>
#include <vector>

#include <pairrank/core/types.hpp>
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

/// Places scores among the distinct genuine scores: bin 2e is just under the e-th lowest, and bin 2e + 1 is on it.
template <Real Score>
class GenuineBins {
 public:
  explicit GenuineBins(const Tally& genuine) : index_(distinct(genuine)) {}

  [[nodiscard]] Index size() const { return index_.bins(); }
  [[nodiscard]] Score edge(Index place) const { return index_.search().edges[place]; }

  /// Calls `visit(offset, bins)` for one stretch of `scores` after another.
  void for_each_stretch(std::span<const Score> scores, auto&& visit) const {
    std::array<std::uint32_t, simd::kMaxBinsAtOnce> bins;
    for (Index first = 0; first < std::ssize(scores); first += simd::kMaxBinsAtOnce) {
      const Index count = std::min(simd::kMaxBinsAtOnce, std::ssize(scores) - first);
      kernels_.find_bins(index_.search(), scores.data() + first, count, bins.data());
      visit(first, std::span<const std::uint32_t>(bins).first(count));
    }
  }

 private:
  static std::vector<Score> distinct(const Tally& scores) {
    std::vector<Score> edges;
    for_each_tie(scores, [&](double score, Index) { edges.push_back(Score(score)); });
    return edges;
  }

  const simd::Kernels<Score>& kernels_ = simd::kernels<Score>();
  EdgeIndex<Score> index_;
};

}  // namespace pairrank::detail
