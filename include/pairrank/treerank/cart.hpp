#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/core/sort.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/treerank/detail/row_scoring.hpp>
#include <pairrank/treerank/leafrank.hpp>

namespace pairrank {
namespace detail {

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

inline void check_cart(std::string_view function, int depth, int bins) {
  check_at_least(function, "CartLeafRank::depth", depth, 1);
  if (bins < 2 || bins > kMaxFeatureBins)
    reject(function, option("CartLeafRank::bins"), " is ", bins, cure("pass 2 to ", kMaxFeatureBins));
}

struct CartEntry {
  float positive_cost;  ///< One of the two costs is 0.
  float negative_cost;
  std::uint32_t example;
  std::uint32_t slot;  ///< The position in the cell.
};

inline CartEntry cart_entry(bool positive, double cost, Index example, Index slot) {
  return {float(cost) * float(positive), float(cost) * float(!positive), std::uint32_t(example), std::uint32_t(slot)};
}

struct CartLimits {
  int depth;
  Index min_leaf;
  Index features_tried;
};

/// Fits a cost-weighted CART to one cell from histograms, and accepts the leaves whose positives cost more than their
/// negatives, which is the union of leaves that gains the most AUC.
class HistogramCart {
 public:
  HistogramCart(const BinnedFeatures& bins, std::vector<CartEntry> entries, const CartLimits& limits,
                std::uint64_t seed)
      : bins_(bins),
        limits_(limits),
        random_(seed),
        entries_(std::move(entries)),
        spare_(entries_.size()),
        order_(bins.columns()),
        histograms_(limits.features_tried * bins.bins()) {
    std::iota(order_.begin(), order_.end(), 0);
  }

  /// Also sets `accepted[slot]` to the rule's answer for each entry.
  ThresholdRule fit(std::span<std::uint8_t> accepted) {
    std::vector<Node> nodes{{.range = {0, std::ssize(entries_)}}};
    for (Index at = 0; at < std::ssize(nodes); ++at) {
      const Span range = nodes[at].range;
      const int depth = nodes[at].depth;
      const Totals totals = totals_of(range);
      const Cut cut = depth < limits_.depth ? best_cut(range, totals) : Cut{};
      if (cut.feature < 0) {
        const bool accept = totals.positive > totals.negative;
        nodes[at].outcome = accept ? ThresholdTest::kAccept : ThresholdTest::kReject;
        for (Index i = range.begin; i < range.end; ++i) accepted[entries_[i].slot] = accept;
        continue;
      }
      const Index middle = partition(range, cut);
      nodes[at].cut = cut;
      nodes[at].children = std::ssize(nodes);
      nodes.push_back({.range = {range.begin, middle}, .depth = depth + 1});
      nodes.push_back({.range = {middle, range.end}, .depth = depth + 1});
    }
    return rule_of(nodes);
  }

 private:
  using Bin [[gnu::vector_size(16)]] =
      float;  // positive cost, negative cost, count: one vector addition for each example
  static constexpr Index kCacheLine = 64;
  static constexpr Index kPrefetchDistance = 64;
  static constexpr Index kLongestFloatSum = 1 << 14;

  struct Totals {
    double positive = 0;
    double negative = 0;
    double count = 0;
  };
  struct Cut {
    int feature = -1;
    int bin = 0;
    double merit = 0;
  };
  struct Node {
    Span range{};
    int depth = 0;
    Cut cut{};
    Index children = 0;
    int outcome = 0;  ///< A verdict, or the position of the node's test.
  };

  [[nodiscard]] Totals totals_of(Span range) const {
    Totals totals{.count = double(range.size())};
    for (Index i = range.begin; i < range.end; ++i) {
      totals.positive += double(entries_[i].positive_cost);
      totals.negative += double(entries_[i].negative_cost);
    }
    return totals;
  }

  /// Draws features without replacement, and draws again while none of them can be cut.
  Cut best_cut(Span range, const Totals& totals) {
    Cut best;
    if (totals.positive == 0 || totals.negative == 0 || range.size() / 2 < limits_.min_leaf) return best;
    const Index features = bins_.columns();
    for (Index first = 0; first < features && best.feature < 0; first += limits_.features_tried) {
      const auto drawn = std::span(order_).subspan(first, std::min(limits_.features_tried, features - first));
      if (limits_.features_tried < features)
        for (Index i = first; i < first + std::ssize(drawn); ++i)
          std::swap(order_[i], order_[i + random_.below(features - i)]);
      fill_histograms(range, drawn);
      for (Index i = 0; i < std::ssize(drawn); ++i) scan(&histograms_[i * bins_.bins()], drawn[i], totals, best);
    }
    return best;
  }

  /// Halves a long range, since a running `float` sum of a million equal costs drifts by about a hundredth.
  void fill_histograms(Span range, std::span<const int> drawn) {
    if (range.size() <= kLongestFloatSum) return count_into_histograms(range, drawn);
    const Index middle = range.begin + range.size() / 2;
    fill_histograms({range.begin, middle}, drawn);
    const std::vector<Bin> first_half = histograms_;
    fill_histograms({middle, range.end}, drawn);
    for (Index bin = 0; bin < std::ssize(drawn) * bins_.bins(); ++bin) histograms_[bin] += first_half[bin];
  }

