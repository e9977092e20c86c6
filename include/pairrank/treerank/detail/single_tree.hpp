#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/learn/splits.hpp>
#include <pairrank/treerank/detail/grower.hpp>
#include <pairrank/treerank/detail/pruning.hpp>
#include <pairrank/treerank/options.hpp>
#include <pairrank/treerank/tree.hpp>

namespace pairrank::detail {

inline constexpr int kMaxPruningFolds = 100;

/// Each row's fold: whole identities for pairs, and each class dealt evenly for items.
inline std::vector<int> pruning_folds(std::string_view function, const TreeExamples& examples,
                                      const TreeOptions& options) {
  if (options.folds < 2 || options.folds > kMaxPruningFolds)
    reject(function, option("folds"), " is ", options.folds, cure("pass 2 to ", kMaxPruningFolds));
  const int identities = std::ranges::max(examples.identities) + 1;
  if (identities < 2 * options.folds)
    reject(function, option("folds"), " is ", options.folds, " but there are ", identities,
           examples.map ? " identities" : " rows", ", and a fold needs two", cure("pass fewer folds"),
           cure("no pruning"));
  std::vector<int> labels = examples.identities;
  if (!examples.map) {
    std::ranges::fill(labels, -1);
    for (const TreeDraw& draw : examples.draws) labels[examples.pairs[draw.example].first] = int(draw.positive);
  }
  const FoldOptions dealing{.folds = options.folds, .seed = options.seed};
  std::vector<int> fold_of(labels.size());
  int fold = 0;
  for (const RowSplit& split :
       examples.map ? folds_by_identity(labels, dealing) : folds_within_classes(labels, dealing)) {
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

}  // namespace pairrank::detail
