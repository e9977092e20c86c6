#pragma once
// The flags of `pairrank learn` that say what to fit.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/fairness/rate_parity.hpp>
#include <pairrank/learn/embedding_fit_options.hpp>
#include <pairrank/pairs/similarity.hpp>
#include <pairrank/treerank/options.hpp>

#include "command.hpp"

namespace pairrank::cli {

class LearnFlags {
 public:
  std::string method = "proc";
  EmbeddingFitOptions embedding;
  std::string group;
  RateParity parity;
  std::optional<double> level, multiplier;
  double ridge = 0;
  int trees = ForestOptions{}.trees;
  std::optional<int> depth;
  std::optional<Index> min_leaf;
  std::optional<std::int64_t> max_pairs;

  void declare(Flags& flags) {
    const Methods on_pairs{"proc", "contrastive", "triplet"};
    const Methods trained{"proc", "contrastive", "triplet", "softmax", "center"};
    flags.add("--method", method, "What to learn [proc]")
        .one_of({"proc", "bilinear", "mmc", "contrastive", "triplet", "softmax", "center", "tree", "forest"});
    flags.add("--fpr,--far", embedding.fpr, "False-accept rate to aim at and to set the threshold for [0.001]")
        .form("A");
    flags.add("--holdout", holdout_, "Validate on new identities, or on new rows of the same classes [automatic]")
        .one_of({"automatic", "identities", "rows"});
    flags.add("--validation-share", embedding.validation_share, "The most to hold out [0.2]");
    declare_seed(flags, embedding.seed);

    only(trained, flags.add("--max-fpr,--max-far", embedding.max_fpr, "Aim at the range from --fpr to this"));
    only(on_pairs, flags.add("--similarity", similarity_, "How embeddings are compared [cosine]"))
        .one_of({"cosine", "euclidean"});
    only(trained,
         flags.add_list("--hidden", embedding.hidden, "Widths of ReLU layers beside the linear map").form("N,N"));
    only(trained, flags.add("--dimensions", embedding.dimensions, "Length of the embedding [that of a row]"));
    only(trained, flags.add("--rank", embedding.rank, "Learn a correction of this rank, not a full matrix"));
    only(trained,
         flags.add_switch("!--no-crowding", embedding.correct_crowding, "Do not correct for crowded identities"));
    only(trained, flags.add("--steps", embedding.steps, "Training steps [from the data]"));
    only(trained, flags.add("--batch-size", embedding.batch_size, "Rows in a step [from --fpr]"));
    only(trained, flags.add("--learning-rate", embedding.learning_rate, "Adam's first rate [found by trial]"));
    declare_parity(flags);
    const Flag by_level = only({"bilinear"}, flags.add("--level", level, "Bound on the impostors' mean score"));
    only({"bilinear"}, flags.add("--multiplier", multiplier, "Price of that mean [found by trial]")).excludes(by_level);
    only({"mmc"}, flags.add("--ridge", ridge, "Shrinkage, needed with more columns than rows [0]"));
    only({"forest"}, flags.add("--trees", trees, "Number of trees [" + std::to_string(trees) + "]"));
    only({"tree", "forest"}, flags.add("--depth", depth, "The most splits from a root to a leaf"));
    only({"tree", "forest"},
         flags.add("--min-leaf", min_leaf, "The fewest pairs in a leaf; more makes a smaller model"));
    only({"tree", "forest"},
         flags.add("--max-pairs", max_pairs, "The most pairs to train on; more is slower and better"));
  }

  /// Refuses a flag that the method would ignore, and completes `embedding`.
  void settle(const Context& context) {
    restricted_.check("--method", method);
    if (!group.empty() && comparison() != Comparison::cosine) refuse("--group goes with --similarity cosine only");
    check_level("--fpr", embedding.fpr);
    check_level("--validation-share", embedding.validation_share);
    if (holdout_ != "automatic") embedding.holdout = holdout_ == "rows" ? Holdout::rows : Holdout::identities;
    embedding.threads = context.threads;
    embedding.progress = context.progress;
  }

  [[nodiscard]] Comparison comparison() const {
    return similarity_ == "cosine" ? Comparison::cosine : Comparison::euclidean;
  }

  using Methods = std::vector<std::string>;

  /// Ties a flag to the methods that read it.
  Flag only(const Methods& methods, Flag flag) { return restricted_.only(methods, flag); }

 private:
  void declare_parity(Flags& flags) {
    const Flag by_group =
        only({"proc"}, flags.add("--group", group, "Column of groups, to be given equal FPRs at one threshold"))
            .form("COL");
    for (const Flag option :
         {flags.add_switch("--equal-fnr", parity.fnr, "Equalise their FNRs too"),
          flags.add("--strength", parity.strength, "Bound on the penalty's multipliers [4]"),
          flags.add("--max-ratio", parity.max_ratio, "Warn if two groups' rates differ by more [1.5]")})
      only({"proc"}, option).needs(by_group);
  }

  std::string holdout_ = "automatic";
  std::string similarity_ = "cosine";
  RestrictedFlags restricted_;
};

}  // namespace pairrank::cli
