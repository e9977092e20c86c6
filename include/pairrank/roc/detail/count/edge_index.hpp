#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/row_pair.hpp>
#include <pairrank/pairs/simd/dispatch.hpp>

namespace pairrank::detail {

/// Finds a score's bin among ascending distinct edges (see `simd::EdgeSearch`) in about a nanosecond.
template <Real Score>
class EdgeIndex {
 public:
  static constexpr Index kBytesPerEdge = sizeof(Score) + 2 * sizeof(std::uint32_t);

  explicit EdgeIndex(std::vector<Score> ascending) : edges_(std::move(ascending)) {
    edges_.resize(edges_.size() + simd::kEdgeWindow, std::numeric_limits<Score>::quiet_NaN());
    const auto edges = std::span<const Score>(edges_).first(edges_.size() - simd::kEdgeWindow);
    // A float holds cell numbers exactly up to 2^24.
    const Index cells = std::min<Index>(2 * std::ssize(edges), Index(1) << 24);
    grid_.resize(cells + 1);
    search_ = {.edges = edges_.data(), .grid = grid_.data(), .last_cell = Score(cells - 1)};
    place_grid(edges, cells);
    for (const Score edge : edges) ++grid_[search_.cell_of(edge) + 1];
    std::partial_sum(grid_.begin(), grid_.end(), grid_.begin());
    for (Index cell = 0; cell < cells; ++cell)
      grid_[cell] = 2 * grid_[cell] + std::uint32_t(grid_[cell + 1] > grid_[cell]);
    grid_.back() *= 2;
  }
  EdgeIndex(const EdgeIndex&) = delete;
  EdgeIndex& operator=(const EdgeIndex&) = delete;

  [[nodiscard]] Index bins() const { return 2 * (std::ssize(edges_) - simd::kEdgeWindow) + 1; }
  [[nodiscard]] Index cells() const { return std::ssize(grid_) - 1; }
  [[nodiscard]] Score lowest_edge() const { return edges_.front(); }
  [[nodiscard]] const simd::EdgeSearch<Score>& search() const { return search_; }

  /// The least score that can fall in `bin`, which is not the first.
  [[nodiscard]] Score least_in(Index bin) const {
    const Score edge = edges_[(bin - 1) / 2];
    return bin % 2 == 1 ? edge : std::nextafter(edge, std::numeric_limits<Score>::infinity());
  }

  /// Calls `visit(position, bin)` for each score, in order.
  void for_each_bin(std::span<const Score> scores, auto&& visit) const {
    std::array<std::uint32_t, simd::kMaxBinsAtOnce> bins;
    for (Index first = 0; first < std::ssize(scores); first += simd::kMaxBinsAtOnce) {
      const Index count = std::min(simd::kMaxBinsAtOnce, std::ssize(scores) - first);
      kernels_.find_bins(search_, scores.data() + first, count, bins.data());
#pragma GCC unroll 4
      for (Index i = 0; i < count; ++i) visit(first + i, bins[i]);
    }
  }

  /// Calls `visit(hit, bin)` for each hit. Bins are found many at a time, which hides the misses of the cache.
  void for_each_hit(std::span<const ScoredPair> hits, auto&& visit) const {
    std::array<Score, simd::kMaxBinsAtOnce> scores;
    for (Index first = 0; first < std::ssize(hits); first += std::ssize(scores)) {
      const Index count = std::min(std::ssize(scores), std::ssize(hits) - first);
      for (Index k = 0; k < count; ++k) scores[k] = Score(hits[first + k].score);
      for_each_bin(std::span(scores).first(count), [&](Index k, std::uint32_t bin) { visit(hits[first + k], bin); });
    }
  }

 private:
  /// Over the finite edges, less far outliers, which would crowd all the others into a few cells.
  void place_grid(std::span<const Score> edges, Index cells) {
    if (std::isinf(edges.front())) edges = edges.subspan(1);
    if (!edges.empty() && std::isinf(edges.back())) edges = edges.first(edges.size() - 1);
    if (edges.empty()) return;
    const Score inner_low = edges[edges.size() / 64];
    const Score inner_high = edges[edges.size() - 1 - edges.size() / 64];
    const Score reach = 2 * (inner_high - inner_low);
    const Score low = std::max(edges.front(), inner_low - reach);
    const Score density = Score(cells) / (std::min(edges.back(), inner_high + reach) - low);
    search_.coarse = search_.fine = {low, density > 0 && std::isnormal(density) ? density : 1};
    // Most impostors fall among a good matcher's lowest edges, so the cells there must be few enough to stay in the
    // cache.
    constexpr std::size_t kLowEdges = 4096;
    constexpr Score kLowCells = 16384;
    if (edges.size() <= kLowEdges) return;
    const Score knee = edges[kLowEdges];
    if (search_.fine(knee) <= kLowCells || !std::isnormal(kLowCells / (knee - low))) return;
    search_.coarse.cells_per_unit = kLowCells / (knee - low);
    search_.fine.origin = knee - kLowCells / search_.fine.cells_per_unit;
  }

  const simd::Kernels<Score>& kernels_ = simd::kernels<Score>();
  std::vector<Score> edges_;
  std::vector<std::uint32_t> grid_;
  simd::EdgeSearch<Score> search_;
};

}  // namespace pairrank::detail