  void count_into_histograms(Span range, std::span<const int> drawn) {
    const Index stride = bins_.bins();
    std::fill_n(histograms_.begin(), std::ssize(drawn) * stride, Bin{});
    // Locals, since a vector store may alias any member.
    const CartEntry* entries = entries_.data();
    const std::uint8_t* table = bins_.codes(0);
    const Index width = bins_.columns();
    const auto [first, last] = std::ranges::minmax(drawn);
    Bin* histograms = histograms_.data();
    for (Index i = range.begin; i < range.end; ++i) {
      const std::uint8_t* ahead = table + width * entries[std::min(i + kPrefetchDistance, range.end - 1)].example;
      for (Index feature = first; feature < last; feature += kCacheLine) __builtin_prefetch(ahead + feature);
      __builtin_prefetch(ahead + last);
      const Bin addend{entries[i].positive_cost, entries[i].negative_cost, 1, 0};
      const std::uint8_t* codes = table + width * entries[i].example;
      Bin* histogram = histograms;
#pragma GCC unroll 4
      for (const int feature : drawn) {
        histogram[codes[feature]] += addend;
        histogram += stride;
      }
    }
  }

  /// The merit is the fall in cost-weighted Gini impurity, up to a factor.
  void scan(const Bin* histogram, int feature, const Totals& all, Cut& best) const {
    const auto min_leaf = double(limits_.min_leaf);
    const double mass = all.positive + all.negative;
    Totals low;
    for (int bin = 0; bin + 1 < bins_.bins(); ++bin) {
      low.positive += double(histogram[bin][0]);
      low.negative += double(histogram[bin][1]);
      low.count += double(histogram[bin][2]);
      if (all.count - low.count < min_leaf) break;
      if (low.count < min_leaf) continue;
      const double low_mass = low.positive + low.negative;
      const double cross = low.positive * all.negative - low.negative * all.positive;
      const double spread = low_mass * (mass - low_mass) * mass;
      if (cross * cross > best.merit * spread && spread > 0) best = {feature, bin, cross * cross / spread};
    }
  }

  /// Stable, so that the examples stay in memory order.
  Index partition(Span range, const Cut& cut) {
    CartEntry* entries = entries_.data();
    CartEntry* low = entries + range.begin;
    CartEntry* high = spare_.data();
    const std::uint8_t* column = bins_.codes(0) + cut.feature;
    const Index width = bins_.columns();
    const int bin = cut.bin;
    for (Index i = range.begin; i < range.end; ++i) {
      __builtin_prefetch(column + width * entries[std::min(i + 2 * kPrefetchDistance, range.end - 1)].example);
      const CartEntry entry = entries[i];
      const auto above = Index(column[width * entry.example] > bin);
      *low = entry;
      *high = entry;
      low += 1 - above;
      high += above;
    }
    std::copy(spare_.data(), high, low);
    return low - entries;
  }

  /// Drops the tests after which every verdict is the same.
  ThresholdRule rule_of(std::vector<Node>& nodes) const {
    for (Index at = std::ssize(nodes) - 1; at >= 0; --at) {
      const Index children = nodes[at].children;
      if (children > 0 && nodes[children].outcome == nodes[children + 1].outcome)
        nodes[at].outcome = nodes[children].outcome;
    }
    int kept = 0;
    for (Node& node : nodes)
      if (node.outcome == 0) node.outcome = kept++;
    ThresholdRule rule;
    for (const Node& node : nodes) {
      if (node.outcome < 0) continue;
      rule.tests.push_back({node.cut.feature, bins_.edge(node.cut.feature, node.cut.bin), nodes[node.children].outcome,
                            nodes[node.children + 1].outcome, float(node.cut.merit)});
    }
    return rule;
  }

  const BinnedFeatures& bins_;
  CartLimits limits_;
  RandomStream random_;
  std::vector<CartEntry> entries_;
  std::vector<CartEntry> spare_;
  std::vector<int> order_;
  std::vector<Bin> histograms_;
};

}  // namespace detail

/// A cost-weighted CART on binned features, whose leaves are merged into the two sides that gain the most AUC.
/// The fits bin the features once for all cells and trees, and a forest draws features anew for each test.
struct CartLeafRank {
  int depth = 5;  ///< The most tests on a path through one rule.
  int bins = 64;  ///< 2 to 256 bins of about equal counts; a feature with no more values than this keeps them all.

  [[nodiscard]] ThresholdRule operator()(const TreeCell& cell) const {
    detail::check_cart("CartLeafRank", depth, bins);
    const Index examples = cell.features.rows();
    const Index columns = std::ssize(cell.columns);
    if (examples == 0 || columns == 0) return {};
    const auto source = [&](std::span<const Index> listed) {
      RowMatrix<float> block(std::ssize(listed), columns);
      for (Index row = 0; row < block.rows(); ++row)
        for (Index column = 0; column < columns; ++column)
          block(row, column) = cell.features(listed[row], cell.columns[column]);
      return block;
    };
    detail::ThreadTeam alone("CartLeafRank", 1);
    const detail::BinnedFeatures binned(examples, columns, bins, source, alone);
    std::vector<detail::CartEntry> entries(examples);
    for (Index i = 0; i < examples; ++i) entries[i] = detail::cart_entry(cell.positive[i] != 0, cell.costs[i], i, i);
    std::vector<std::uint8_t> accepted(examples);
    ThresholdRule rule =
        detail::HistogramCart(binned, std::move(entries), {depth, cell.min_leaf, columns}, cell.seed).fit(accepted);
    for (ThresholdTest& test : rule.tests) test.feature = cell.columns[test.feature];
    return rule;
  }
};

}  // namespace pairrank
