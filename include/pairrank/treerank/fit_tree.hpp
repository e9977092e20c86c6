#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/learn/splits.hpp>
#include <pairrank/treerank/cart.hpp>
#include <pairrank/treerank/detail/examples.hpp>
#include <pairrank/treerank/detail/grower.hpp>
#include <pairrank/treerank/options.hpp>
#include <pairrank/treerank/similarity.hpp>
#include <pairrank/treerank/tree.hpp>

namespace pairrank {
namespace detail {

// A split's AUC gain depends on its own cell alone, on training and held-out examples alike. So a subtree's AUC is 1/2
// plus the gains of its splits, and the best subtree at a price for each leaf is found in one pass from the leaves up.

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

inline constexpr int kMaxPruningFolds = 100;

/// Each row's fold. Pairs are held out by whole identities, unless those are too few to give each fold two: they are
/// then known classes, and are dealt evenly as the two classes of items are.
inline std::vector<int> pruning_folds(std::string_view function, const TreeExamples& examples,
                                      const TreeOptions& options) {
  if (options.folds < 2 || options.folds > kMaxPruningFolds)
    reject(function, option("folds"), " is ", options.folds, cure("pass 2 to ", kMaxPruningFolds));
  if (examples.rows.rows() < 2 * options.folds)
    reject(function, option("folds"), " is ", options.folds, " but there are ", examples.rows.rows(),
           " rows, and a fold needs two", cure("pass fewer folds"), cure("no pruning"));
  const bool by_identity = examples.map && std::ranges::max(examples.identities) + 1 >= 2 * options.folds;
  std::vector<int> labels = examples.identities;
  if (!examples.map) {
    std::ranges::fill(labels, -1);
    for (const TreeDraw& draw : examples.draws) labels[examples.pairs[draw.example].first] = int(draw.positive);
  }
  const FoldOptions dealing{.folds = options.folds, .seed = options.seed};
  std::vector<int> fold_of(labels.size());
  int fold = 0;
  for (const RowSplit& split :
       by_identity ? folds_by_identity(labels, dealing) : folds_within_classes(labels, dealing)) {
    for (const Index row : split.held_out) fold_of[row] = fold;
    ++fold;
  }
  return fold_of;
}

struct FoldDraws {
  std::vector<TreeDraw> training;
  std::vector<TreeDraw> held_out;

  /// A pair with one row on each side belongs to neither.
  FoldDraws(const TreeExamples& examples, std::span<const int> fold_of, int fold) {
    for (const TreeDraw& draw : examples.draws) {
      const bool first_out = fold_of[examples.pairs[draw.example].first] == fold;
      const bool second_out = fold_of[examples.pairs[draw.example].second] == fold;
      if (first_out == second_out) (first_out ? held_out : training).push_back(draw);
    }
  }

