#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <functional>
#include <numeric>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/treerank/cart.hpp>
#include <pairrank/treerank/detail/examples.hpp>
#include <pairrank/treerank/leafrank.hpp>
#include <pairrank/treerank/tree.hpp>

namespace pairrank::detail {

/// CART is kept apart because it shares one binning among all cells; any other learner is called once for a cell.
using AnyLeafRank = std::variant<CartLeafRank, std::function<SplitRule(const TreeCell&)>>;

/// The result refers to `leafrank`.
template <LeafRank L>
AnyLeafRank erase_leafrank(const L& leafrank) {
  if constexpr (std::same_as<L, CartLeafRank>) {
    return leafrank;
  } else {
    return [&leafrank](const TreeCell& cell) -> SplitRule {
      auto classifier = leafrank(cell);
      if constexpr (std::convertible_to<decltype(classifier), SplitRule>) {
        return classifier;
      } else {
        return CustomRule(std::move(classifier));
      }
    };
  }
}

struct GrowthLimits {
  int depth;
  Index min_leaf;
  Index features_tried;
};

/// TreeRank, for items and pairs alike.
class TreeGrower {
 public:
  TreeGrower(std::string_view function, const TreeExamples& examples, AnyLeafRank leafrank, const GrowthLimits& limits,
             ThreadTeam& team)
      : function_(function), examples_(examples), leafrank_(std::move(leafrank)), limits_(limits) {
    check_at_least(function, "depth", limits.depth, 0);
    check_at_least(function, "min_leaf", limits.min_leaf, 1);
    if (const auto* cart = std::get_if<CartLeafRank>(&leafrank_)) {
      check_cart(function, cart->depth, cart->bins);
      bins_.emplace(
          std::ssize(examples.pairs), examples.features, cart->bins,
          [&](std::span<const Index> listed) { return examples.features_of(listed); }, team);
    }
  }

  /// Grows level by level, the cells of a level in parallel, while `proceed(levels done)` holds.
  [[nodiscard]] std::vector<TreeNode> grow_by_levels(std::vector<TreeDraw> draws, std::uint64_t seed, ThreadTeam& team,
                                                     const std::function<bool(int)>& proceed) const {
    Sapling tree(draws);
    for (int depth = 0; depth < limits_.depth && !tree.open.empty() && proceed(depth); ++depth) {
      const std::vector<OpenCell> level = std::exchange(tree.open, {});
      std::vector<std::optional<Division>> divisions(level.size());
      team.for_each(std::ssize(level), [&](Index cell, int) { divisions[cell] = divide(level[cell], seed); });
      for (Index cell = 0; cell < std::ssize(level); ++cell)
        if (divisions[cell]) tree.attach(level[cell], std::move(*divisions[cell]));
    }
    return std::move(tree.nodes);
  }

  /// Finishes each subtree on this thread before the next, while its examples are still in cache.
  [[nodiscard]] std::vector<TreeNode> grow_by_subtrees(std::vector<TreeDraw> draws, std::uint64_t seed) const {
    Sapling tree(draws);
    while (!tree.open.empty()) {
      const OpenCell cell = tree.open.back();
      tree.open.pop_back();
      if (cell.depth == limits_.depth) continue;
      if (std::optional<Division> division = divide(cell, seed)) tree.attach(cell, std::move(*division));
    }
    return std::move(tree.nodes);
  }

 private:
  /// A split must gain more than this share of the most that it could, so that rounding alone never makes one.
  static constexpr double kLeastGain = 1e-12;

  struct OpenCell {
    std::span<TreeDraw> draws;
    ClassMasses masses;
    int node = 0;
    int depth = 0;
  };
  struct Division {
    SplitRule rule;
    OpenCell left;
    OpenCell right;

    // So that an optional builds it in place: at -O1, GCC 12 warns falsely of the moved-from variant in a temporary.
    Division(SplitRule&& split, OpenCell higher, OpenCell lower) : rule(std::move(split)), left(higher), right(lower) {}
  };

  /// The nodes so far, and the leaves that have not been tried yet.
  struct Sapling {
    ClassMasses total;
    std::vector<TreeNode> nodes;
    std::vector<OpenCell> open;

    explicit Sapling(std::span<TreeDraw> draws) : total(masses_of(draws)), nodes(1), open{{draws, total}} {
      nodes[0].examples = std::ssize(draws);
    }

