#pragma once

#include <variant>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/treerank/forest.hpp>
#include <pairrank/treerank/tree.hpp>

namespace pairrank {
namespace detail {

void share_gain(double gain, const auto& parts, Eigen::VectorXd& importance) {
  double credits = 0;
  for (const auto& part : parts) credits += double(part.credit);
  for (const auto& part : parts)
    importance[part.feature] += gain * (credits > 0 ? double(part.credit) / credits : 1 / double(parts.size()));
}

}  // namespace detail

/// The training AUC that each feature adds; the entries sum to `training_auc()` - 1/2. A split's gain is shared among
/// a CART's tests by their falls in impurity, and among a linear rule's terms by their standardised weights. For a
/// similarity pass its `ranker()`: the entries are then the map's features, which `pair_feature_names` names.
/// @throws std::invalid_argument if a rule is a user's classifier, whose features are unknown.
[[nodiscard]] inline Eigen::VectorXd feature_importance(const RankingTree& tree) {
  Eigen::VectorXd importance = Eigen::VectorXd::Zero(tree.columns());
  for (Index at = 0; at < std::ssize(tree.nodes()); ++at) {
    const TreeNode& node = tree.nodes()[at];
    if (node.is_leaf()) continue;
    if (const auto* thresholds = std::get_if<ThresholdRule>(&node.rule)) {
      detail::share_gain(tree.auc_gain(at), thresholds->tests, importance);
    } else if (const auto* linear = std::get_if<LinearRule>(&node.rule)) {
      detail::share_gain(tree.auc_gain(at), linear->terms, importance);
    } else {
      reject("feature_importance", "node ", at, " holds a user's classifier, whose features are unknown",
             cure("have the LeafRank return a ThresholdRule or a LinearRule"));
    }
  }
  return importance;
}

/// The mean over the trees.
[[nodiscard]] inline Eigen::VectorXd feature_importance(const RankingForest& forest) {
  Eigen::VectorXd total = Eigen::VectorXd::Zero(forest.columns());
  for (const RankingTree& tree : forest.trees()) {
    const Eigen::VectorXd own = feature_importance(tree);
    for (Index feature = 0; feature < own.size(); ++feature)
      total[feature] += own[feature] / double(forest.trees().size());
  }
  return total;
}

}  // namespace pairrank
