#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/fairness/rate_parity.hpp>
#include <pairrank/learn/embedding_fit.hpp>
#include <pairrank/pairs/similarity.hpp>
#include <pairrank/treerank/options.hpp>

namespace pairrank {

/// The first five train a network with the loss of that name.
enum class LearnerKind { proc, contrastive, triplet, softmax, center, bilinear, mmc, tree, forest };

/// The names of the kinds of learner, in the order of `LearnerKind`.
inline constexpr std::array kLearnerNames{"proc",     "contrastive", "triplet", "softmax", "center",
                                          "bilinear", "mmc",         "tree",    "forest"};

/// Each kind of learner reads only its own options.
struct LearnerOptions {
  LearnerKind kind = LearnerKind::proc;
  /// All kinds take from it the target, who is held out, the weights, `insist`, the seed, the threads and the progress.
  EmbeddingFitOptions embedding{};

  Comparison comparison = Comparison::cosine;  ///< For proc, contrastive and triplet.
  std::vector<std::string> groups{};           ///< For proc: one for each row, to be given equal rates; or none.
  RateParity parity{};

  /// For bilinear, as in `LevelOptions`. With neither, the multiplier is found by trial.
  std::optional<double> level{};
  std::optional<double> multiplier{};
  double ridge = 0;  ///< For mmc.

  /// For a tree or a forest, in place of their defaults.
  int trees = ForestOptions{}.trees;
  std::optional<int> depth{};
  std::optional<Index> min_leaf{};
  std::optional<std::int64_t> max_pairs{};
};

}  // namespace pairrank
