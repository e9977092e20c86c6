#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <pairrank/core/fit_status.hpp>
#include <pairrank/core/progress.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/pair_weights.hpp>
#include <pairrank/pairs/row_pair.hpp>
#include <pairrank/pairs/tuple_sampler.hpp>
#include <pairrank/treerank/forest.hpp>

namespace pairrank {

/// How the price of a leaf is chosen when a tree is cut back. The rows of an identity are held out together,
/// unless there are under two identities for each fold.
enum class TreePruning {
  none,
  validation,        ///< Grow without one of the folds, and keep the subtree with the best AUC on it.
  cross_validation,  ///< Grow on everything, and cut back at the price with the best mean AUC over the folds.
};

struct TreeOptions {
  int depth = 6;        ///< The most splits from the root to a leaf.
  Index min_leaf = 20;  ///< The fewest examples in a leaf, and on a side of any test of a stock LeafRank.
  TreePruning pruning = TreePruning::none;
  Index folds = 5;                   ///< For pruning.
  std::int64_t max_pairs = 100'000;  ///< All pairs are used up to this number; beyond it, a sample, half genuine.
  std::vector<RowPair> pairs{};      ///< If given, the pairs to train on instead.
  std::vector<double> weights{};     ///< One for each row, or none.
  std::uint64_t seed = 0;
  int threads = 0;
  ProgressCallback progress{};
  std::optional<WeightsOf> weights_of{};  ///< Must be set if `weights` are constant within each identity.
};

/// What is drawn anew for each tree of a forest. A pair counts when both its rows, or both its identities, are drawn.
enum class ForestResampling {
  rows,
  identities,  ///< For items, the same as `rows`.
  examples,    ///< The training pairs themselves. For items, the same as `rows`.
};

struct ForestOptions {
  int trees = 50;
  int depth = 30;      ///< The most splits from a root to a leaf.
  Index min_leaf = 5;  ///< The fewest examples in a leaf, and on a side of any test of a stock LeafRank.
  ForestResampling resampling = ForestResampling::examples;
  double sample_share = 1;  ///< How many are drawn for each tree, as a share of those there are; above 0, at most 1.
  Replacement replacement = Replacement::with;  ///< Whether one can be drawn twice.
  Index features_tried = 0;  ///< Features drawn for each CART test or other rule; 0 for the root of their number.
  ForestAggregation aggregation = ForestAggregation::log_likelihood_ratio;
  std::int64_t max_pairs = 100'000;  ///< All pairs are used up to this number; beyond it, a sample, half genuine.
  std::vector<RowPair> pairs{};      ///< If given, the pairs to train on instead.
  std::vector<double> weights{};     ///< One for each row, or none.
  std::uint64_t seed = 0;
  int threads = 0;
  ProgressCallback progress{};
  std::optional<WeightsOf> weights_of{};  ///< Must be set if `weights` are constant within each identity.
};

/// One subtree that pruning considered: the one that maximises training AUC minus `leaf_price` for each leaf.
struct PruningStep {
  double leaf_price = 0;
  Index leaves = 0;
  double training_auc = 0;
  double held_out_auc = 0;  ///< Mean over the folds used.
};

template <class Model>
struct TreeFit {
  Model model;
  /// `converged`; `no_improvement` if pruning left only the root; or `stopped`, with the levels or trees grown so far.
  FitStatus status = FitStatus::converged;
  std::vector<PruningStep> history{};  ///< For a pruned tree, the subtrees from the root alone to the whole.
  std::int64_t positives = 0;          ///< Positive items or genuine pairs that the fit had.
  std::int64_t negatives = 0;
};

}  // namespace pairrank
