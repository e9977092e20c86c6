#pragma once
// The options of `fit_matcher` and `fit_validated`.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <pairrank/core/progress.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/fairness/rate_parity.hpp>
#include <pairrank/learn/embedding_fit.hpp>
#include <pairrank/learn/standardise.hpp>
#include <pairrank/treerank/options.hpp>

namespace pairrank {

/// `automatic` chooses among all the others and the pointwise-ROC solver. With any other, only its settings are chosen.
enum class Backend { automatic, cosine, centring, whitening, lda, plda };

struct MatcherFitOptions {
  double fpr = 1e-3;  ///< The false-accept rate to choose for, and to set the threshold for.
  Backend backend = Backend::automatic;
  Holdout holdout = Holdout::identities;  ///< `rows` is for known classes.
  double validation_share = 0.2;          ///< Held out by each fold, where the data are large enough for plain folds.

  // Each of these is chosen by cross-validation unless it is set.
  std::optional<ColumnCentring> centring{};
  std::optional<double> shrinkage{};
  std::optional<ScoreNorm> norm{};  ///< If set, the model has this normalisation, whether or not it helps.
  Index cohort_top = 0;             ///< How many of a row's highest cohort scores count.

  Index dimensions = 0;       ///< Of LDA and PLDA, as in `LdaOptions`.
  RowMatrix<float> cohort{};  ///< Rows of other people, which the model then stores. By default a cohort is drawn.
  bool embeddings = true;     ///< Whether the model may hold a cohort or prototypes at all.

  std::vector<std::string> groups{};  ///< One for each row, or none. Their rates must then meet `parity`.
  RateParity parity{};

  std::uint64_t seed = 0;
  int threads = 0;
  ProgressCallback progress{};

  Sessions sessions{};  ///< The genuine pairs of one session are then not validated on.
  /// One for each row, or none. The choice, the solver and the threshold are then for the people that they describe.
  std::vector<double> weights{};
  std::optional<WeightsOf> weights_of{};  ///< Must be set if `weights` are constant within each identity.
  bool insist = false;                    ///< Keep to `backend` and `parity`, even where cosine does better.
};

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
