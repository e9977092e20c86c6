#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/core/sort.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/treerank/detail/row_scoring.hpp>
#include <pairrank/treerank/leafrank.hpp>

namespace pairrank::detail {

inline constexpr int kMaxFeatureBins = 256;

/// The features of the listed examples, a row each.
using FeatureSource = std::function<RowMatrix<float>(std::span<const Index> examples)>;

/// One byte for each feature of each example: the number of the feature's edges that lie under its value. An
/// example's bytes are contiguous, so a histogram over any draw of features costs it one or two cache lines.
class BinnedFeatures {
 public:
  BinnedFeatures(Index examples, Index features, int bins, const FeatureSource& source, ThreadTeam& team)
      : features_(features), bins_(bins), edges_(features), codes_(examples * features) {
    const RowMatrix<float> pilot = source(pilot_examples(examples));
    team.for_each(features, [&](Index feature, int) {
      std::vector<float> values(pilot.rows());
      for (Index row = 0; row < pilot.rows(); ++row) values[row] = pilot(row, feature);
      place_edges(values, edges_[feature]);
    });
    const Index block = feature_block_rows(features);
    team.for_each(divide_up(examples, block), [&](Index task, int) {
      std::vector<Index> listed(std::min(block, examples - task * block));
      std::iota(listed.begin(), listed.end(), task * block);
      encode(source(listed), task * block);
    });
  }

  [[nodiscard]] Index columns() const { return features_; }
  [[nodiscard]] int bins() const { return bins_; }
  [[nodiscard]] const std::uint8_t* codes(Index example) const { return codes_.data() + example * features_; }
  /// A value is at most this exactly when its code is at most `bin`.
  [[nodiscard]] float edge(int feature, int bin) const { return edges_[feature][bin]; }

 private:
  using Edges = std::array<float, kMaxFeatureBins>;

  /// All the examples, or one from each of many equal stretches.
  [[nodiscard]] std::vector<Index> pilot_examples(Index examples) const {
    const Index count = std::min(examples, std::clamp<Index>((Index(1) << 21) / features_, 2048, 65536));
    std::vector<Index> listed(count);
    RandomStream random(0);
    for (Index i = 0; i < count; ++i) {
      const Span stretch{i * examples / count, (i + 1) * examples / count};
      listed[i] = stretch.begin + random.below(stretch.size());
    }
    return listed;
  }

  /// Shares the values evenly among the bins that remain, so that a frequent value wastes none.
  void place_edges(std::vector<float>& values, Edges& edges) const {
    sort_ascending(values);
    edges.fill(std::numeric_limits<float>::infinity());
    const Index count = std::ssize(values);
    Index gaps = 0;
    for (Index i = 1; i < count; ++i) gaps += Index(values[i - 1] < values[i]);
    Index placed = 0;
    for (Index i = 1, start = 0; i < count && placed + 1 < bins_; ++i) {
      if (values[i - 1] == values[i]) continue;
      const Index open = bins_ - placed;
      if (gaps-- >= open && (i - start) * open < count - start) continue;
      edges[placed++] = threshold_between(values[i - 1], values[i]);
      start = i;
    }
  }

  void encode(const RowMatrix<float>& block, Index first) {
    for (Index feature = 0; feature < features_; ++feature) {
      const float* edges = edges_[feature].data();
      std::uint8_t* out = codes_.data() + first * features_ + feature;
      for (Index row = 0; row < block.rows(); ++row) {
        const float value = block(row, feature);
        Index code = 0;
#pragma GCC unroll 8
        for (Index step = kMaxFeatureBins / 2; step > 0; step /= 2)
          code += step * Index(edges[code + step - 1] < value);
        out[row * features_] = std::uint8_t(code);
      }
    }
  }

  Index features_;
  int bins_;
  std::vector<Edges> edges_;
  std::vector<std::uint8_t> codes_;
};

}  // namespace pairrank::detail