    void attach(const OpenCell& cell, Division&& division) {
      TreeNode& parent = nodes[cell.node];
      parent.left = int(nodes.size());
      parent.right = parent.left + 1;
      parent.rule = std::move(division.rule);
      for (const OpenCell& child : {division.left, division.right}) {
        open.push_back({child.draws, child.masses, int(nodes.size()), cell.depth + 1});
        TreeNode& node = nodes.emplace_back();
        node.positive_share = std::min(1.0, child.masses.positive / total.positive);
        node.negative_share = std::min(1.0, child.masses.negative / total.negative);
        node.examples = std::ssize(child.draws);
      }
    }
  };

  [[nodiscard]] std::optional<Division> divide(const OpenCell& cell, std::uint64_t tree_seed) const {
    if (!has_both_classes(cell.masses) || std::ssize(cell.draws) / 2 < limits_.min_leaf) return std::nullopt;
    const std::uint64_t seed = RandomStream(tree_seed, cell.node).bits();
    std::vector<std::uint8_t> accepted(cell.draws.size());
    SplitRule rule = bins_ ? fit_binned(cell, seed, accepted) : fit_plain(cell, seed, accepted);
    const Index middle = move_accepted_first(cell.draws, accepted);
    if (std::min(middle, std::ssize(cell.draws) - middle) < limits_.min_leaf) return std::nullopt;
    const OpenCell left{cell.draws.first(middle), masses_of(cell.draws.first(middle))};
    const OpenCell right{cell.draws.subspan(middle), masses_of(cell.draws.subspan(middle))};
    const double gain = left.masses.positive / cell.masses.positive - left.masses.negative / cell.masses.negative;
    if (gain <= kLeastGain) return std::nullopt;
    return std::make_optional<Division>(std::move(rule), left, right);
  }

  static double cost_of(const TreeDraw& draw, const ClassMasses& masses) {
    return draw.weight / (draw.positive ? masses.positive : masses.negative);
  }

  SplitRule fit_binned(const OpenCell& cell, std::uint64_t seed, std::span<std::uint8_t> accepted) const {
    std::vector<CartEntry> entries(cell.draws.size());
    for (Index i = 0; const TreeDraw& draw : cell.draws) {
      entries[i] = cart_entry(draw.positive, cost_of(draw, cell.masses), draw.example, i);
      ++i;
    }
    const CartLimits limits{std::get<CartLeafRank>(leafrank_).depth, limits_.min_leaf, limits_.features_tried};
    return HistogramCart(*bins_, std::move(entries), limits, seed).fit(accepted);
  }

  SplitRule fit_plain(const OpenCell& open, std::uint64_t seed, std::span<std::uint8_t> accepted) const {
    RandomStream random(seed);
    TreeCell cell{.features = examples_.features_of(open.draws),
                  .columns = std::vector<int>(examples_.features),
                  .min_leaf = limits_.min_leaf,
                  .seed = random.bits()};
    for (const TreeDraw& draw : open.draws) {
      cell.positive.push_back(draw.positive);
      cell.costs.push_back(cost_of(draw, open.masses));
    }
    std::iota(cell.columns.begin(), cell.columns.end(), 0);
    random.shuffle(cell.columns);
    cell.columns.resize(limits_.features_tried);
    std::ranges::sort(cell.columns);
    SplitRule rule = std::get<1>(leafrank_)(cell);
    check_rule(function_, rule, examples_.features);
    apply_rule(rule, cell.features, all_rows(cell.features.rows()), accepted);
    return rule;
  }

  /// Stable, so that the examples stay in memory order.
  static Index move_accepted_first(std::span<TreeDraw> draws, std::span<const std::uint8_t> accepted) {
    std::vector<TreeDraw> rejected(std::ranges::count(accepted, 0) + 1);
    Index kept = 0;
    for (Index i = 0; i < std::ssize(draws); ++i) {
      const TreeDraw draw = draws[i];
      rejected[i - kept] = draw;
      draws[kept] = draw;
      kept += accepted[i];
    }
    std::copy(rejected.begin(), rejected.end() - 1, draws.begin() + kept);
    return kept;
  }

  std::string_view function_;
  const TreeExamples& examples_;
  AnyLeafRank leafrank_;
  GrowthLimits limits_;
  std::optional<BinnedFeatures> bins_;
};

}  // namespace pairrank::detail