  [[nodiscard]] bool usable() const {
    return has_both_classes(masses_of(training)) && has_both_classes(masses_of(held_out));
  }
};

inline TreeFit<RankingTree> fit_single_tree(std::string_view function, const TreeExamples& examples,
                                            AnyLeafRank leafrank, const TreeOptions& options) {
  ThreadTeam team(function, options.threads);
  const bool pruned = options.pruning != TreePruning::none;
  const std::vector<int> fold_of = pruned ? pruning_folds(function, examples, options) : std::vector<int>();
  const TreeGrower grower(function, examples, std::move(leafrank), {options.depth, options.min_leaf, examples.features},
                          team);
  bool stopped = false;
  const auto grow = [&](std::vector<TreeDraw> draws, std::string_view stage) {
    return grower.grow_by_levels(std::move(draws), options.seed, team, [&](int levels) {
      stopped = asks_to_stop(options.progress, {stage, levels, options.depth});
      return !stopped;
    });
  };
  const bool one_fold = options.pruning == TreePruning::validation;
  std::vector<TreeNode> nodes;
  if (!one_fold) nodes = grow(examples.draws, "levels");
  std::vector<PruningStep> steps = pruning_prices();
  Index folds = 0;
  const Index wanted = one_fold ? 1 : options.folds;
  for (int fold = 0; pruned && fold < options.folds && folds < wanted && !stopped; ++fold) {
    FoldDraws draws(examples, fold_of, fold);
    if (!draws.usable()) continue;
    std::vector<TreeNode> grown = grow(std::move(draws.training), "levels of a fold");
    add_fold(steps, grown, held_out_gains(grown, examples, draws.held_out));
    ++folds;
    if (one_fold) nodes = std::move(grown);
  }
  FitStatus status = stopped ? FitStatus::stopped : FitStatus::converged;
  std::vector<PruningStep> history;
  if (pruned && !stopped) {
    if (folds == 0)
      reject(function, "no fold leaves both classes on both of its sides", cure("pass more examples"),
             cure("no pruning"));
    history = prune_at_best_price(nodes, steps, folds);
    if (nodes.size() == 1) status = FitStatus::no_improvement;
  }
  return {.model = RankingTree(examples.features, std::move(nodes)),
          .status = status,
          .history = std::move(history),
          .positives = examples.positives(),
          .negatives = examples.negatives()};
}

}  // namespace detail

/// TreeRank on items: a score that ranks the rows labelled `positive` above the others (thesis, Fig. 3.4).
/// @throws std::invalid_argument for bad options, a value that is not a finite `float`, or a missing class.
template <RealMatrix Rows, LabelRange Labels, LeafRank L>
[[nodiscard]] TreeFit<RankingTree> fit_ranking_tree(const Rows& rows, const Labels& labels,
                                                    const LabelOf<Labels>& positive, const L& leafrank,
                                                    const TreeOptions& options = {}) {
  constexpr std::string_view kName = "fit_ranking_tree";
  const auto examples = detail::labelled_examples(kName, rows, labels, positive, options.weights);
  return detail::fit_single_tree(kName, examples, detail::erase_leafrank(leafrank), options);
}

/// The same with `CartLeafRank{}`.
template <RealMatrix Rows, LabelRange Labels>
[[nodiscard]] TreeFit<RankingTree> fit_ranking_tree(const Rows& rows, const Labels& labels,
                                                    const LabelOf<Labels>& positive, const TreeOptions& options = {}) {
  return fit_ranking_tree(rows, labels, positive, CartLeafRank{}, options);
}

/// TreeRank on pairs: a similarity that ranks pairs of one identity above the others (thesis, 5.4).
/// `map` is a `StockMap` or any `SymmetricMap`. Memory is linear in the rows and in the pairs used.
/// @throws std::invalid_argument for bad options, a value that is not a finite `float`, or a missing kind of pair.
template <RealMatrix Rows, LabelRange Identities, detail::StockOrOwnMap Map, LeafRank L>
[[nodiscard]] TreeFit<SimilarityTree> fit_similarity_tree(const Rows& rows, const Identities& identities,
                                                          const Map& map, const L& leafrank,
                                                          const TreeOptions& options = {}) {
  constexpr std::string_view kName = "fit_similarity_tree";
  const detail::TreeExamples examples =
      detail::pair_examples(kName, detail::training_input(kName, rows), encode_labels(identities).codes, map, options);
  return detail::as_similarity_fit(examples,
                                   detail::fit_single_tree(kName, examples, detail::erase_leafrank(leafrank), options));
}

/// The same with `StockMap::combined` and `CartLeafRank{}`.
template <RealMatrix Rows, LabelRange Identities>
[[nodiscard]] TreeFit<SimilarityTree> fit_similarity_tree(const Rows& rows, const Identities& identities,
                                                          const TreeOptions& options = {}) {
  return fit_similarity_tree(rows, identities, StockMap::combined, CartLeafRank{}, options);
}

}  // namespace pairrank
