#pragma once
// A split's AUC gain depends on its own cell alone, on training and held-out examples alike. So a subtree's AUC is 1/2
// plus the gains of its splits, and the best subtree at a price for each leaf is found in one pass from the leaves up.

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/treerank/detail/examples.hpp>
#include <pairrank/treerank/detail/router.hpp>
#include <pairrank/treerank/options.hpp>
#include <pairrank/treerank/tree_node.hpp>

namespace pairrank::detail {

/// Each node's AUC gain when its children have these shares.
inline std::vector<double> split_gains(std::span<const TreeNode> nodes, std::span<const ClassMasses> shares) {
  std::vector<double> gains(nodes.size());
  for (Index at = 0; at < std::ssize(nodes); ++at)
    if (!nodes[at].is_leaf()) gains[at] = auc_gain(shares[nodes[at].left], shares[nodes[at].right]);
  return gains;
}

inline std::vector<double> training_gains(std::span<const TreeNode> nodes) {
  std::vector<ClassMasses> shares(nodes.size());
  std::ranges::transform(nodes, shares.begin(), [](const TreeNode& node) { return masses_of(node); });
  return split_gains(nodes, shares);
}

inline std::vector<double> held_out_gains(std::span<const TreeNode> nodes, const TreeExamples& examples,
                                          std::span<const TreeDraw> draws) {
  const ClassMasses total = masses_of(draws);
  std::vector<ClassMasses> shares(nodes.size());
  const Index block = feature_block_rows(examples.features);
  for (Index first = 0; first < std::ssize(draws); first += block) {
    const auto part = draws.subspan(first, std::min(block, std::ssize(draws) - first));
    const std::vector<int> ends = route_by_cells(nodes, examples.features_of(part));
    for (Index i = 0; i < std::ssize(part); ++i) {
      if (part[i].positive) {
        shares[ends[i]].positive += part[i].weight / total.positive;
      } else {
        shares[ends[i]].negative += part[i].weight / total.negative;
      }
    }
  }
  for (Index at = std::ssize(nodes) - 1; at >= 0; --at) {
    if (nodes[at].is_leaf()) continue;
    const ClassMasses left = shares[nodes[at].left];
    const ClassMasses right = shares[nodes[at].right];
    shares[at] = {left.positive + right.positive, left.negative + right.negative};
  }
  return split_gains(nodes, shares);
}

/// Which nodes stay split in the smallest subtree that maximises training AUC minus `price` for each leaf.
inline std::vector<bool> splits_worth(std::span<const TreeNode> nodes, std::span<const double> gains, double price) {
  std::vector<double> profit(nodes.size());
  for (Index at = std::ssize(nodes) - 1; at >= 0; --at)
    if (!nodes[at].is_leaf())
      profit[at] = std::max(0.0, gains[at] - price + profit[nodes[at].left] + profit[nodes[at].right]);
  std::vector<bool> kept(nodes.size());
  kept[0] = profit[0] > 0;
  for (Index at = 0; at < std::ssize(nodes); ++at)
    if (kept[at])
      for (const int child : {nodes[at].left, nodes[at].right}) kept[child] = profit[child] > 0;
  return kept;
}

inline double subtree_auc(std::span<const double> gains, const std::vector<bool>& kept) {
  double area = 0.5;
  for (Index at = 0; at < std::ssize(gains); ++at) area += kept[at] ? gains[at] : 0;
  return area;
}

inline std::vector<TreeNode> subtree(std::span<const TreeNode> nodes, const std::vector<bool>& kept) {
  std::vector<int> sources{0};
  std::vector<TreeNode> cut;
  for (Index at = 0; at < std::ssize(sources); ++at) {
    const TreeNode& source = nodes[sources[at]];
    TreeNode& node = cut.emplace_back(source);
    if (kept[sources[at]]) {
      node.left = int(sources.size());
      node.right = node.left + 1;
      sources.insert(sources.end(), {source.left, source.right});
    } else {
      node.left = node.right = TreeNode::kNone;
      node.rule.emplace<ThresholdRule>();
    }
  }
  return cut;
}

/// The prices tried: from 1/2, which no split can pay, down to about 1e-9 in steps of a fifth or so, and then 0.
inline std::vector<PruningStep> pruning_prices() {
  constexpr int kHalvings = 29;
  constexpr int kStepsPerHalving = 4;
  std::vector<PruningStep> steps(kHalvings * kStepsPerHalving + 1);
  for (Index i = 0; i + 1 < std::ssize(steps); ++i) steps[i].leaf_price = std::exp2(-1 - double(i) / kStepsPerHalving);
  return steps;
}

/// Adds one fold's held-out AUC at each price.
inline void add_fold(std::span<PruningStep> steps, std::span<const TreeNode> nodes, std::span<const double> held_out) {
  const std::vector<double> gains = training_gains(nodes);
  for (PruningStep& step : steps)
    step.held_out_auc += subtree_auc(held_out, splits_worth(nodes, gains, step.leaf_price));
}

/// Cuts `nodes` back at the highest of the prices with the best held-out AUC, and returns one step for each subtree.
inline std::vector<PruningStep> prune_at_best_price(std::vector<TreeNode>& nodes, std::span<const PruningStep> steps,
                                                    Index folds) {
  const std::vector<double> gains = training_gains(nodes);
  std::vector<PruningStep> history;
  for (const PruningStep& tried : steps) {
    const std::vector<bool> kept = splits_worth(nodes, gains, tried.leaf_price);
    const PruningStep step{tried.leaf_price, std::count(kept.begin(), kept.end(), true) + 1, subtree_auc(gains, kept),
                           tried.held_out_auc / double(folds)};
    if (history.empty() || history.back().leaves != step.leaves) {
      history.push_back(step);
    } else if (step.held_out_auc > history.back().held_out_auc) {
      history.back() = step;
    }
  }
  const double price = std::ranges::max(history, {}, &PruningStep::held_out_auc).leaf_price;
  nodes = subtree(nodes, splits_worth(nodes, gains, price));
  return history;
}

}  // namespace pairrank::detail
